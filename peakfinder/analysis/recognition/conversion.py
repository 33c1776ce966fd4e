"""A Hugging Face Whisper checkpoint as CTranslate2 files, from its safetensors and without torch.

CTranslate2's own converter needs torch and transformers. Its model specification does not, so we
fill that in and let it quantise and write.
"""

from pathlib import Path
from typing import Any

import numpy as np
import safetensors
from ctranslate2.specs import WhisperSpec
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from peakfinder.analysis.recognition.alignment_heads import usable_heads
from peakfinder.io.text import read_json

Weights = dict[str, np.ndarray]


def convert(source: Path, weight_files: list[Path], target: Path) -> None:
    """Write `source` into the empty folder `target`, with 8-bit weights."""
    config = read_json(source / "config.json")
    generation = source / "generation_config.json"
    config |= read_json(generation) if generation.exists() else {}
    layers, heads = config["decoder_layers"], config["decoder_attention_heads"]
    spec = WhisperSpec(config["encoder_layers"], config["encoder_attention_heads"], layers, heads)
    _fill_spec(
        spec, {name: array for file in weight_files for name, array in _read_weights(file).items()}
    )

    tokenizer = _tokenizer(source)
    ids = tokenizer.get_vocab()
    tokens = sorted(ids, key=ids.__getitem__)[: config["vocab_size"]]
    times = (f"<|{step / 50:.2f}|>" for step in range(config["vocab_size"] - len(tokens)))
    spec.register_vocabulary([*tokens, *times])
    spec.config.lang_ids = list(range(ids["<|startoftranscript|>"] + 1, ids["<|translate|>"]))
    spec.config.suppress_ids = config.get("suppress_tokens") or []
    spec.config.suppress_ids_begin = config.get("begin_suppress_tokens") or []
    spec.config.alignment_heads = usable_heads(config.get("alignment_heads"), layers, heads)

    spec.validate()
    spec.optimize(quantization="int8_float32")
    spec.save(str(target))
    (target / "tokenizer.json").write_text(tokenizer.to_str(), encoding="utf-8")


def _read_weights(file: Path) -> Weights:
    weights = {}
    for name, tensor in safetensors.deserialize(file.read_bytes()):
        kind = {"F32": "<f4", "F16": "<f2", "BF16": "<u2"}[tensor["dtype"]]
        array = np.frombuffer(tensor["data"], kind).reshape(tensor["shape"])
        if tensor["dtype"] == "BF16":  # numpy lacks it; it is the upper half of a float32
            array = (array.astype(np.uint32) << 16).view(np.float32)
        weights[name.removeprefix("model.")] = np.require(array, requirements="W")
    return weights


def _tokenizer(source: Path) -> Tokenizer:
    if (source / "tokenizer.json").exists():
        return Tokenizer.from_file(str(source / "tokenizer.json"))
    # Many fine-tuned checkpoints hold only the parts.
    tokenizer = Tokenizer(
        models.BPE.from_file(str(source / "vocab.json"), str(source / "merges.txt"))
    )
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    added = read_json(source / "added_tokens.json")
    tokenizer.add_special_tokens(sorted(added, key=added.get))
    return tokenizer


def _fill_spec(spec: Any, weights: Weights) -> None:
    def linear(layer: Any, *names: str) -> None:
        """One matrix, or several that CTranslate2 fuses. The key projection has no bias."""
        matrices = [weights[f"{name}.weight"] for name in names]
        layer.weight = np.concatenate(matrices) if len(names) > 1 else matrices[0]
        zeros = np.zeros(len(matrices[0]), matrices[0].dtype)
        layer.bias = np.concatenate([weights.get(f"{name}.bias", zeros) for name in names])

    def norm(layer: Any, name: str) -> None:
        layer.gamma, layer.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    def attention(layer: Any, name: str, *groups: tuple[str, ...]) -> None:
        for fused, group in zip(layer.linear, groups, strict=True):
            linear(fused, *(f"{name}.{part}_proj" for part in group))
        norm(layer.layer_norm, f"{name}_layer_norm")

    for side, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        stack.position_encodings.encodings = weights[f"{side}.embed_positions.weight"]
        norm(stack.layer_norm, f"{side}.layer_norm")
        for number, layer in enumerate(stack.layer):
            name = f"{side}.layers.{number}"
            attention(layer.self_attention, f"{name}.self_attn", ("q", "k", "v"), ("out",))
            if side == "decoder":
                attention(layer.attention, f"{name}.encoder_attn", ("q",), ("k", "v"), ("out",))
            linear(layer.ffn.linear_0, f"{name}.fc1")
            linear(layer.ffn.linear_1, f"{name}.fc2")
            norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
    linear(spec.encoder.conv1, "encoder.conv1")
    linear(spec.encoder.conv2, "encoder.conv2")
    embeddings = spec.decoder.embeddings.weight = weights["decoder.embed_tokens.weight"]
    spec.decoder.projection.weight = weights.get("proj_out.weight", embeddings)
