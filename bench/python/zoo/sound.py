"""Models that hear and that speak."""

from typing import Any

import torch
from entry import Entry, exported, published
from text import SPECIAL, WORDS, network
from vision import logits

WHISPER = network(
    "Whisper",
    "ForConditionalGeneration",
    vocab_size=WORDS,
    encoder_layers=2,
    decoder_layers=2,
    decoder_start_token_id=1,
    **SPECIAL,
)
WAV2VEC2 = network(
    "Wav2Vec2",
    "ForCTC",
    conv_dim=[256] * 7,
    hidden_size=384,
    intermediate_size=1536,
    num_attention_heads=6,
    num_hidden_layers=3,
)


def heard() -> dict[str, Any]:
    words = torch.randint(5, WORDS, (1, 12))
    return {"input_features": torch.randn(1, 80, 3000), "decoder_input_ids": words}


def transcribed(model: Any, **inputs: Any) -> Any:
    return model(**inputs, use_cache=False).logits


def samples() -> dict[str, Any]:
    return {"input_values": torch.randn(1, 48000)}


def for_piper() -> dict[str, Any]:
    phonemes = [20, 59, 24, 120, 59, 100, 3, 35, 120, 62, 122, 24, 17, 10]  # "Hello world."
    ids = [1, 0, *(x for phoneme in phonemes for x in (phoneme, 0)), 2]
    # The first and the last scale are the amounts of noise.
    scales = torch.tensor([0.0, 1.0, 0.0])
    return {
        "input": torch.tensor([ids]),
        "input_lengths": torch.tensor([len(ids)]),
        "scales": scales,
    }


def for_kokoro() -> dict[str, Any]:
    ids = [0, 50, 83, 54, 156, 57, 135, 16, 65, 156, 87, 158, 54, 46, 4, 0]  # "Hello world."
    style = torch.randn(1, 256) / 10
    return {"input_ids": torch.tensor([ids]), "style": style, "speed": torch.ones(1)}


def for_silero() -> dict[str, Any]:
    state = torch.randn(2, 1, 128) / 10
    return {"input": torch.randn(1, 576) / 10, "state": state, "sr": torch.tensor(16000)}


SOUND = {
    "whisper": Entry(exported("dynamo", WHISPER, heard, transcribed), "dynamic"),
    "wav2vec2": Entry(exported("torchscript", WAV2VEC2, samples, logits, (0, 1)), "dynamic"),
    "piper": Entry(published("piper", for_piper), "dynamic", speaks=True),
    "kokoro": Entry(published("kokoro", for_kokoro), "dynamic", speaks=True),
    "voice-detector": Entry(published("silero", for_silero), "dynamic"),
}
