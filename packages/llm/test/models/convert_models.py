"""Has llama.cpp's converter write the small models as GGUF. They have no tokenizers."""

import json
import runpy
import shutil
import sys
from pathlib import Path
from typing import Any

target, source, models = (Path(argument) for argument in sys.argv[1:4])
sys.path[:0] = [str(source), str(source / "gguf-py")]
converter = runpy.run_path(str(source / "convert_hf_to_gguf.py"))


def write_no_vocabulary(model: Any) -> None:
    model.gguf_writer.add_tokenizer_model("none")
    model.gguf_writer.add_vocab_size(model.hparams["vocab_size"])


for name, kind in json.loads(sys.argv[4]).items():
    folder = Path(shutil.copytree(models / name / "saved", target / name / "folder"))
    config = json.loads((folder / "config.json").read_text())
    # Gemma 3's embedding is cut to this length.
    tokenizer = {"model": {"vocab": list(range(config["vocab_size"]))}, "added_tokens": []}
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    converter["get_model_class"](config["architectures"][0]).set_vocab = write_no_vocabulary
    options = (
        ["--outtype=f32", "--split-max-tensors=12"] if kind == "split" else [f"--outtype={kind}"]
    )
    sys.argv = ["convert", str(folder), "--outfile", str(target / name / "model.gguf"), *options]
    converter["main"]()
    shutil.rmtree(folder)
