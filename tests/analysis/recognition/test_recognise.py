"""Recognition and alignment as users run them, with whisper-tiny."""

import csv
import json
import socket
from difflib import SequenceMatcher

import numpy as np
import pytest
import soundfile

import peakfinder
from peakfinder import InputError, errors
from peakfinder.io.files import cache_folder

RATE = 16_000


def similarity(heard, truth):
    plain = ([word.strip(".,?!").lower() for word in words] for words in (heard, truth))
    return SequenceMatcher(None, *plain).ratio()


def said(sentences):
    return [word for each in sentences for word in each.text]


def music(seconds):
    """Synthetic chords with harmonics and vibrato, three a second."""
    time, notes = np.arange(RATE // 3) / RATE, np.random.default_rng(1).integers(0, 18, seconds * 3)
    phase = 2 * np.pi * (time + 3e-4 * np.sin(35 * time))
    chords = [
        sum(
            np.sin(phase * k * 147 * 2 ** ((note + up) / 12)) / k
            for up in (0, 4, 7)
            for k in (1, 2, 3)
        )
        for note in notes
    ]
    return (0.05 * np.array(chords) * np.exp(-4 * time)).ravel()


@pytest.fixture(scope="module")
def show(interview, tmp_path_factory):
    """Silence and music, the interview from 40 s on, and music again."""
    audio = np.concatenate(
        [np.zeros(20 * RATE), np.resize(music(20), 20 * RATE), interview[0], music(8)]
    )
    path = tmp_path_factory.mktemp("show") / "the show é.wav"
    soundfile.write(path, audio, RATE)
    return path


def test_words_only_where_there_is_speech(show, interview, tiny, run, tmp_path):
    result = run("transcribe", show, "-o", tmp_path / "out.json", "--whisper", tiny)
    assert (result.exit_code, result.stdout) == (0, "")
    layout = json.loads((tmp_path / "out.json").read_bytes())
    words = [word for segment in layout["segments"] for word in segment["words"]]
    starts, ends = (np.array([word[key] for word in words]) - 40 for key in ("start", "end"))
    sentences = interview[1]
    assert layout["language"] == "en"
    assert similarity([word["word"].strip() for word in words], said(sentences)) > 0.85
    assert all(np.abs(starts - each.start[0]).min() < 0.15 for each in sentences)
    spans = np.array([(each.start[0] - 0.15, each.end[-1] + 0.15) for each in sentences])
    assert ((spans[:, :1] < starts) & (ends < spans[:, 1:])).any(axis=0).all()


def test_the_result_is_cached_privately_and_shared(show, tiny, run, monkeypatch):
    from peakfinder.analysis.recognition import whisper

    words = peakfinder.transcribe(show, whisper=tiny)
    monkeypatch.setattr(whisper, "Whisper", lambda *a, **k: pytest.fail("recognised again"))
    assert words.text[1] in run("transcribe", show, "--whisper", tiny).stdout
    table = peakfinder.extract(show, transcribe=True, whisper=tiny, pitch_floor_hz=60)
    assert table.speech_rate[45] == len(words.within(45, 55)) / 10
    assert {file.stat().st_mode & 0o77 for file in cache_folder("transcripts").iterdir()} == {0}


def test_untimed_text_keeps_its_words_and_speakers(show, interview, tiny, run, tmp_path):
    kept = [interview[1][number] for number in (0, 1, 2, 3, 5, 6)]
    lines = [f"{each.speaker[0]}: {' '.join(each.text)}" for each in kept]
    (tmp_path / "text.txt").write_text("\n\n".join(lines), encoding="utf-8")
    result = run("words", tmp_path / "text.txt", "--audio", show, "--whisper", tiny)
    rows = list(csv.DictReader(result.stdout.splitlines()))
    assert [row["word"] for row in rows] == said(kept)
    assert [row["speaker"] for row in rows] == [name for each in kept for name in each.speaker]
    firsts = np.cumsum([0, *map(len, kept[:-1])])
    starts = [float(rows[first]["start"]) - 40 for first in firsts]
    assert starts == pytest.approx([each.start[0] for each in kept], abs=0.15)


@pytest.mark.parametrize(
    "sound",
    [np.zeros(RATE), np.random.default_rng(0).normal(0, 1e-4, 9 * RATE), music(9), np.ones(500)],
)
def test_no_words_without_speech(sound, tiny):
    words = peakfinder.transcribe(sound, sample_rate=RATE, whisper=tiny)
    assert len(words) == 0
    assert any("no speech" in note for note in words.notes)


def test_a_microphone_each_gives_named_speakers_and_no_echo(interview, tiny, tmp_path, monkeypatch):
    audio, sentences = interview
    voices = {"Host": np.zeros(len(audio)), "Guest": np.zeros(len(audio))}
    for each in sentences:
        span = slice(int(each.start[0] * RATE), int(each.end[-1] * RATE))
        voices[each.speaker[0]][span] = audio[span]
    host, guest = voices.values()
    soundfile.write(tmp_path / "Host.wav", host + 0.15 * np.roll(guest, 50), RATE)
    soundfile.write(tmp_path / "Guest.wav", (guest + 0.15 * np.roll(host, 50)) / 30, RATE)
    monkeypatch.setattr(socket, "socket", lambda *a, **k: pytest.fail("used the network"))
    words = peakfinder.transcribe([tmp_path / "Host.wav", tmp_path / "Guest.wav"], whisper=tiny)
    for name in voices:
        own = said(each for each in sentences if each.speaker[0] == name)
        assert similarity(words.text[words.speaker == name], own) > 0.8


def test_the_language_comes_from_the_speech(unpacked, tiny):
    clips = [soundfile.read(path)[0] for path in sorted(unpacked("emodb").rglob("08*N*.flac"))[:4]]
    audio = np.concatenate([music(35), *clips])
    words = peakfinder.transcribe(audio, sample_rate=RATE, whisper=tiny)
    assert (words.language, words.start[0] > 34.5) == ("de", True)


def test_a_language_is_given_in_any_spelling(tiny):
    options = {"sample_rate": RATE, "whisper": tiny}
    assert peakfinder.transcribe(np.zeros(RATE), language="Dutch", **options).language == "nl"
    with pytest.raises(InputError, match="--language klingon"):
        peakfinder.transcribe(np.zeros(RATE), language="klingon", **options)


@pytest.mark.parametrize("fault", ["stops early", "loops"])
def test_a_bad_decoding_is_decoded_again(fault, interview, tiny, monkeypatch):
    from types import SimpleNamespace

    from peakfinder.analysis.recognition import whisper

    class Faulty:
        def __init__(self, model):
            self.model, self.failed = model, False

        def __getattr__(self, name):
            return getattr(self.model, name)

        def generate(self, *arguments, **options):
            results = self.model.generate(*arguments, **options)
            if self.failed:
                return results
            self.failed, tokens = True, results[0].sequences_ids[0][:17]
            tokens += tokens[-5:] * 30 * (fault == "loops")
            return [SimpleNamespace(sequences_ids=[tokens], scores=[0], no_speech_prob=0)]

    load = whisper._load
    monkeypatch.setattr(whisper, "_load", lambda *arguments: Faulty(load(*arguments)))
    audio = interview[0][: 12 * RATE] * len(fault) / 11  # each fault has its own cached result
    words = peakfinder.transcribe(audio, sample_rate=RATE, whisper=tiny, language="en")
    assert similarity(words.text, said(interview[1][:3])) > 0.8


def test_a_gpu_that_does_not_work_is_passed_over(tiny, monkeypatch, caplog):
    import ctranslate2

    devices, real = [], ctranslate2.models.Whisper

    def model(folder, device, **options):
        devices.append(device)
        if device == "cuda":
            raise RuntimeError("Library libcublas.so.12 is not found")
        return real(folder, device, **options)

    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 1)
    monkeypatch.setattr(ctranslate2.models, "Whisper", model)
    peakfinder.transcribe(np.zeros(2 * RATE), sample_rate=RATE, whisper=tiny)
    assert devices == ["cuda", "cpu"]
    assert "libcublas" in caplog.text


def test_without_the_extra_the_message_says_what_to_do(show, run, tmp_path, monkeypatch):
    monkeypatch.setattr(errors, "find_spec", lambda module: None)
    (tmp_path / "text.txt").write_text("Some words with no times.", encoding="utf-8")
    for command in (
        ["transcribe", show],
        ["find", show, "--transcribe"],
        ["extract", show, tmp_path / "text.txt"],
    ):
        result = run(*command)
        assert result.exit_code == 1
        assert 'pip install ".[transcribe]"' in result.stderr
        assert "audio alone" in result.stderr


def test_a_wrong_output_is_refused_before_the_work(show, tiny, run, tmp_path):
    assert ".json, .srt" in run("transcribe", show, "-o", tmp_path / "out.doc").stderr
    assert "does not exist" in run("transcribe", show, "-o", tmp_path / "no" / "out.srt").stderr
