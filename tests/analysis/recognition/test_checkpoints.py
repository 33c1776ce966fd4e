import json
import os
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatch

import numpy as np
import pytest
import soundfile

from peakfinder import InputError
from peakfinder.analysis.recognition import checkpoints
from peakfinder.analysis.recognition.alignment_heads import decoder_size, usable_heads
from peakfinder.analysis.recognition.checkpoints import converted_folder, named_checkpoint
from peakfinder.io.files import cache_folder, content_hash
from peakfinder.io.notes import Notes


def prepared(name):
    with converted_folder(named_checkpoint(name), Notes()) as folder:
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
        ("large", "openai/whisper-large-v3"),
        ("turbo", "openai/whisper-large-v3-turbo"),
        ("large-v1", "openai/whisper-large"),
        ("distil-large-v3", "Systran/faster-distil-whisper-large-v3"),
        ("Systran/faster-whisper-small", "Systran/faster-whisper-small"),
        ("openai/whisper-medium", "openai/whisper-medium"),
    ],
)
def test_names(given, meant):
    assert named_checkpoint(given).name == meant


def test_every_short_name_of_faster_whisper_is_known():
    faster_whisper = pytest.importorskip("faster_whisper", reason="needs the extra transcribe")
    assert set(checkpoints._SHORT_NAMES) == set(faster_whisper.available_models())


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

    from peakfinder.analysis.recognition.conversion import _read_weights

    lacking = ("model.safetensors", "tokenizer.json", "generation_config.json")
    source = copied(tiny_source, tmp_path / "tuned", without=lacking)
    weights = load_file(tiny_source / "model.safetensors")
    for part, side in enumerate(("encoder", "decoder"), 1):
        shard = {n: w.to(torch.bfloat16) for n, w in weights.items() if f"l.{side}." in n}
        save_file(shard, source / f"model-0000{part}-of-00002.safetensors")
    read = _read_weights(source / "model-00002-of-00002.safetensors")["decoder.layer_norm.bias"]
    assert np.array_equal(read, shard["model.decoder.layer_norm.bias"].float().numpy())

    ours, whole = prepared(source), prepared(tiny)
    assert content_hash(ours / "vocabulary.json") == content_hash(whole / "vocabulary.json")
    built, original = (Tokenizer.from_file(str(f / "tokenizer.json")) for f in (ours, whole))
    text = " Zoë's café, 1455 ♪ 你好"
    ids = original.encode(text, add_special_tokens=False).ids
    assert (built.encode(text).ids, built.decode(ids)) == (ids, text)
    heads = json.loads((ours / "config.json").read_bytes())["alignment_heads"]
    assert heads == [[layer, head] for layer in (2, 3) for head in range(6)]


def test_two_runs_repair_a_killed_conversion_once_and_offline(tiny, monkeypatch):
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


def test_a_faster_whisper_repository_is_downloaded_once(tiny, tmp_path, monkeypatch):
    import huggingface_hub

    converted, repository = prepared(tiny), tmp_path / "models--Systran--faster-whisper-tiny"
    snapshot, downloads = repository / "snapshots" / ("0" * 40), []

    def download(name, allow_patterns):
        downloads.append(name)
        snapshot.mkdir(parents=True)
        (repository / "refs").mkdir()
        (repository / "refs" / "main").write_text(snapshot.name)
        files = {name: name for name in ("config.json", "model.bin", "tokenizer.json")}
        for theirs, ours in (files | {"vocabulary.txt": "vocabulary.json"}).items():
            if any(fnmatch(theirs, pattern) for pattern in allow_patterns):
                shutil.copyfile(converted / ours, snapshot / theirs)
        return str(snapshot)

    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    assert [prepared("Systran/faster-whisper-tiny") for _ in range(2)] == [snapshot, snapshot]
    assert downloads == ["Systran/faster-whisper-tiny"]


@pytest.mark.parametrize("named", [None, [], [[0, 1], [2, 0]], [[1, 3]], [[-1, 0]], [[1]]])
def test_heads_that_the_decoder_lacks_give_way_to_its_upper_layers(named):
    assert usable_heads(named, layers=2, heads=3) == [[1, 0], [1, 1], [1, 2]]
    assert usable_heads([[0, 2]], layers=2, heads=3) == [[0, 2]]


@pytest.mark.parametrize("layout", ["Hugging Face", "CTranslate2"])
def test_a_checkpoint_with_its_teachers_heads_times_words(
    layout, tiny, tiny_source, interview, tmp_path
):
    assert decoder_size(prepared(tiny) / "model.bin") == (4, 6)
    original = tiny_source if layout == "Hugging Face" else prepared(tiny)
    folder = copied(original, tmp_path / "distilled")
    config = folder / ("generation_config.json" if layout == "Hugging Face" else "config.json")
    heads = {"alignment_heads": [[7, 0], [10, 17], [25, 6]]}
    config.write_text(json.dumps(json.loads(config.read_bytes()) | heads))
    audio, sentences = interview
    soundfile.write(tmp_path / "talk.wav", audio[: int(sentences[1].end[-1] * 16_000)], 16_000)
    command = ["transcribe", tmp_path / "talk.wav", "--whisper", folder, "-o", tmp_path / "t.json"]
    subprocess.run([sys.executable, "-m", "peakfinder", *command], check=True)  # it could crash
    segments = json.loads((tmp_path / "t.json").read_bytes())["segments"]
    starts = np.array([word["start"] for segment in segments for word in segment["words"]])
    assert np.abs(starts - sentences[1].start[0]).min() < 0.2


def test_an_unwritable_data_folder_costs_only_time(tiny, tmp_path, monkeypatch, caplog):
    (tmp_path / "file").touch()
    monkeypatch.setenv("PEAKFINDER_DATA", str(tmp_path / "file" / "data"))
    with converted_folder(named_checkpoint(tiny), Notes()) as folder:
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
