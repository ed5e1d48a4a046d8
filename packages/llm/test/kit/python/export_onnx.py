"""Exports a Hugging Face folder as an ONNX decoder: export_onnx.py EXPORTER TYPE SOURCE TARGET."""

import os
import runpy
import shutil
import sys
from pathlib import Path

import onnx
from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer

SETTINGS = ["config.json", "generation_config.json", "tokenizer.json", "tokenizer_config.json"]
GENAI_TYPES = {"fp32": "fp32", "q4": "int4"}


def run(module: str, *arguments: object) -> None:
    sys.argv = [module, *map(str, arguments)]
    runpy.run_module(module, run_name="__main__")


def with_genai(kind: str, source: Path, target: Path) -> None:
    # Otherwise transformers asks for a package that fetches kernels from the hub.
    os.environ["USE_HUB_KERNELS"] = "0"
    run(
        "onnxruntime_genai.models.builder",
        *["-i", source, "-o", target, "-c", target / "cache", "-p", GENAI_TYPES[kind], "-e", "cpu"],
        *["--extra_options", "int4_accuracy_level=4", "hf_token=false"],
    )


def with_optimum(kind: str, source: Path, target: Path) -> None:
    run(
        "optimum.commands.optimum_cli",
        *["export", "onnx", "-m", source, "--task", "text-generation-with-past"],
        *["--no-post-process", target],
    )
    if kind == "q4":
        path = target / "model.onnx"
        quantizer = MatMulNBitsQuantizer(
            onnx.load(path), block_size=32, is_symmetric=True, accuracy_level=4
        )
        quantizer.process()
        onnx.save(quantizer.model.model, path)


def main(exporter: str, kind: str, source: str, target: str) -> None:
    {"genai": with_genai, "optimum": with_optimum}[exporter](kind, Path(source), Path(target))
    for name in SETTINGS:
        if (Path(source) / name).exists():
            shutil.copyfile(Path(source) / name, Path(target) / name)


main(*sys.argv[1:])
