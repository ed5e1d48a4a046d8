"""Prints onnxruntime's version, and the domain and the name of each of its CPU kernels, as JSON."""

import json

import onnxruntime
from onnxruntime.capi import _pybind_state

kernels = {
    (kernel.domain, kernel.op_name)
    for kernel in _pybind_state.get_all_opkernel_def()
    if kernel.provider == "CPUExecutionProvider"
}
print(json.dumps({"version": onnxruntime.__version__, "kernels": sorted(kernels)}))
