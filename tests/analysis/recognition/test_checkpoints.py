import json
import os
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from peakfinder import InputError
from peakfinder.analysis.recognition.checkpoints import loadable, named_checkpoint
from peakfinder.io.files import cache_folder, content_hash
from peakfinder.io.notes import Notes


def prepared(name):
    with loadable(named_checkpoint(name), Notes()) as folder:
        return folder


def copied(source, target, *, without=()):
    target.mkdir()
    for file in source.iterdir():
        if file.name not in without:
            shutil.copyfile(file, target / file.name)
    return target


@pytest.mark.parametrize(
    "given, meant",
    [
        (None, "openai/whisper-base"),
        ("small", "openai/whisper-small"),
        ("Whisper-Tiny.en", "openai/whisper-tiny.en"),
        ("large-v3-turbo", "openai/whisper-large-v3-turbo"),
        ("openai/whisper-medium", "openai/whisper-medium"),
    ],
)
def test_names(given, meant):
    assert named_checkpoint(given).name == meant


@pytest.mark.parametrize("given", ["huge", "../whisper", "models/whisper-mine", "/no/whisper"])
def test_a_mistyped_path_is_not_taken_for_a_name(given, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "models").mkdir()
    with pytest.raises(InputError, match="no such Whisper checkpoint"):
        named_checkpoint(given)


def test_the_weights_are_those_of_ctranslate2s_own_converter(tiny, tiny_source, tmp_path):
    pytest.importorskip("transformers", reason="the reference converter needs it")
    from ctranslate2.converters import TransformersConverter

    theirs, ours = tmp_path / "theirs", prepared(tiny)
    TransformersConverter(str(tiny_source)).convert(str(theirs), quantization="int8_float32")
    for name in ("model.bin", "vocabulary.json"):
        assert content_hash(ours / name) == content_hash(theirs / name), name
    config, reference = (json.loads((each / "config.json").read_bytes()) for each in (ours, theirs))
    assert len(config) >= 4 and config.items() <= reference.items()
    assert cache_folder() not in ours.parents


def test_bfloat16_shards_with_a_tokenizer_in_parts(tiny, tiny_source, tmp_path):
    torch = pytest.importorskip("torch", reason="writes bfloat16")
    from safetensors.torch import load_file, save_file
    from tokenizers import Tokenizer

    from peakfinder.analysis.recognition.conversion import _read

    lacking = ("model.safetensors", "tokenizer.json", "generation_config.json")
    source = copied(tiny_source, tmp_path / "tuned", without=lacking)
    weights = load_file(tiny_source / "model.safetensors")
    for part, side in enumerate(("encoder", "decoder"), 1):
        shard = {n: w.to(torch.bfloat16) for n, w in weights.items() if f"l.{side}." in n}
        save_file(shard, source / f"model-0000{part}-of-00002.safetensors")
    read = _read(source / "model-00002-of-00002.safetensors")["decoder.layer_norm.bias"]
    assert np.array_equal(read, shard["model.decoder.layer_norm.bias"].float().numpy())

    ours, whole = prepared(source), prepared(tiny)
    assert content_hash(ours / "vocabulary.json") == content_hash(whole / "vocabulary.json")
    built, original = (Tokenizer.from_file(str(f / "tokenizer.json")) for f in (ours, whole))
    text = " Zoë's café, 1455 ♪ 你好"
    ids = original.encode(text, add_special_tokens=False).ids
    assert (built.encode(text).ids, built.decode(ids)) == (ids, text)
    heads = json.loads((ours / "config.json").read_bytes())["alignment_heads"]
    assert heads == [[layer, head] for layer in (2, 3) for head in range(6)]


def test_two_runs_mend_a_killed_conversion_once_and_offline(tiny, monkeypatch):
    from peakfinder.analysis.recognition import conversion

    folder = prepared(tiny)
    whole = content_hash(folder / "model.bin")
    os.truncate(folder / "model.bin", 1000)
    calls, convert = [], conversion.convert
    monkeypatch.setattr(conversion, "convert", lambda *a: calls.append(convert(*a)))
    monkeypatch.setattr(socket, "socket", lambda *a, **k: pytest.fail("used the network"))
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(prepared, [tiny, tiny])) == [folder, folder]
    assert (len(calls), content_hash(folder / "model.bin")) == (1, whole)


def test_a_ctranslate2_folder_is_used_as_it_is(tiny):
    assert prepared(prepared(tiny)) == prepared(tiny)


def test_an_unwritable_data_folder_costs_only_time(tiny, tmp_path, monkeypatch, caplog):
    (tmp_path / "file").touch()
    monkeypatch.setenv("PEAKFINDER_DATA", str(tmp_path / "file" / "data"))
    with loadable(named_checkpoint(tiny), Notes()) as folder:
        assert (folder / "model.bin").stat().st_size > 30e6
    assert not folder.exists()
    assert "PEAKFINDER_DATA" in caplog.text


def test_broken_folders_are_refused(tiny_source, tmp_path):
    source = copied(tiny_source, tmp_path / "broken", without=["model.safetensors"])
    (source / "pytorch_model.bin").write_bytes(b"\x80\x02")
    with pytest.raises(InputError, match="can run code"):
        prepared(source)
    (source / "model.safetensors").write_text("version of a large file's pointer", "utf-8")
    with pytest.raises(InputError, match="broken: not a whole Whisper checkpoint"):
        prepared(source)
