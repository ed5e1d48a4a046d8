"""Has transformers write a small random model for each case, with its logits for some tokens."""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

import torch
import transformers


def randomize(model: Any) -> None:
    """Makes every weight, scale and bias large enough to show in the logits."""
    torch.manual_seed(1)
    for name, parameter in model.named_parameters():
        noise = torch.randn_like(parameter)
        if parameter.dim() > 1:
            parameter.copy_(noise * 1.3 / parameter.shape[-1] ** 0.5)
        else:
            parameter.copy_(noise * 0.3 + (0 if name.endswith("bias") else parameter))


def write(folder: Path, case: dict[str, Any], tokens: list[int]) -> None:
    brief, saved = folder / "brief", folder / "saved"
    brief.mkdir(parents=True)
    (brief / "config.json").write_text(json.dumps(case["config"]))
    config = transformers.AutoConfig.from_pretrained(brief)
    loader = transformers.AutoModelForCausalLM
    model = loader.from_config(config)
    randomize(model)
    way = case.get("saved")
    model.to(getattr(torch, case.get("dtype", "float32")))
    (model.base_model if way == "bare" else model).save_pretrained(
        saved,
        max_shard_size="100KB" if way == "shards" else "1GB",
        save_original_format=way != "merged",
    )
    for file in saved.glob("*.safetensors*"):
        shutil.copy(file, brief)
    model = loader.from_pretrained(
        brief, dtype=torch.float32, attn_implementation="eager", use_kernels=False
    )
    logits = model.eval()(torch.tensor([tokens[: case.get("contextLength")]])).logits
    logits.numpy().tofile(folder / "logits.bin")


if __name__ == "__main__":
    torch.set_grad_enabled(False)
    torch.set_num_threads(1)
    for case_name, given in json.loads(sys.argv[2]).items():
        write(Path(sys.argv[1], case_name), given, json.loads(sys.argv[3]))
