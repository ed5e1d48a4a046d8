"""Models of text, with fewer layers and words than the published ones."""

from collections.abc import Callable
from typing import Any

import torch
import transformers
from entry import Entry, Exporter, exported, hidden_states

WORDS = 8000


def tokens(batch: int, length: int) -> Callable[[], dict[str, Any]]:
    def draw() -> dict[str, Any]:
        mask = torch.ones(batch, length, dtype=torch.int64)
        mask[1:, -5:] = 0
        return {"input_ids": torch.randint(5, WORDS, (batch, length)), "attention_mask": mask}

    return draw


def network(kind: str, head: str = "Model", **sizes: Any) -> Callable[[], Any]:
    """One of transformers' architectures, by the start of its classes' names."""
    config = getattr(transformers, f"{kind}Config")
    return lambda: getattr(transformers, kind + head)(config(**sizes))


def encoder(
    kind: str, exporter: Exporter, width: int, shape: tuple[int, int], **more: Any
) -> Entry:
    sizes: dict[str, Any] = {
        "hidden_size": width,
        "intermediate_size": 4 * width,
        "num_hidden_layers": 4,
    }
    build = network(kind, vocab_size=WORDS, num_attention_heads=width // 64, **sizes, **more)
    return Entry(exported(exporter, build, tokens(*shape), hidden_states, (0, 1)), "dynamic")


def translated(model: Any, input_ids: Any, attention_mask: Any) -> Any:
    return model(input_ids, attention_mask, input_ids[:, :24], use_cache=False).logits


def continued(model: Any, **inputs: Any) -> Any:
    return model(**inputs, use_cache=False).logits


SPECIAL = {"pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2}
RELATIVE = {
    "relative_attention": True,
    "position_buckets": 256,
    "pos_att_type": ["p2c", "c2p"],
    "share_att_key": True,
    "position_biased_input": False,
    "norm_rel_ebd": "layer_norm",
}
T5 = network(
    "T5",
    "ForConditionalGeneration",
    vocab_size=WORDS,
    d_model=384,
    d_ff=1024,
    num_layers=3,
    num_heads=6,
    feed_forward_proj="gated-gelu",
)
GPT2 = network("GPT2", "LMHeadModel", vocab_size=WORDS, n_embd=512, n_layer=4, n_head=8, **SPECIAL)

TEXT = {
    "bert": encoder("Bert", "dynamo", 512, (1, 96)),
    "bert-short": encoder("Bert", "torchscript", 256, (1, 20), attn_implementation="eager"),
    "roberta": encoder("Roberta", "torchscript", 384, (4, 70)),
    "deberta": encoder("DebertaV2", "torchscript", 384, (2, 60), **RELATIVE),
    "modernbert": encoder(
        "ModernBert", "dynamo", 384, (1, 200), cls_token_id=1, sep_token_id=2, **SPECIAL
    ),
    "t5": Entry(exported("dynamo", T5, tokens(1, 80), translated), "dynamic"),
    "gpt2": Entry(exported("torchscript", GPT2, tokens(1, 48), continued, (0, 1)), "dynamic"),
}
