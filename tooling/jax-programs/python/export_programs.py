"""Prints JAX programs as JSON, in the form that src/index.ts describes."""

import base64
import json
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import export
from jax.sharding import Mesh, NamedSharding, PartitionSpec

jax.config.update("jax_platforms", "cpu")
jax.config.update("jax_num_cpu_devices", 4)
# Keeps this machine's paths out of the programs.
jax.config.update("jax_traceback_in_locations_limit", 0)

Json = dict[str, object]
random = np.random.default_rng(0)


def noise(*shape: int) -> jax.Array:
    return jnp.asarray(random.uniform(-1, 1, shape), jnp.float32)


def encode(data: bytes | bytearray) -> Json:
    return {"base64": base64.b64encode(data).decode()}


def by_device(arrays: list[jax.Array]) -> list[list[Json]]:
    """One list for each device, which holds that device's shard of every array."""
    shards = [sorted(array.addressable_shards, key=lambda s: s.device.id) for array in arrays]
    return [
        [
            {"dtype": s.data.dtype.name, "shape": s.data.shape, "values": s.data.ravel().tolist()}
            for s in of_device
        ]
        for of_device in zip(*shards, strict=True)
    ]


def describe(jitted: Any, *args: jax.Array) -> Json:
    exported = export.export(jitted)(*args)
    compiled = jitted.lower(*args).compile()
    executable = compiled.runtime_executable()
    # A call deletes the arguments that it donates, so they are read first.
    inputs = by_device(list(args))
    return {
        "text": exported.mlir_module(),
        "bytecode": encode(exported.mlir_module_serialized),
        "flatbuffer": encode(exported.serialize()),
        "jaxlibExecutable": encode(executable.client.serialize_executable(executable)),
        "inputs": inputs,
        "outputs": by_device(jax.tree.leaves(compiled(*args))),
    }


def collatz(start: jax.Array) -> tuple[jax.Array, jax.Array]:
    """Steps every number to 1, and counts the steps of each."""

    def step(state: tuple[jax.Array, jax.Array]) -> tuple[jax.Array, jax.Array]:
        n, steps = state
        following = jnp.where(n % 2 == 0, n // 2, 3 * n + 1)
        return jnp.where(n > 1, following, n), steps + (n > 1)

    return jax.lax.while_loop(lambda s: jnp.any(s[0] > 1), step, (start, jnp.zeros_like(start)))


def sort(x: jax.Array) -> tuple[jax.Array, jax.Array]:
    return jnp.sort(x), jnp.argsort(x, descending=True)


def gradient_step(w: jax.Array, b: jax.Array, x: jax.Array, y: jax.Array) -> list[jax.Array]:
    def loss(w: jax.Array, b: jax.Array) -> jax.Array:
        return jnp.mean((jnp.tanh(x @ w + b) - y) ** 2)

    value, (dw, db) = jax.value_and_grad(loss, argnums=(0, 1))(w, b)
    return [w - 0.5 * dw, b - 0.5 * db, value]


def describe_gradient_step(donate: tuple[int, ...]) -> Json:
    jitted = jax.jit(gradient_step, donate_argnums=donate)
    return describe(jitted, noise(6, 3), noise(3), noise(8, 6), noise(8, 3))


# Both operands are split along the contracted axis, so the product needs a collective.
MESH = Mesh(np.array(jax.devices()).reshape(2, 2), ("rows", "depth"))
LEFT = PartitionSpec("rows", "depth")
RIGHT = PartitionSpec("depth", None)
PRODUCT = PartitionSpec("rows", None)


def summed_product(a: jax.Array, b: jax.Array) -> Any:
    return jax.lax.psum(a @ b, "depth")


def describe_product(product: Callable[..., Any], *, shardy: bool) -> Json:
    jax.config.update("jax_use_shardy_partitioner", shardy)
    left, right, result = (NamedSharding(MESH, spec) for spec in (LEFT, RIGHT, PRODUCT))
    jitted = jax.jit(product, in_shardings=(left, right), out_shardings=result)
    return describe(jitted, jax.device_put(noise(8, 12), left), jax.device_put(noise(12, 5), right))


def polymorphic() -> str:
    rows = jax.ShapeDtypeStruct(export.symbolic_shape("rows, 4"), jnp.float32)
    return export.export(jax.jit(lambda x: jnp.sin(x) + 1))(rows).mlir_module()


def host_callback() -> str:
    """`jax.export` refuses a callback, so this is the text of the lowering."""
    jitted = jax.jit(lambda x: jax.pure_callback(np.sin, jax.typeof(x), x))
    return jitted.lower(noise(4)).as_text()


mapped = jax.shard_map(summed_product, mesh=MESH, in_specs=(LEFT, RIGHT), out_specs=PRODUCT)
programs = {
    "polymorphic": polymorphic(),
    "hostCallback": host_callback(),
    "whileLoop": describe(jax.jit(collatz), jnp.array([1, 6, 7, 27, 97])),
    "sort": describe(jax.jit(sort), noise(3, 17)),
    "gradientStep": describe_gradient_step(donate=()),
    "donatingGradientStep": describe_gradient_step(donate=(0, 1)),
    "shardyProduct": describe_product(jnp.matmul, shardy=True),
    "shardMapProduct": describe_product(mapped, shardy=True),
    "gspmdProduct": describe_product(jnp.matmul, shardy=False),
}
print(json.dumps(programs))
