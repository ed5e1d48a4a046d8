"""Describes the safetensors file that its argument names."""

import json
import sys

import ml_dtypes  # noqa: F401 - importing it teaches NumPy bfloat16
from manifest import describe
from safetensors import safe_open

with safe_open(sys.argv[1], "numpy") as file:
    names = file.keys()
    tensors = {name: describe(file.get_tensor(name)) for name in names}
    print(json.dumps({"path": sys.argv[1], "tensors": tensors, "metadata": file.metadata() or {}}))
