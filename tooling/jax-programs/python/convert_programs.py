"""Prints each StableHLO text among its arguments in every other form that MLIR writes."""

import base64
import io
import json
import sys
from importlib import import_module
from typing import Any

from jax.interpreters import mlir

# Their members come from extensions that have no stubs.
ir = import_module("jaxlib.mlir.ir")
stablehlo = import_module("jaxlib.mlir.dialects.stablehlo")


def encode(data: bytes) -> dict[str, str]:
    return {"base64": base64.b64encode(data).decode()}


def bytecode(module: Any, version: int | None = None) -> dict[str, str]:
    file = io.BytesIO()
    module.operation.write_bytecode(file, version)
    return encode(file.getvalue())


def portable(text: str, version: str) -> bytes:
    # Serializing converts a module in place.
    return bytes(stablehlo.serialize_portable_artifact(ir.Module.parse(text), version))


def forms(text: str) -> dict[str, object]:
    module = ir.Module.parse(text)
    artifact = portable(text, stablehlo.get_current_version())
    return {
        "text": text,
        "generic text": module.operation.get_asm(print_generic_op_form=True),
        "VHLO text": ir.Module.parse(artifact).operation.get_asm(print_generic_op_form=True),
        "bytecode": bytecode(module),
        "bytecode without properties": bytecode(module, 4),
        "portable artifact": encode(artifact),
        "oldest portable artifact": encode(portable(text, stablehlo.get_minimum_version())),
    }


with mlir.make_ir_context():
    print(json.dumps([forms(text) for text in sys.argv[1:]]))
