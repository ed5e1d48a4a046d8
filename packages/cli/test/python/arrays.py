"""`write FOLDER` saves arrays with NumPy and safetensors. `check FOLDER` compares their copies."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save_file

Array = np.ndarray[Any, np.dtype[Any]]

CODES = ["b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16"]


def sample(code: str) -> Array:
    """Has the extremes of its dtype, and no symmetry that hides a wrong order."""
    dtype = np.dtype(code)
    if dtype.kind == "b":
        return np.asarray(np.arange(24).reshape(2, 3, 4) % 5 < 2)
    values = np.arange(24).astype(dtype)
    if dtype.kind in "iu":
        values[:2] = [np.iinfo(dtype).min, np.iinfo(dtype).max]
    else:
        limits = np.finfo(dtype)
        values /= 7
        values[:6] = [np.nan, np.inf, -np.inf, -0.0, limits.max, limits.smallest_subnormal]
        if dtype.kind == "c":
            values.imag = np.arange(24) / 3
    return values.reshape(2, 3, 4)


ARRAYS: dict[str, Array] = {code: sample(code) for code in CODES} | {
    "scalar": np.array(2.5, "f4"),
    "vector": np.arange(3, dtype="i2"),
    "empty": np.zeros((2, 0, 3), "f4"),
}
IN_SAFETENSORS = {name: array for name, array in ARRAYS.items() if name != "c16"}


def spellings(array: Array) -> Iterator[tuple[str, Array, tuple[int, int]]]:
    big = array.astype(array.dtype.newbyteorder(">"))
    yield "plain", array, (1, 0)
    yield "fortran", array.copy(order="F"), (2, 0)
    yield "big", big, (3, 0)
    yield "big-fortran", big.copy(order="F"), (1, 0)


def write(folder: Path) -> list[str]:
    for name, array in ARRAYS.items():
        for spelling, spelled, version in spellings(array):
            with (folder / f"{name}.{spelling}.npy").open("wb") as file:
                np.lib.format.write_array(file, spelled, version)
    save_file(IN_SAFETENSORS, folder / "all.safetensors")
    real = {name: array for name, array in ARRAYS.items() if array.dtype.kind != "c" and array.size}
    (folder / "all.json").write_text(json.dumps({k: v.tolist() for k, v in real.items()}))
    np.save(folder / "objects.npy", np.array([{}], dtype=object))
    np.save(folder / "text.npy", np.array(["a"]))
    np.save(folder / "records.npy", np.zeros(1, [("shape", "f4")]))
    np.savez(folder / "archive.npz", x=np.zeros(1))
    return list(ARRAYS)


def from_json(tensor: dict[str, Any]) -> Array:
    dtype = np.dtype(tensor["dtype"])
    parts = np.array(tensor["data"], np.finfo(dtype).dtype if dtype.kind == "c" else dtype)
    return parts.view(dtype).reshape(tensor["shape"])


def check(folder: Path) -> list[str]:
    """The copies that differ from their originals in any bit."""
    stored = load_file(folder / "copy.safetensors")
    spelled = json.loads((folder / "copy.json").read_text())
    copies = [(name, "npy", np.load(folder / f"{name}.copy.npy")) for name in ARRAYS]
    copies += [(name, "safetensors", stored[name]) for name in IN_SAFETENSORS]
    copies += [(name, "json", from_json(spelled[name])) for name in ARRAYS]
    return [f"{name} in {kind}" for name, kind, copy in copies if not same(copy, ARRAYS[name])]


def same(a: Array, b: Array) -> bool:
    return (a.dtype, a.shape, a.tobytes()) == (b.dtype, b.shape, b.tobytes())


if __name__ == "__main__":
    print(json.dumps({"write": write, "check": check}[sys.argv[1]](Path(sys.argv[2]))))
