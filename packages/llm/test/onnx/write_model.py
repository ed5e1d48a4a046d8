"""Writes a small Llama with random weights, and PyTorch's logits. Arguments: TOKENIZER TARGET."""

import json
import shutil
import sys
from pathlib import Path

import torch
from transformers import LlamaConfig, LlamaForCausalLM

tokenizer, target = map(Path, sys.argv[1:])
torch.manual_seed(1)
config = LlamaConfig(
    vocab_size=96,
    hidden_size=64,
    # The builder takes any layer as wide as the vocabulary for the last.
    intermediate_size=128,
    num_hidden_layers=2,
    num_attention_heads=4,
    num_key_value_heads=2,
    max_position_embeddings=256,
    initializer_range=0.1,
)
model = LlamaForCausalLM(config).eval()
model.save_pretrained(target)
for name in ["tokenizer.json", "tokenizer_config.json"]:
    shutil.copyfile(tokenizer / name, target / name)
tokens = torch.randint(config.vocab_size, (1, 150))
with torch.no_grad():
    expected = {"tokens": tokens[0].tolist(), "logits": model(tokens).logits.flatten().tolist()}
(target / "expected.json").write_text(json.dumps(expected))
