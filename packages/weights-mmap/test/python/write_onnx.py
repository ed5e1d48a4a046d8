"""Writes ONNX models into the folder that its argument names."""

import onnx
from manifest import describe_bytes, sample, write_cases
from onnx import TensorProto, helper, numpy_helper

# tensorport has no dtype for strings or 6-bit floats.
DATA_TYPES = {
    name: number
    for name, number in TensorProto.DataType.items()
    if name not in ("UNDEFINED", "STRING") and not name.startswith("FLOAT6")
}


def sample_arrays():
    """An odd number of elements leaves the last byte of a packed type partly empty."""
    arrays = {
        name: sample(helper.tensor_dtype_to_np_dtype(number), (3, 5))
        for name, number in DATA_TYPES.items()
    }
    return arrays | {"スカラー": sample("int64", ()), "empty": sample("float32", (2, 0))}


def raw_tensor(name, array):
    return numpy_helper.from_array(array, name)


def typed_tensor(name, array):
    data_type = helper.np_dtype_to_tensor_dtype(array.dtype)
    return helper.make_tensor(name, data_type, array.shape, array.flatten(), raw=False)


def save(folder, make_tensor, metadata=None, **options):
    arrays = sample_arrays()
    initializers = [make_tensor(name, array) for name, array in arrays.items()]
    model = helper.make_model(helper.make_graph([], "weights", [], [], initializers))
    helper.set_model_props(model, metadata or {})
    path = folder / "model.onnx"
    onnx.save_model(model, path, **options)
    tensors = {
        name: describe_bytes(array.dtype.name, array.shape, raw_tensor(name, array).raw_data)
        for name, array in arrays.items()
    }
    return {"path": path, "tensors": tensors, "metadata": metadata or {}}


def raw_data(folder):
    return save(folder, raw_tensor)


def typed_fields(folder):
    return save(folder, typed_tensor)


def external_data_in_one_file(folder):
    return save(
        folder, raw_tensor, save_as_external_data=True, size_threshold=0, location="weights.bin"
    )


def external_data_in_many_files(folder):
    return save(
        folder,
        raw_tensor,
        save_as_external_data=True,
        size_threshold=0,
        all_tensors_to_one_file=False,
    )


def metadata_props(folder):
    return save(folder, raw_tensor, {"author": "naïve 🤗", "empty": "", "__proto__": "x"})


write_cases(
    raw_data,
    typed_fields,
    external_data_in_one_file,
    external_data_in_many_files,
    metadata_props,
)
