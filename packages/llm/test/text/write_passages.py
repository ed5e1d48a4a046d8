"""Fetches encoders' tokenizers, and records how transformers frames and cuts passages with each."""

import json
import shutil
import sys
from pathlib import Path

from huggingface_hub import hf_hub_download
from transformers import AutoTokenizer

FILES = {
    "uncased": ("google-bert/bert-base-uncased", ["tokenizer.json"]),
    "cased": ("google-bert/bert-base-cased", ["vocab.txt"]),
    "mpnet": ("sentence-transformers/all-mpnet-base-v2", ["vocab.txt", "special_tokens_map.json"]),
    "roberta": ("FacebookAI/roberta-base", ["vocab.json", "merges.txt"]),
    "xlm-roberta": ("FacebookAI/xlm-roberta-base", ["tokenizer.json"]),
}


def main(target: Path) -> None:
    given = json.loads((target / "given.json").read_text(encoding="utf-8"))
    for name, (repo, files) in FILES.items():
        folder = target / name
        folder.mkdir()
        for file in [*files, "config.json", "tokenizer_config.json"]:
            shutil.copyfile(hf_hub_download(repo, file), folder / file)
        if name in ("cased", "roberta"):
            path = folder / "tokenizer_config.json"
            path.write_text(json.dumps({**json.loads(path.read_text()), "truncation_side": "left"}))
        tokenizer = AutoTokenizer.from_pretrained(folder)
        expected = []
        for length in given["lengths"]:
            for passage in given["passages"]:
                batch = [passage if isinstance(passage, str) else tuple(passage)]
                cut = tokenizer(
                    batch, truncation=True, max_length=length, return_token_type_ids=True
                )
                whole = tokenizer(batch, verbose=False)["input_ids"][0]
                expected.append(
                    [cut["input_ids"][0], cut["token_type_ids"][0], len(whole) > length]
                )
        (folder / "expected.json").write_text(json.dumps(expected))


main(Path(sys.argv[1]))
