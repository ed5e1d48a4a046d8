"""Writes a prompt's tokens, and those that PyTorch then chooses greedily."""

import json
import sys
from pathlib import Path

import torch
import transformers

target, folder = Path(sys.argv[1]), sys.argv[2]
torch.set_num_threads(1)
model = transformers.AutoModelForCausalLM.from_pretrained(
    folder, dtype=torch.float32, use_kernels=False
)
tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
prompt = tokenizer("A lighthouse keeper wrote in her diary:", return_tensors="pt").input_ids
tokens = model.generate(prompt, do_sample=False, max_new_tokens=40)[0, prompt.shape[1] :]
target.mkdir()
(target / "tokens.json").write_text(json.dumps([prompt[0].tolist(), tokens.tolist()]))
