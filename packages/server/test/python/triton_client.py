"""Calls the server at an address with Triton's own client, and prints what it saw as JSON."""

import json
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from tritonclient import http
from tritonclient.utils import InferenceServerException

client = http.InferenceServerClient(sys.argv[1], concurrency=8)


def extremes(dtype: Any) -> Any:
    limits = np.iinfo(dtype)
    return np.array([limits.min, limits.max, limits.max - 2, 0, 1, 2], dtype).reshape(2, 3)


def floats(dtype: Any) -> Any:
    limits = np.finfo(dtype)
    return np.array([limits.min, limits.tiny, -0.0, 0.1, np.inf, np.nan], dtype).reshape(2, 3)


ARRAYS = {
    "BOOL": np.array([[True, False, False], [True, True, False]]),
    **{
        f"{sign}INT{bits}": extremes(f"{sign.lower()}int{bits}")
        for sign in ("", "U")
        for bits in (8, 16, 32, 64)
    },
    **{f"FP{bits}": floats(f"float{bits}") for bits in (16, 32, 64)},
    "BF16": np.array([[2.0**100, -1.5, -0.0], [2.0**-100, np.inf, np.nan]], np.float32),
    "BYTES": np.array([["", "a", 'é"\\'], ["\ufeff日本", "😀", "x\0y"]], object),
}


def tensor(name: str, datatype: str, array: Any, is_binary: bool = True) -> Any:
    given = http.InferInput(name, array.shape, datatype)
    given.set_data_from_numpy(array, binary_data=is_binary)
    return given


def spelled(array: Any) -> list[list[str]]:
    return [[x.decode() if isinstance(x, bytes) else str(x) for x in row] for row in array.tolist()]


def transposes(binary_in: bool, binary_out: bool) -> dict[str, Any]:
    """The client takes BF16 in binary alone."""
    inputs = [tensor(name, name, x, binary_in or name == "BF16") for name, x in ARRAYS.items()]
    outputs = [
        http.InferRequestedOutput(f"{name}.T", binary_out or name == "BF16") for name in ARRAYS
    ]
    result = client.infer("acme/transpose", inputs, outputs=outputs)
    return {name: spelled(result.as_numpy(f"{name}.T")) for name in ARRAYS}


def refusal(call: Callable[[], object]) -> list[str]:
    try:
        call()
    except InferenceServerException as error:
        return [error.status(), error.message()]
    return []


def pair(value: float) -> list[Any]:
    a = np.full((2, 2), value, np.float32)
    return [tensor("a", "FP32", a), tensor("b", "FP32", np.eye(2, dtype=np.float32), False)]


shared = http.InferInput("a", [2, 2], "FP32")
shared.set_shared_memory("region", 16)
whole = client.infer("pair", pair(3), model_version="1", request_id="first")
pending = [client.async_infer("pair", pair(value)) for value in range(16)]
classes = [http.InferRequestedOutput("sum", class_count=2)]

print(
    json.dumps(
        {
            "states": [
                client.is_server_live(),
                client.is_server_ready(),
                client.is_model_ready("acme/transpose"),
                client.is_model_ready("acme/transpose", "1"),
                client.is_model_ready("acme/transpose", "2"),
                client.is_model_ready("absent"),
            ],
            "server": client.get_server_metadata(),
            "model": client.get_model_metadata("pair"),
            "expected": {name: spelled(x.T) for name, x in ARRAYS.items()},
            "transposes": [transposes(i, o) for i in (False, True) for o in (False, True)],
            "whole": [whole.get_response(), whole.as_numpy("product").tolist()],
            "sums": [x.get_result().as_numpy("sum").tolist() for x in pending],
            "refusals": [
                refusal(lambda: client.infer("absent", pair(1))),
                refusal(lambda: client.infer("pair", pair(1)[:1])),
                refusal(lambda: client.infer("pair", [shared, pair(1)[1]])),
                refusal(lambda: client.infer("pair", pair(1), outputs=classes)),
            ],
        }
    )
)
