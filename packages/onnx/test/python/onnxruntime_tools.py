"""Takes a folder and recipes such as `cnn+static+extended`: a model, and then its tools.

Writes each result under its recipe's name, and prints its operators and some inputs as JSON.
"""

import contextlib
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import onnx
import onnxruntime
from onnxruntime import GraphOptimizationLevel as Level
from onnxruntime import quantization
from onnxruntime.quantization import QuantFormat, QuantType
from onnxruntime.quantization.matmul_bnb4_quantizer import MatMulBnb4Quantizer
from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer
from onnxruntime.transformers import float16, optimizer
from small_models import MODELS, feeds_for

# Each rewrites the file at a path.
Tool = Callable[[Path], object]

# The quantizers cannot infer the types after onnxruntime's own operators.
FLOATS = {"DefaultTensorType": onnx.TensorProto.FLOAT}
# On a CPU without VNNI, onnxruntime's sums saturate if signed weights take more than 7 bits.
SEVEN_BITS = {"weight_type": QuantType.QInt8, "reduce_range": True}


class Samples(quantization.CalibrationDataReader):
    def __init__(self, path: Path) -> None:
        self.rest = (feeds_for(onnx.load(path)) for _ in range(3))

    def get_next(self) -> Any:
        return next(self.rest, None)


def dynamic(**options: Any) -> Tool:
    return lambda path: quantization.quantize_dynamic(
        onnx.load(path), path, extra_options=FLOATS, **options
    )


def static(form: QuantFormat, codes: QuantType, **options: Any) -> Tool:
    extras = {**FLOATS, "ForceQuantizeNoInputCheck": True}
    options = {"quant_format": form, "activation_type": codes, "extra_options": extras, **options}
    return lambda path: quantization.quantize_static(
        onnx.load(path), path, Samples(path), **options
    )


def weights(make: Callable[..., Any], **options: Any) -> Tool:
    def run(path: Path) -> None:
        quantizer = make(onnx.load(path), **options)
        quantizer.process()
        onnx.save(quantizer.model.model, path)

    return run


def optimized(level: Level) -> Tool:
    def run(path: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = level
        options.optimized_model_filepath = str(path)
        onnxruntime.InferenceSession(
            path.read_bytes(), options, disabled_optimizers=["NchwcTransformer"]
        )

    return run


def fused(path: Path) -> None:
    model = optimizer.optimize_model(str(path), num_heads=2, hidden_size=32, opt_level=0)
    model.save_model_to_file(str(path))


def halved(path: Path) -> None:
    model = optimizer.BertOnnxModel(
        float16.convert_float_to_float16(onnx.load(path), keep_io_types=True)
    )
    model.topological_sort()
    onnx.save(model.model, path)


TOOLS: dict[str, Tool] = {
    "dynamic": dynamic(weight_type=QuantType.QUInt8),
    "dynamic-s8": dynamic(per_channel=True, **SEVEN_BITS),
    "static": static(QuantFormat.QOperator, QuantType.QUInt8, weight_type=QuantType.QUInt8),
    "static-u8s8": static(QuantFormat.QOperator, QuantType.QUInt8, per_channel=True, **SEVEN_BITS),
    "static-s8": static(QuantFormat.QOperator, QuantType.QInt8, **SEVEN_BITS),
    "qdq": static(QuantFormat.QDQ, QuantType.QInt8, per_channel=True, **SEVEN_BITS),
    "qdq-16": static(QuantFormat.QDQ, QuantType.QUInt16, weight_type=QuantType.QInt16),
    "qdq-4": static(
        QuantFormat.QDQ, QuantType.QUInt8, weight_type=QuantType.QInt4, per_channel=True
    ),
    "nbits": weights(
        MatMulNBitsQuantizer, block_size=16, op_types_to_quantize=("MatMul", "Gather")
    ),
    "nbits-qdq": weights(MatMulNBitsQuantizer, block_size=32, quant_format=QuantFormat.QDQ),
    "fp4": weights(MatMulBnb4Quantizer, quant_type=MatMulBnb4Quantizer.FP4, block_size=16),
    "nf4": weights(MatMulBnb4Quantizer, quant_type=MatMulBnb4Quantizer.NF4, block_size=64),
    "float16": halved,
    "basic": optimized(Level.ORT_ENABLE_BASIC),
    "extended": optimized(Level.ORT_ENABLE_EXTENDED),
    "all": optimized(Level.ORT_ENABLE_ALL),
    "fused": fused,
}


def follow(recipe: str, path: Path) -> dict[str, Any]:
    name, *tools = recipe.split("+")
    onnx.save(MODELS[name], path)
    for tool in tools:
        TOOLS[tool](path)
    model = onnx.load(path)
    feeds = {
        name: [str(array.dtype), array.shape, array.ravel().tolist()]
        for name, array in feeds_for(model).items()
    }
    return {"operators": sorted({node.op_type for node in model.graph.node}), "feeds": feeds}


if __name__ == "__main__":
    folder, *recipes = sys.argv[1:]
    with contextlib.redirect_stdout(sys.stderr):
        written = {recipe: follow(recipe, Path(folder, f"{recipe}.onnx")) for recipe in recipes}
    print(json.dumps(written))
