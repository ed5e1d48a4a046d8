"""Times `safe_open`. Each line of input is a path in JSON, and gets one line of JSON back."""

import json
import sys

import safetensors
from timing import median_ms


def take_turn(path: str) -> dict[str, object]:
    def open_and_close() -> None:
        with safetensors.safe_open(path, "numpy"):
            pass

    ms = median_ms(open_and_close)
    with safetensors.safe_open(path, "numpy") as file:
        return {"ms": ms, "tensors": len(file.keys())}


for line in sys.stdin:
    print(json.dumps(take_turn(json.loads(line))), flush=True)
