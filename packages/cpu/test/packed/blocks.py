"""Prints random blocks of each of GGUF's types, and the weights that gguf-py reads in them."""

import base64
import json
import sys

import numpy as np
from gguf import GGML_QUANT_SIZES, GGMLQuantizationType, dequantize

# gguf-py cannot read these, which are a float16 scale and then fields: (block size, their values).
PLAIN_TYPES = {"Q1_0": (128, [-1, 1]), "Q2_0": (64, [-1, 0, 1, 2])}


def sizes_of(name):
    return (
        (PLAIN_TYPES[name][0], 18)
        if name in PLAIN_TYPES
        else GGML_QUANT_SIZES[GGMLQuantizationType[name]]
    )


def weights_in(blocks, name):
    if name not in PLAIN_TYPES:
        return dequantize(blocks, GGMLQuantizationType[name])
    size, values = PLAIN_TYPES[name]
    bits = np.unpackbits(blocks[:, 2:], axis=1, bitorder="little").reshape(len(blocks), size, -1)
    codes = bits @ (1 << np.arange(bits.shape[-1]))
    return blocks[:, :2].copy().view(np.float16).astype(np.float32) * np.float32(values)[codes]


def matrix_of(name, count, random):
    """Any bytes are a block. Those are kept whose scale lets each block show in a sum."""
    size, byte_length = sizes_of(name)
    kept = np.empty((0, byte_length), np.uint8)
    while len(kept) < count // size:
        blocks = random.integers(0, 256, (1024, byte_length), np.uint8)
        greatest = np.abs(weights_in(blocks, name)).max(axis=1)
        kept = np.concatenate([kept, blocks[(greatest > 10) & (greatest < 2000)]])
    kept = kept[: count // size]
    arrays = {"bytes": kept, "weights": weights_in(kept, name).astype(np.float32)}
    return {key: base64.b64encode(array.tobytes()).decode() for key, array in arrays.items()}


def main():
    np.seterr(all="ignore")
    random = np.random.default_rng(7)
    json.dump(
        {name: matrix_of(name, int(sys.argv[1]), random) for name in sys.argv[2:]}, sys.stdout
    )


main()
