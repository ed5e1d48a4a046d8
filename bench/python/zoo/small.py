"""Models whose runs are so brief that a call's own cost shows."""

from itertools import pairwise
from typing import Any

import torch
from entry import Entry, exported
from torch import nn


def perceptron(*widths: int) -> Any:
    layers = [x for pair in pairwise(widths) for x in (nn.Linear(*pair), nn.ReLU())]
    return nn.Sequential(*layers[:-1])


class Tagger(nn.Module):  # type: ignore[misc]
    def __init__(self, cell: Any, width: int, both_ways: bool) -> None:
        super().__init__()
        self.cells = cell(40, width, num_layers=2, batch_first=True, bidirectional=both_ways)
        self.last = nn.Linear(width * (1 + both_ways), 10)

    def forward(self, x: Any) -> Any:
        return self.last(self.cells(x)[0])


class Recommender(nn.Module):  # type: ignore[misc]
    """A table for each field, every pair's product, and a perceptron on those."""

    FIELDS, ROWS = 12, 5000

    def __init__(self) -> None:
        super().__init__()
        self.tables = nn.ModuleList(nn.Embedding(self.ROWS, 32) for _ in range(self.FIELDS))
        self.bottom = perceptron(13, 64, 32)
        self.top = perceptron(32 + (self.FIELDS + 1) ** 2, 128, 1)

    def forward(self, ids: Any, numbers: Any) -> Any:
        own = self.bottom(numbers)
        rows = torch.stack([own, *(table(ids[:, at]) for at, table in enumerate(self.tables))], 1)
        pairs = (rows @ rows.transpose(1, 2)).flatten(1) / 32
        return self.top(torch.cat([own, pairs], 1)).sigmoid()


def candidates() -> dict[str, Any]:
    ids = torch.randint(Recommender.ROWS, (64, Recommender.FIELDS))
    return {"ids": ids, "numbers": torch.randn(64, 13)}


def row() -> dict[str, Any]:
    return {"x": torch.randn(1, 64)}


def series() -> dict[str, Any]:
    return {"x": torch.randn(1, 50, 40)}


SMALL = {
    "mlp": Entry(exported("dynamo", lambda: perceptron(64, 256, 128, 10), row), "dynamic"),
    "lstm": Entry(
        exported("torchscript", lambda: Tagger(nn.LSTM, 128, True), series, open_axes=(0, 1)),
        "dynamic",
    ),
    "gru": Entry(
        exported("torchscript", lambda: Tagger(nn.GRU, 96, False), series, open_axes=(0, 1)),
        "dynamic",
    ),
    "recommender": Entry(exported("dynamo", Recommender, candidates), "dynamic"),
}
