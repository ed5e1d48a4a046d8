"""Writes safetensors files into the folder that its argument names."""

import json

import ml_dtypes
import numpy as np
from manifest import describe_all, describe_bytes, sample, write_cases
from safetensors import TensorSpec, serialize_file
from safetensors.numpy import save_file

DTYPES = [
    *("bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"),
    *("float16", "float32", "float64", "complex64"),
    ml_dtypes.bfloat16,
    ml_dtypes.float8_e4m3fn,
    ml_dtypes.float8_e4m3fnuz,
    ml_dtypes.float8_e5m2,
    ml_dtypes.float8_e5m2fnuz,
    ml_dtypes.float8_e8m0fnu,
]


def save(folder, arrays, metadata=None):
    path = folder / "model.safetensors"
    save_file(arrays, path, metadata)
    return {"path": path, "tensors": describe_all(arrays), "metadata": metadata or {}}


def every_dtype(folder):
    return save(folder, {np.dtype(dtype).name: sample(dtype, (3, 5)) for dtype in DTYPES})


def packed_float4(folder):
    path = folder / "model.safetensors"
    pairs = sample("uint8", (3, 2))
    spec = TensorSpec(
        dtype="float4_e2m1fn_x2",
        shape=pairs.shape,
        data_ptr=pairs.ctypes.data,
        data_len=pairs.nbytes,
    )
    serialize_file({"w": spec}, path)
    return {"path": path, "tensors": {"w": describe_bytes("float4_e2m1fn", (3, 4), pairs)}}


def scalars_and_empty_tensors(folder):
    shapes = [(), (1,), (0,), (2, 0, 3), (1, 2, 1, 2, 3)]
    return save(folder, {str(shape): sample("float32", shape) for shape in shapes})


def no_tensors(folder):
    return save(folder, {})


def unusual_names_and_metadata(folder):
    names = ["重み", "naïve 🤗", 'a"b\\c\n\x01', "", "__proto__", "constructor", "10", "9"]
    arrays = {name: sample("int16", (2,)) for name in names}
    return save(folder, arrays, {name: f'{{"of": [{name}]}}' for name in names})


def sharded(folder):
    arrays, weight_map = {}, {}
    for number in (1, 2, 3):
        file = f"model-{number:05}-of-00003.safetensors"
        shard = {f"layer.{number}.{role}": sample("float32", (number, 4)) for role in "ab"}
        save_file(shard, folder / file)
        arrays |= shard
        weight_map |= dict.fromkeys(shard, file)
    path = folder / "model.safetensors.index.json"
    metadata = {"total_size": sum(array.nbytes for array in arrays.values())}
    path.write_text(json.dumps({"metadata": metadata, "weight_map": weight_map}, indent=2))
    return {"path": path, "otherPaths": [folder], "tensors": describe_all(arrays)}


write_cases(
    every_dtype,
    packed_float4,
    scalars_and_empty_tensors,
    no_tensors,
    unusual_names_and_metadata,
    sharded,
)
