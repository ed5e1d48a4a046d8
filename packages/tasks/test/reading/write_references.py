"""Writes small models as sentence-transformers does, and its results for those and real ones."""

import json
import os
import sys
from pathlib import Path
from typing import Any

# Otherwise transformers asks for a package that fetches kernels from the hub.
os.environ["USE_HUB_KERNELS"] = "0"

import torch
from sentence_transformers import CrossEncoder, SentenceTransformer
from sentence_transformers.base.modules import Dense, Normalize, Transformer
from sentence_transformers.sentence_transformer.modules import Pooling
from transformers import (
    AutoTokenizer,
    BertConfig,
    BertForSequenceClassification,
    BertModel,
    pipeline,
)

WIDTH = 32
PROMPTS = {"query": "Query: ", "passage": "a Passage about "}
MODES = ("lasttoken", "cls", "max", "mean", "mean_sqrt_len_tokens", "weightedmean")


def write_bert(folder: Path, kind: Any = BertModel, **settings: Any) -> str:
    tokenizer = AutoTokenizer.from_pretrained("google-bert/bert-base-cased")
    sizes = {"hidden_size": WIDTH, "intermediate_size": 64, "max_position_embeddings": 40}
    config = BertConfig(
        vocab_size=len(tokenizer),
        num_hidden_layers=1,
        num_attention_heads=2,
        initializer_range=0.2,
        **sizes,
        **settings,
    )
    kind(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def change(path: Path, **settings: Any) -> None:
    path.write_text(json.dumps({**json.loads(path.read_text()), **settings}))


def write_embedders(target: Path) -> None:
    plain = write_bert(target / "plain")

    def write(name: str, *modules: Any, **options: Any) -> Path:
        model = SentenceTransformer(modules=[Transformer(plain), *modules], **options)
        model.save(str(target / name), create_model_card=False)
        return target / name

    unprompted = Pooling(WIDTH, MODES, include_prompt=False)
    write("prompts", unprompted, prompts=PROMPTS, default_prompt_name="query")
    wide = Dense(WIDTH, 48, use_residual=True)
    narrow = Dense(48, 24, bias=False, activation_function=None)
    write("dense", Pooling(WIDTH, "cls"), wide, Normalize(), narrow, Normalize(), truncate_dim=20)
    early = write("early", Pooling(WIDTH))
    flags = {f"pooling_mode_{flag}": True for flag in ("mean_tokens", "cls_token", "max_tokens")}
    pooling = {"word_embedding_dimension": WIDTH, **flags}
    (early / "1_Pooling/config.json").write_text(json.dumps(pooling))
    transformer = {"max_seq_length": 17, "do_lower_case": True}
    (early / "sentence_bert_config.json").write_text(json.dumps(transformer))
    change(early / "tokenizer_config.json", truncation_side="left")


def write_scorers(target: Path) -> None:
    head = BertForSequenceClassification
    one = write_bert(target / "one-label", head, num_labels=1)
    saved = CrossEncoder(one, activation_fn=torch.nn.Tanh(), max_length=22)
    saved.save(str(target / "cross-encoder"), create_model_card=False)
    write_bert(
        target / "multi-label", head, num_labels=3, problem_type="multi_label_classification"
    )
    write_bert(target / "regression", head, num_labels=2, problem_type="regression")


def main(target: Path) -> None:
    torch.manual_seed(0)
    write_embedders(target)
    write_scorers(target)
    given = json.loads((target / "given.json").read_text(encoding="utf-8"))
    texts, query = given["texts"], given["query"]
    expected: dict[str, Any] = {}

    def source(name: str) -> str:
        return name if "/" in name else str(target / name)

    for name in given["embedders"]:
        model = SentenceTransformer(source(name), device="cpu")
        expected[f"embed {name}"] = model.encode(texts, batch_size=1).tolist()
        if name == "prompts":
            expected["passage"] = model.encode(texts, prompt_name="passage").tolist()
    for name in given["rerankers"]:
        reranker = CrossEncoder(source(name), device="cpu")
        scores = reranker.predict([(query, text) for text in texts], batch_size=1)
        expected[f"rerank {name}"] = scores.tolist()
    for name in given["classifiers"]:
        classify = pipeline("text-classification", source(name), device="cpu", top_k=None)
        cutting = {"truncation": True, "max_length": classify.model.config.max_position_embeddings}
        inputs = [*texts, {"text": query, "text_pair": texts[-1]}]
        expected[f"classify {name}"] = classify(inputs, **cutting)
    (target / "expected.json").write_text(json.dumps(expected))


main(Path(sys.argv[1]))
