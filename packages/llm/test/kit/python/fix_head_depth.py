"""Copies a decoder's graph with a number for the depth of its caches. Arguments: FOLDER TARGET."""

import json
import sys
from pathlib import Path

import onnx

folder, target = map(Path, sys.argv[1:])
config = json.loads((folder / "config.json").read_text())
depth = config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"]
model = onnx.load(folder / "model.onnx", load_external_data=False)
for port in [*model.graph.input, *model.graph.output]:
    if port.name.startswith(("past_key_values.", "present.")):
        port.type.tensor_type.shape.dim[-1].dim_value = depth
onnx.save(model, target)
