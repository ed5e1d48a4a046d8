"""Writes a Llama of 1.07 billion seeded weights. Arguments: TOKENIZER TARGET."""

import shutil
import sys
from pathlib import Path

import torch
from transformers import AutoConfig, AutoModelForCausalLM

source, target = map(Path, sys.argv[1:])
config = AutoConfig.from_pretrained(
    source,
    hidden_size=2048,
    intermediate_size=8192,
    num_hidden_layers=16,
    num_attention_heads=32,
    num_key_value_heads=8,
    head_dim=64,
    initializer_range=0.02,
)
torch.manual_seed(0)
AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16).save_pretrained(target)
for name in ("tokenizer.json", "tokenizer_config.json"):
    shutil.copyfile(source / name, target / name)
