"""Has transformers write a small random model for each case, with what it gives for some texts."""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

import torch
import transformers
from onnxruntime.quantization import quantize_dynamic
from safetensors.torch import load_file, save_file

Text = dict[str, Any]
INPUTS = ["input_ids", "attention_mask", "token_type_ids"]


def loader_of(config: Any, way: str | None) -> Any:
    if way == "bare":
        return transformers.AutoModel
    if way != "pretraining":
        return transformers.AutoModelForSequenceClassification
    is_decoder = hasattr(config, "num_key_value_heads")
    return transformers.AutoModelForCausalLM if is_decoder else transformers.AutoModelForMaskedLM


def save(folder: Path, case: dict[str, Any]) -> Any:
    """Keeps config.json as brief as the case has it, and as transformers saves it in `saved`."""
    folder.mkdir(parents=True)
    (folder / "config.json").write_text(json.dumps(case["config"]))
    config = transformers.AutoConfig.from_pretrained(folder)
    loader = loader_of(config, case.get("saved"))
    model = loader.from_config(config)
    torch.manual_seed(1)
    for parameter in model.parameters():
        noise = torch.randn_like(parameter)
        is_matrix = parameter.dim() > 1
        parameter.copy_(
            noise * 1.3 / noise.shape[-1] ** 0.5 if is_matrix else parameter + noise / 3
        )
    model.to(getattr(torch, case.get("dtype", "float32"))).save_pretrained(folder / "saved")
    shutil.copy(folder / "saved/model.safetensors", folder)
    if case.get("saved") == "gamma":
        in_old_names(folder / "model.safetensors")
    return loader.from_pretrained(
        folder / "saved", dtype=torch.float32, attn_implementation="eager", use_kernels=False
    ).eval()


def in_old_names(path: Path) -> None:
    tensors = {
        name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): tensor.clone()
        for name, tensor in load_file(path).items()
    }
    save_file({**tensors, "bert.embeddings.position_ids": torch.arange(160)[None]}, path)


def results_of(model: Any, text: Text) -> dict[str, list[float]]:
    feeds = {"input_ids": torch.tensor([text["tokens"]])}
    if getattr(model.config, "type_vocab_size", 0) > 1:
        feeds["token_type_ids"] = torch.tensor([text["types"]])
    states = model.base_model(**feeds).last_hidden_state[0][text["unpooled"] :]
    weights = torch.arange(len(states))[:, None] + 1 + text["unpooled"]
    results = {
        "mean": states.mean(0),
        "cls": states[0],
        "last-token": states[-1],
        "max": states.amax(0),
        "weighted-mean": (states * weights).sum(0) / weights.sum(),
        "mean-sqrt-length": states.sum(0) / len(states) ** 0.5,
    }
    if type(model).__name__.endswith("Classification"):
        results["logits"] = model(**feeds).logits[0]
    return {name: row.tolist() for name, row in results.items()}


class Export(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, model: Any, output: str) -> None:
        super().__init__()
        self.model, self.output = model, output

    def forward(self, ids: Any, mask: Any, types: Any) -> Any:
        feeds = dict(zip(INPUTS, [ids, mask, types], strict=True))
        if self.output == "logits":
            return self.model(**feeds).logits
        states = self.model.base_model(**feeds).last_hidden_state
        return states[:, -1] if self.output == "sentence_embedding" else states


def export(folder: Path, model: Any) -> None:
    forms = {
        "last_hidden_state": torch.int64,
        "logits": torch.int64,
        "sentence_embedding": torch.int32,
    }
    for output, dtype in forms.items():
        torch.onnx.export(
            Export(model, output).eval(),
            tuple(torch.ones(2, 5, dtype=dtype) for _ in INPUTS),
            folder / f"{output}.onnx",
            input_names=INPUTS,
            output_names=[output],
            dynamic_axes={name: {0: "batch", 1: "length"} for name in INPUTS},
            dynamo=False,
        )
    quantize_dynamic(folder / "last_hidden_state.onnx", folder / "quantized.onnx")


def main(target: Path, cases: dict[str, Any], texts: list[Text]) -> None:
    torch.set_grad_enabled(False)
    torch.set_num_threads(1)
    for name, case in cases.items():
        model = save(target / name, case)
        results = [results_of(model, text) for text in texts]
        (target / name / "expected.json").write_text(json.dumps(results))
        if case.get("isExported"):
            export(target / name, model)


main(Path(sys.argv[1]), json.loads(sys.argv[2]), json.loads(sys.argv[3]))
