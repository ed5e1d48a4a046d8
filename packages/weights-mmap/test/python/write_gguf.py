"""Writes GGUF files into the folder that its argument names."""

from enum import IntEnum

from gguf import GGML_QUANT_SIZES, GGMLQuantizationType, GGUFEndian, GGUFValueType, GGUFWriter
from manifest import describe_all, describe_bytes, sample, write_cases


class NewerType(IntEnum):
    Q2_0 = 42


# The package's table lags behind ggml's structs. Q8_1 is two halves and 32 bytes, where the package
# counts two floats. Q2_0 is a half and 64 elements of two bits.
GGML_QUANT_SIZES[GGMLQuantizationType.Q8_1] = (32, 2 + 2 + 32)
GGML_QUANT_SIZES[NewerType.Q2_0] = (64, 2 + 64 // 4)

PLAIN_TYPES = {
    "F16": "float16",
    "BF16": "bfloat16",
    "F32": "float32",
    "F64": "float64",
    "I8": "int8",
    "I16": "int16",
    "I32": "int32",
    "I64": "int64",
}

SCALARS = {
    GGUFValueType.UINT8: 255,
    GGUFValueType.INT8: -128,
    GGUFValueType.UINT16: 65535,
    GGUFValueType.INT16: -32768,
    GGUFValueType.UINT32: 2**32 - 1,
    GGUFValueType.INT32: -(2**31),
    GGUFValueType.UINT64: 2**64 - 1,
    GGUFValueType.INT64: -(2**63),
    GGUFValueType.FLOAT32: -1.5,
    GGUFValueType.FLOAT64: 0.1,
    GGUFValueType.BOOL: True,
    GGUFValueType.STRING: "\ufeffnaïve\0 🤗",
}


def start(folder, **options):
    return GGUFWriter(folder / "model.gguf", "toy", **options)


def finish(writer, **expected):
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    path, *others = sorted(writer.path.parent.iterdir())
    return {"path": path, "otherPaths": others, **expected}


def add_layers(writer):
    shapes = [(3, 5), (), (7,), (2, 0), (2, 3, 4, 5)]
    arrays = {f"層.{index}": sample("float32", shape) for index, shape in enumerate(shapes)}
    for name, array in arrays.items():
        writer.add_tensor(name, array)
    return describe_all(arrays)


def every_type(folder):
    writer, tensors = start(folder), {}
    for kind, (block_elements, block_bytes) in GGML_QUANT_SIZES.items():
        data = sample("uint8", (3, 2 * block_bytes))
        writer.add_tensor(kind.name, data, raw_dtype=kind)
        shape = (3, 2 * block_elements)
        tensors[kind.name] = describe_bytes(PLAIN_TYPES.get(kind.name), shape, data, type=kind.name)
    return finish(writer, tensors=tensors)


def every_metadata_type(folder):
    writer, metadata = start(folder), {"general.architecture": "toy"}
    for kind, value in SCALARS.items():
        writer.add_key_value(kind.name, value, kind)
        writer.add_key_value(f"{kind.name}[]", [value] * 3, GGUFValueType.ARRAY, sub_type=kind)
        expected = {"bigint": str(value)} if kind.name.endswith("INT64") else value
        metadata |= {kind.name: expected, f"{kind.name}[]": [expected] * 3}
    arrays = {"nested": [[[1, 2], [3]], [["a"], [False]]], "__proto__": ["b", ""]}
    for key, value in arrays.items():
        writer.add_array(key, value)
    return finish(writer, tensors={}, metadata=metadata | arrays)


def custom_alignment(folder):
    writer = start(folder)
    writer.add_custom_alignment(4096)
    return finish(writer, tensors=add_layers(writer))


def split(folder):
    writer = start(folder, split_max_tensors=2)
    metadata = {
        "general.architecture": "toy",
        "split.no": 0,
        "split.count": 3,
        "split.tensors.count": 5,
    }
    return finish(writer, tensors=add_layers(writer), metadata=metadata)


def split_with_metadata_apart(folder):
    writer = start(folder, split_max_tensors=3, small_first_shard=True)
    return finish(writer, tensors=add_layers(writer))


def split_with_custom_alignment(folder):
    writer = start(folder, split_max_tensors=2)
    writer.add_custom_alignment(512)
    return finish(writer, tensors=add_layers(writer))


def big_endian(folder):
    writer = start(folder, endianess=GGUFEndian.BIG)
    return finish(writer, tensors=add_layers(writer))


write_cases(
    every_type,
    every_metadata_type,
    custom_alignment,
    split,
    split_with_metadata_apart,
    split_with_custom_alignment,
    big_endian,
)
