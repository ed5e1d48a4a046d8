"""What a model of the zoo is, and how one is made from a PyTorch module."""

import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch

Feeds = Mapping[str, np.ndarray[Any, Any]]
# Published files, by the names that zoo.ts gives them.
Published = Mapping[str, Path]
# Writes a model at a path, and gives some inputs for it.
Writer = Callable[[Path, Published], Feeds]
Exporter = Literal["dynamo", "torchscript"]
Quantizer = Literal["dynamic", "qdq", "qdq-per-channel", "qoperator"]


@dataclass(frozen=True)
class Entry:
    write: Writer
    quantizer: Quantizer
    # Its samples follow phases or durations that a last bit can change.
    speaks: bool = False


class Wrapped(torch.nn.Module):  # type: ignore[misc]
    """A network as a function from named tensors to a tensor or a tuple of them."""

    def __init__(self, network: Any, call: Callable[..., Any], names: list[str]) -> None:
        super().__init__()
        self.network, self.call, self.names = network, call, names

    def forward(self, *inputs: Any) -> Any:
        return self.call(self.network, **dict(zip(self.names, inputs, strict=True)))


def hidden_states(network: Any, **inputs: Any) -> Any:
    return network(**inputs).last_hidden_state


def applied(network: Any, **inputs: Any) -> Any:
    return network(*inputs.values())


def exported(
    exporter: Exporter,
    build: Callable[[], Any],
    draw: Callable[[], Mapping[str, Any]],
    call: Callable[..., Any] = applied,
    open_axes: tuple[int, ...] = (0,),
) -> Writer:
    """A module with seeded weights. `open_axes` vary in each input that has them."""

    def write(path: Path, _published: Published) -> Feeds:
        torch.manual_seed(1)
        inputs = draw()
        module = Wrapped(build(), call, list(inputs)).eval()
        calibrate(module, draw)
        axes = {name: [at for at in open_axes if at < x.dim()] for name, x in inputs.items()}
        options: dict[str, Any] = {"input_names": list(inputs), "dynamo": exporter == "dynamo"}
        if exporter == "dynamo":
            # This exporter takes a size of 1 for a constant.
            example = [torch.cat([x, x]) if 0 in open_axes else x for x in inputs.values()]
            shapes = [dict.fromkeys(listed, torch.export.Dim.AUTO) for listed in axes.values()]
            options |= {"dynamic_shapes": (tuple(shapes),), "external_data": False}
        else:
            example = list(inputs.values())
            named = {name: {at: f"size{at}" for at in listed} for name, listed in axes.items()}
            options |= {"dynamic_axes": named, "opset_version": 17}
        with torch.no_grad():
            torch.onnx.export(module, tuple(example), path, verbose=False, **options)
        return {name: x.numpy() for name, x in inputs.items()}

    return write


def calibrate(module: Any, draw: Callable[[], Mapping[str, Any]]) -> None:
    """Gives normalizations the statistics of data, and biases values, or the signal dies."""
    with torch.no_grad():
        for name, vector in module.named_parameters():
            if vector.dim() == 1:
                is_scale = not name.endswith("bias") and bool((vector == vector[0]).all())
                vector.copy_(torch.randn_like(vector) * 0.05 + (0.7 if is_scale else vector))
        norms = [x for x in module.modules() if hasattr(x, "num_batches_tracked")]
        for norm in norms:
            norm.momentum = None
            norm.train()
        if norms:
            batches = zip(*(draw().values() for _ in range(4)), strict=True)
            module(*(torch.cat(batch) for batch in batches))
    module.eval()


def published(name: str, draw: Callable[[], Mapping[str, Any]]) -> Writer:
    def write(path: Path, files: Published) -> Feeds:
        torch.manual_seed(1)
        shutil.copyfile(files[name], path)
        return {key: x.numpy() for key, x in draw().items()}

    return write
