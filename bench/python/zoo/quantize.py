"""onnxruntime's quantizer, used as its manual says."""

import contextlib
from pathlib import Path
from typing import Any

import onnx
from entry import Feeds, Quantizer
from onnxruntime import quantization
from onnxruntime.quantization import QuantFormat, QuantType

# The quantizers cannot infer the types after onnxruntime's own operators.
EXTRAS = {"DefaultTensorType": onnx.TensorProto.FLOAT}


class Samples(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, feeds: Feeds) -> None:
        self.rest = iter([dict(feeds)])

    def get_next(self) -> Any:
        return next(self.rest, None)


def quantize(source: Path, target: Path, quantizer: Quantizer, feeds: Feeds) -> None:
    model = onnx.load(source)
    # The dynamo exporter states shapes for its weights, which the quantizer then transposes.
    del model.graph.value_info[:]
    onnx.save(model, target)
    # This turns constant nodes into weights and folds normalizations. Some models defeat it.
    with contextlib.suppress(Exception):
        quantization.quant_pre_process(target, target, skip_symbolic_shape=True)
    model = onnx.load(target)
    del model.graph.value_info[:]
    if quantizer == "dynamic":
        convolves = any(node.op_type == "Conv" for node in model.graph.node)
        codes = QuantType.QUInt8 if convolves else QuantType.QInt8
        # On a CPU without VNNI, the peer's sums saturate if signed weights take more than 7 bits.
        options = {"weight_type": codes, "reduce_range": not convolves}
        quantization.quantize_dynamic(model, target, extra_options=EXTRAS, **options)
        return
    has_operators = quantizer == "qoperator"
    quantization.quantize_static(
        model,
        target,
        Samples(feeds),
        quant_format=QuantFormat.QOperator if has_operators else QuantFormat.QDQ,
        activation_type=QuantType.QInt8 if quantizer == "qdq" else QuantType.QUInt8,
        per_channel=quantizer == "qdq-per-channel",
        reduce_range=True,
        extra_options=EXTRAS,
    )
