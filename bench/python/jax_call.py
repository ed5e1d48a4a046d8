"""Times a jitted `x + x`. Each line of input is `x` in JSON, and gets one line of JSON back."""

import json
import sys

import jax
import jax.numpy as jnp
from timing import median_ms

jax.config.update("jax_platforms", "cpu")
double = jax.jit(lambda x: x + x)


def take_turn(values: list[float]) -> dict[str, object]:
    x = jnp.array(values, jnp.float32)
    y = double(x)
    return {"ms": median_ms(lambda: double(x).block_until_ready()), "y": y.tolist()}


for line in sys.stdin:
    print(json.dumps(take_turn(json.loads(line))), flush=True)
