"""Trains a small tokenizer of each common make, and records what transformers does with each."""

import json
import sys
from pathlib import Path
from typing import Any

from tokenizers import AddedToken, Regex, Tokenizer, decoders, models, processors, trainers
from tokenizers import normalizers as norm
from tokenizers import pre_tokenizers as pre
from transformers import GPT2Tokenizer, PreTrainedTokenizerFast, Qwen2Tokenizer
from transformers.models.qwen2.tokenization_qwen2 import PRETOKENIZE_REGEX

SPECIALS = ["<unk>", "<s>", "</s>"]
BYTES = [f"<0x{byte:02X}>" for byte in range(256)]


def byte_level(texts: list[str], *cutting: Any, **options: Any) -> Tokenizer:
    tokenizer = Tokenizer(models.BPE(**options))
    tokenizer.pre_tokenizer = pre.Sequence(list(cutting))
    tokenizer.decoder = decoders.ByteLevel()
    # With no alphabet given, some bytes have no token.
    trainer = trainers.BpeTrainer(vocab_size=1500, special_tokens=SPECIALS, show_progress=False)
    tokenizer.train_from_iterator(texts, trainer)
    return tokenizer


def sentence_piece(texts: list[str], *, byte_fallback: bool = True) -> Tokenizer:
    trained = Tokenizer(models.BPE())
    trained.pre_tokenizer = pre.Metaspace()
    trainer = trainers.BpeTrainer(
        vocab_size=1200, special_tokens=SPECIALS + BYTES, limit_alphabet=80, show_progress=False
    )
    trained.train_from_iterator(texts, trainer)
    stored = json.loads(trained.to_str())["model"]
    merges = [tuple(pair) for pair in stored["merges"]]
    options = {"unk_token": "<unk>", "fuse_unk": True, "byte_fallback": byte_fallback}
    tokenizer = Tokenizer(models.BPE(stored["vocab"], merges, **options))
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", 1)])
    tokenizer.decoder = marks(decoders.Strip(" ", 1))
    return tokenizer


def marks(*last: Any) -> Any:
    first = [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse()]
    return decoders.Sequence([*first, *last])


def other(texts: list[str], model: Any, trainer: Any, **stages: Any) -> Tokenizer:
    tokenizer = changed(Tokenizer(model), **stages)
    tokenizer.train_from_iterator(texts, trainer)
    return tokenizer


def changed(tokenizer: Tokenizer, **stages: Any) -> Tokenizer:
    for name, stage in stages.items():
        setattr(tokenizer, name, stage)
    return tokenizer


def makes(texts: list[str]) -> dict[str, Tokenizer]:
    letters = pre.ByteLevel(add_prefix_space=False, use_regex=False)
    words = pre.Split(Regex(PRETOKENIZE_REGEX), "isolated")
    marking = norm.Replace(" ", "▁")
    small = {"vocab_size": 600, "special_tokens": SPECIALS, "show_progress": False}
    return {
        "gpt2": byte_level(texts, pre.ByteLevel(add_prefix_space=False)),
        "qwen2": changed(byte_level(texts, words, letters), normalizer=norm.NFC()),
        "llama3": byte_level(texts, words, letters, ignore_merges=True),
        "falcon": byte_level(texts, pre.Punctuation("contiguous"), pre.Digits(), pre.ByteLevel()),
        "behaviors": byte_level(
            texts,
            pre.Split(".", "merged_with_previous"),
            pre.Split(Regex(r"\d"), "merged_with_next"),
            pre.Split("\t", "removed"),
            letters,
        ),
        "llama2": changed(
            sentence_piece(texts), normalizer=norm.Sequence([norm.Prepend("▁"), marking])
        ),
        "mistral": changed(
            sentence_piece(texts), pre_tokenizer=pre.Metaspace(prepend_scheme="first", split=False)
        ),
        "gemma": changed(sentence_piece(texts), normalizer=marking, decoder=marks()),
        "unknowns": changed(
            sentence_piece(texts, byte_fallback=False), pre_tokenizer=pre.Metaspace()
        ),
        "unigram": other(
            texts,
            models.Unigram(),
            trainers.UnigramTrainer(unk_token="<unk>", **small),
            pre_tokenizer=pre.Metaspace(),
            decoder=marks(decoders.Strip(" ", 1)),
        ),
        "wordpiece": other(
            texts,
            models.WordPiece(unk_token="<unk>"),
            trainers.WordPieceTrainer(**small),
            pre_tokenizer=pre.Whitespace(),
            post_processor=processors.BertProcessing(("</s>", 2), ("<s>", 1)),
        ),
    }


def record(folder: Path, tokenizer: Any, texts: list[str]) -> None:
    folder.mkdir(exist_ok=True)
    tokens = [tokenizer.encode(text) for text in texts]
    decoded = [tokenizer.decode(each, skip_special_tokens=True) for each in tokens]
    (folder / "expected.json").write_text(json.dumps({"tokens": tokens, "texts": decoded}))


def main(target: Path, smol: Path) -> None:
    texts = json.loads((target / "texts.json").read_text(encoding="utf-8"))
    for name, made in makes(texts[100:160] + texts[-3:]).items():
        made.add_special_tokens([*SPECIALS, AddedToken("<|end|>", rstrip=True)])
        made.add_special_tokens([AddedToken("<mask>", lstrip=True)])
        made.add_tokens([AddedToken("<think>", normalized=False), "<soft>"])
        made.add_tokens([AddedToken("alone", single_word=True, normalized=False)])
        tokenizer = PreTrainedTokenizerFast(tokenizer_object=made, eos_token="</s>")
        tokenizer.save_pretrained(target / name)
        record(target / name, tokenizer, texts)
    real = PreTrainedTokenizerFast.from_pretrained(smol)
    real.save_pretrained(target / "smol")
    record(target / "smol", real, texts)
    for kind in (GPT2Tokenizer, Qwen2Tokenizer):
        folder = target / kind.__name__
        folder.mkdir()
        real.backend_tokenizer.model.save(str(folder))
        (folder / "tokenizer_config.json").write_text(
            json.dumps({"tokenizer_class": kind.__name__})
        )
        record(folder, kind.from_pretrained(folder), texts)


main(Path(sys.argv[1]), Path(sys.argv[2]))
