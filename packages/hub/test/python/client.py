"""Reads what tensorport has cached, and downloads two more files for it to find."""

import json
from pathlib import Path

from huggingface_hub import hf_hub_download, scan_cache_dir, try_to_load_from_cache

REPO = "acme/tiny"

cache = scan_cache_dir()
absent = try_to_load_from_cache(REPO, "modules.json")
report = {
    "warnings": [str(warning) for warning in cache.warnings],
    "offline": hf_hub_download(REPO, "onnx/model.onnx", local_files_only=True),
    "online": hf_hub_download(REPO, "onnx/model.onnx"),
    "knowsAbsence": absent is not None and not isinstance(absent, str),
    "config": Path(hf_hub_download(REPO, "config.json")).read_text(),
}
hf_hub_download(REPO, "model.safetensors")
print(json.dumps(report))
