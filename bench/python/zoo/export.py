"""Takes a folder, and the published files as JSON. Writes each model there, and a list of them."""

import json
import sys
from pathlib import Path

import numpy as np
from quantize import quantize
from safetensors.numpy import save_file
from small import SMALL
from sound import SOUND
from text import TEXT
from vision import VISION

ZOO = {**TEXT, **VISION, **SOUND, **SMALL}


def export(name: str, folder: Path, files: dict[str, Path]) -> None:
    entry, path = ZOO[name], folder / f"{name}.onnx"
    feeds = entry.write(path, files)
    save_file({key: np.array(x) for key, x in feeds.items()}, folder / f"{name}.safetensors")
    quantize(path, folder / f"{name}-quantized.onnx", entry.quantizer, feeds)


def main(folder: Path, files: dict[str, Path]) -> None:
    folder.mkdir()
    for name in ZOO:
        export(name, folder, files)
    listed = [
        {"name": name, "quantizer": x.quantizer, "speaks": x.speaks} for name, x in ZOO.items()
    ]
    (folder / "zoo.json").write_text(json.dumps(listed))


if __name__ == "__main__":
    main(Path(sys.argv[1]), {name: Path(x) for name, x in json.loads(sys.argv[2]).items()})
