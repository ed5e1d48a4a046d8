"""Writes random blocks of each type of GGUF, with the numbers that gguf-py takes them for."""

import sys
from pathlib import Path

import gguf
import numpy as np

ROWS, DEPTH = 6, 512

target = Path(sys.argv[1])
target.mkdir()
random = np.random.default_rng(0)
for name in sys.argv[2:]:
    kind = gguf.GGMLQuantizationType[name]
    length, size = gguf.GGML_QUANT_SIZES[kind]
    blocks = random.integers(0, 256, (4096, size), dtype=np.uint8)
    with np.errstate(all="ignore"):
        numbers = gguf.dequantize(blocks, kind)
    # Some devices take a subnormal float32 for 0.
    is_usual = np.isfinite(numbers) & ((numbers == 0) | (abs(numbers) > 1e-30))
    kept = np.flatnonzero(is_usual.all(axis=1))[: ROWS * DEPTH // length]
    blocks[kept].tofile(target / f"{name}.bytes")
    numbers[kept].tofile(target / f"{name}.floats")
