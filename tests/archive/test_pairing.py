import unicodedata
from pathlib import Path

import numpy as np
import pytest
import soundfile

import peakfinder
from peakfinder.archive.pairing import pair_files, visible_files
from peakfinder.export import write_peaks

CLOUD = "GMT20240305-140102_Recording"
SAMPLE = Path(peakfinder.__file__).with_name("sample")


def paired(folder, names, **options):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    pairs = pair_files(visible_files(folder), **options).pairs
    name = lambda path: path and path.relative_to(folder).as_posix()  # noqa: E731
    return {" & ".join(map(name, each.media)): name(each.transcript) for each in pairs}


@pytest.mark.parametrize(
    ("media", "transcript", "others"),
    [
        ("talk.wav", "Talk.TextGrid", ["talk.srt", "talk.txt", "talk.part2.srt"]),
        ("talk.mp3", "talk.mp3.vtt", []),
        (f"{CLOUD} (1).m4a", f"{CLOUD}.transcript (2).vtt", [f"{CLOUD}_640x360.mp4"]),
        ("talk.wav", "talk_transcript.txt", ["._talk.wav", ".old/talk.wav", "__MACOSX/talk.wav"]),
        ("Dr. No v1.2.wav", "Dr. No v1.2.srt", ["Dr. No v1.srt"]),
        ("Fireside chat.mp3", "Fireside chat.txt", []),
        ("café.wav", unicodedata.normalize("NFD", "café.srt"), []),
        ("A [x_y-z].f140.m4a", "A [x_y-z].en.vtt", ["A [x_y-z].info.json", "A [x_y-z].de.vtt"]),
        ("A [x].webm", "A [x].nl-orig.vtt", ["A [x].en-US.vtt", "A [x].live_chat.json"]),
        ("A [x].webm", None, ["A [x].info.json", "A [x].live_chat.json", "A [x].mp4.part"]),
        ("audio/one.wav", "transcripts/one.srt", ["transcripts/two.srt"]),
        (
            f"{CLOUD}.m4a",
            f"{CLOUD}.transcript.vtt",
            [f"{CLOUD}_1920x1080.mp4", f"{CLOUD}_gvo_1280x720.mp4", f"{CLOUD}newChat.txt"],
        ),
        ("audio1234.m4a", None, ["video5678.mp4", "audioAna112345.m4a", "chat.txt", "agenda.md"]),
        (f"{CLOUD}_640x360.mp4", None, [f"{CLOUD}.txt", f"{CLOUD}.chat.txt"]),
        (
            "Sync/audio1987654321.m4a",
            "Sync/closed_caption.txt",
            ["Sync/video1987654321.mp4", "Sync/chat.txt", "Sync/Audio Record/audioAna11987654.m4a"],
        ),
        (
            "Old/audio_only.m4a",
            None,
            ["Old/zoom_0.mp4", "Old/meeting_saved_chat.txt", "Old/to do.txt"],
        ),
    ],
)
def test_one_recording_and_its_transcript(tmp_path, media, transcript, others):
    assert paired(tmp_path, [media, *others, transcript or media]) == {media: transcript}


def test_recordings_that_only_look_alike_stay_apart(tmp_path):
    names = ["a/talk.wav", "b/talk.wav", "audio1.m4a", "video1.mp4", "z/zoom_0.mp4", "z/zoom_1.mp4"]
    found = paired(tmp_path, [*names, "b/talk.srt"])
    assert found == dict.fromkeys(names) | {"b/talk.wav": "b/talk.srt"}


def test_a_transcript_that_fits_two_recordings_goes_to_neither(tmp_path):
    assert set(paired(tmp_path, ["a/x.wav", "b/x.wav", "text/x.srt"]).values()) == {None}


def test_parallel_trees_pair_by_their_folders(tmp_path):
    expected = {f"audio/{year}/x.wav": f"text/{year}/x.srt" for year in (2023, 2024)}
    assert paired(tmp_path, [*expected, *expected.values()]) == expected


def test_participants_files_without_a_mix_are_one_meeting(tmp_path):
    names = ["Sync/Audio Record/audioAna1123.m4a", "Sync/Audio Record/audioBo2123.m4a"]
    assert paired(tmp_path, [*names, "Sync/call.vtt"]) == {" & ".join(names): "Sync/call.vtt"}


def test_the_language_chooses_between_captions(tmp_path):
    assert paired(tmp_path, ["a.mp4", "a.en.vtt", "a.de.vtt"], language="de") == {
        "a.mp4": "a.de.vtt"
    }


def test_namesakes_are_one_recording_only_if_equally_long(tmp_path):
    for name, seconds in {"a.wav": 2, "a.flac": 2, "a.ogg": 5}.items():
        soundfile.write(tmp_path / name, np.zeros(8000 * seconds), 8000)
    assert paired(tmp_path, ["a.srt"]) == {"a.ogg": "a.srt", "a.wav": "a.srt"}


def test_a_chat_is_known_by_its_lines_too(tmp_path):
    (tmp_path / "call.txt").write_text("14:02:11 From Ana to Everyone:\n\tCan you hear me?\n")
    assert paired(tmp_path, ["call.mp4"]) == {"call.mp4": None}


def test_our_own_exports_and_clips_are_not_inputs(tmp_path):
    findings = peakfinder.find(SAMPLE / "interview.ogg", SAMPLE / "interview.srt", clips=tmp_path)
    for suffix in (".csv", ".json", ".TextGrid", ".eaf", ".txt", ".srt", ".vtt"):
        write_peaks(findings, tmp_path / f"talk{suffix}")
    peakfinder.extract(SAMPLE / "interview.srt", output=tmp_path / "talk.wav.csv")
    assert paired(tmp_path, ["talk.wav"]) == {"talk.wav": None}


@pytest.mark.parametrize(("key", "best"), [("device", "talk.srt"), ("segments", "talk.json")])
def test_a_json_file_without_words_does_not_displace_the_captions(tmp_path, key, best):
    (tmp_path / "talk.json").write_text(f'{{"{key}": []}}')
    assert paired(tmp_path, ["talk.wav", "talk.srt"]) == {"talk.wav": best}
