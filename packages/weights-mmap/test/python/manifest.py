"""What a writer tells the test about the files that it wrote."""

import hashlib
import json
import sys
from pathlib import Path

import numpy as np

# The dtypes that tensorport names otherwise than NumPy and ml_dtypes do.
DTYPE_NAMES = {
    "float4_e2m1fn": "float4e2m1",
    "float8_e4m3fn": "float8e4m3fn",
    "float8_e4m3fnuz": "float8e4m3fnuz",
    "float8_e5m2": "float8e5m2",
    "float8_e5m2fnuz": "float8e5m2fnuz",
    "float8_e8m0fnu": "float8e8m0",
}

random = np.random.default_rng(0)


def sample(dtype, shape):
    """Values that differ from each other, and that every dtype can come near."""
    dtype = np.dtype(dtype)
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        return np.asarray(random.integers(limits.min, limits.max, shape, dtype, endpoint=True))
    values = np.asarray(random.uniform(0.3, 4, shape))
    if dtype.kind == "b":
        return np.asarray(values > 2)
    if not dtype.name.startswith(("uint", "float8_e8m0")):
        values = values * random.choice([-1, 1], shape)
    return np.asarray(values * (1 + 2j) if dtype.kind == "c" else values).astype(dtype)


def describe_bytes(dtype, shape, data, **more):
    return {
        "dtype": DTYPE_NAMES.get(dtype, dtype),
        "shape": list(shape),
        "sha256": hashlib.sha256(data).hexdigest(),
        **more,
    }


def describe(array):
    return describe_bytes(array.dtype.name, array.shape, array.tobytes())


def describe_all(arrays):
    return {name: describe(array) for name, array in arrays.items()}


def write_cases(*writers):
    """Gives each writer a folder of its name, and prints what they return, by that name."""
    cases = {}
    for writer in writers:
        folder = Path(sys.argv[1]) / writer.__name__
        folder.mkdir()
        cases[writer.__name__] = writer(folder)
    print(json.dumps(cases, default=str))
