import os
import unicodedata
from pathlib import Path

import numpy as np
import openpyxl
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

import peakfinder
from peakfinder.archive import nearest
from peakfinder.archive.listing import list_files
from peakfinder.archive.pairing import pair_files
from peakfinder.export import write_peaks
from peakfinder.io.notes import Notes

CLOUD = "GMT20240305-140102_Recording"
SAMPLE = Path(peakfinder.__file__).with_name("sample")
SPEECH, RATE = soundfile.read(SAMPLE / "interview.ogg", frames=1_600_000)


def paired(folder, names, **options):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    listing = list_files(folder, Notes())
    pairing = pair_files(listing.files, **options)
    pairs = pairing.pairs
    used = {path for each in pairs for path in (*each.media, each.transcript) if path}
    assert sorted([*used, *pairing.unused]) == sorted(listing.files)  # used, or given a reason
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


def write(path, start, seconds=6, gain=1.0):
    path.parent.mkdir(exist_ok=True)
    soundfile.write(path, gain * SPEECH[round(start * RATE) :][: round(seconds * RATE)], RATE)


def test_namesakes_are_one_recording_only_if_they_sound_the_same(tmp_path):
    write(tmp_path / "a.wav", 1)
    write(tmp_path / "a.ogg", 1.05, gain=-0.3)
    write(tmp_path / "a.mp3", 10)
    write(tmp_path / "a.flac", 1, seconds=8)
    assert paired(tmp_path, ["a.srt"]) == dict.fromkeys(["a.flac", "a.mp3", "a.wav"], "a.srt")
    pairs = pair_files(list_files(tmp_path, Notes()).files).pairs
    assert [each.copies for each in pairs] == [(), (), (tmp_path / "a.ogg",)]
    assert all("several recordings" in each.notes[0] for each in pairs)
    write(tmp_path / "a.mp3", 1)  # the earlier comparison no longer holds
    assert paired(tmp_path, ["a.flac.srt"]) == {"a.flac": "a.flac.srt", "a.wav": "a.srt"}


@pytest.mark.parametrize("replacement", [SPEECH[::-1], 0 * SPEECH])
def test_a_shared_opening_does_not_make_one_recording(tmp_path, replacement):
    soundfile.write(tmp_path / "a.wav", SPEECH[: 60 * RATE], RATE)
    edited = np.append(SPEECH[: 50 * RATE], replacement[: 10 * RATE])
    soundfile.write(tmp_path / "a.flac", edited, RATE)
    assert len(paired(tmp_path, [])) == 2


@pytest.mark.parametrize(
    "names",
    [
        ["subj.f01.wav", "subj.f02.wav", "subj.f10.wav", "subj.f11.wav"],
        ["subj.f01.mp3", "subj.f02.mp3"],
        ["Audio Record/ana.wav", "Audio Record/bo.wav", "Audio Record/audio_1.wav", "mix.wav"],
        ["Audio Record/audio interview 1.wav", "Audio Record/audio interview 2.wav"],
        ["Audio Record/audiobook1.mp3", "Audio Record/audiobook2.mp3"],
    ],
)
def test_other_names_are_other_recordings_even_with_the_same_sound(tmp_path, names):
    for name in names:
        write(tmp_path / name, 1, seconds=2)
    expected = {name: name[:-3] + "srt" for name in names}
    assert paired(tmp_path, expected.values()) == expected


def test_an_ordinary_file_in_audio_record_is_no_part_of_the_meeting(tmp_path):
    names = ["audio1234567890.m4a", "Audio Record/interview.m4a"]
    found = paired(tmp_path, [*names, "Audio Record/audioAna11234567890.m4a"])
    assert found == dict.fromkeys(names)


@pytest.mark.parametrize("mixes", [[], ["audio1111111111.m4a"]])
def test_each_start_of_zooms_recorder_is_one_recording(tmp_path, mixes):
    first, second = (
        [f"Audio Record/audio{name}{number * 10}.m4a" for name in ("Ana1", "Bo2")]
        for number in "12"
    )
    expected = {" & ".join(mixes or first), " & ".join(second)}
    assert set(paired(tmp_path, first + second + mixes)) == expected


def test_zooms_cloud_files_for_each_participant_are_tracks(tmp_path):
    names = [f"{CLOUD}_separate1.m4a", f"{CLOUD}_separate2.m4a"]
    assert paired(tmp_path, names) == {" & ".join(names): None}
    assert paired(tmp_path, [f"{CLOUD}.m4a"]) == {f"{CLOUD}.m4a": None}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("talk.txt", "00:00:01\tAna:\tHello there.\n00:00:04\tBo:\tHello.\n"),
        ("talk.tsv", "00:00:01\tAna:\tHello there.\n00:00:04\tBo:\tHello.\n"),
        (
            "talk.txt",
            "00:00:01 From the start I said: no.\n00:00:04 Bo: And then?\n00:00:06 Ana: I left.\n",
        ),
        ("talk.csv", "episode,start,end,text\ntalk,1,3,Hello there.\n"),
        ("talk.csv", "episode;start;end;utterance\ntalk;1;3;Hello there.\n"),
        ("talk.csv", "start,end,speaker,word\n1,2,Ana,Hello\n"),
    ],
)
def test_what_words_reads_is_paired(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert len(peakfinder.words(tmp_path / name))
    assert paired(tmp_path, ["talk.wav"]) == {"talk.wav": name}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("talk.csv", "episode,start,end,verdict\ntalk,1,3,accept\n"),
        ("talk.csv", "episode,start,end\ntalk,1,3\n"),
        ("talk.csv", "rank;start;end;score;speaker;text;reasons;verdict\n1;1;3;2;;Hi;;accept\n"),
        ("talk.json", '{"device": "H5"}'),
        ("talk.html", "<!doctype html><html><body><p>Notes on the show.</p></body></html>"),
    ],
)
def test_other_files_of_the_same_name_are_not(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert paired(tmp_path, ["talk.wav"]) == {"talk.wav": None}
    assert paired(tmp_path, ["text/talk.srt"]) == {"talk.wav": "text/talk.srt"}


def test_a_workbook_and_noscribes_page_are_paired(tmp_path):
    workbook = openpyxl.Workbook()
    for row in (["start", "end", "text"], [1, 3, "Hello there."]):
        workbook.active.append(row)
    workbook.save(tmp_path / "a.xlsx")
    page = '<html><body><p><a name="ts_1000_3000_S00">S00: Hello there.</a></p></body></html>'
    (tmp_path / "b.html").write_text(page)
    assert paired(tmp_path, ["a.wav", "a.md", "b.wav"]) == {"a.wav": "a.xlsx", "b.wav": "b.html"}


def test_one_participant_never_gets_anothers_transcript(tmp_path):
    assert paired(tmp_path, ["P1/audio/x.wav", "P2/text/x.srt"]) == {"P1/audio/x.wav": None}


def test_a_spare_transcript_does_not_go_to_another_recording(tmp_path):
    found = paired(tmp_path, ["a/x.wav", "a/x.vtt", "b/x.wav", "text/a/x.srt"])
    assert found == {"a/x.wav": "a/x.vtt", "b/x.wav": None}
    assert paired(tmp_path, ["text/x.srt"])["b/x.wav"] == "text/x.srt"


def test_matching_folders_compares_each_with_few_others(monkeypatch):
    compared, only_least = [], nearest._only_least
    monkeypatch.setattr(nearest, "_only_least", lambda d: compared.extend(d) or only_least(d))
    audio, text = ([Path(f"/s/{n % 7}/P{n}/{kind}") for n in range(2000)] for kind in "at")
    assert nearest.match_folders(audio, text) == dict(enumerate(text))
    assert len(compared) < 10 * 2000


@given(st.lists(st.sets(st.sampled_from("abcdef")), min_size=2, max_size=7))
def test_a_transcript_goes_to_the_only_nearest_folder(names):
    text, *audio = (Path(*sorted(each)) for each in names)
    distances = [len(each ^ names[0]) for each in names[1:]]
    nearest_ones = [index for index, each in enumerate(distances) if each == min(distances)]
    expected = {nearest_ones[0]: text} if len(nearest_ones) == 1 else {}
    assert nearest.match_folders(audio, [text]) == expected


@pytest.mark.skipif(os.name == "nt", reason="needs links and pipes")
def test_what_the_walk_leaves_out_has_a_reason(tmp_path):
    paired(tmp_path, ["a/x.wav", ".old/y.wav", "._x.wav"])
    (tmp_path / "b").symlink_to("a")
    os.mkfifo(tmp_path / "pipe.wav")
    listing = list_files(tmp_path, Notes())
    assert listing.files == [tmp_path / "a/x.wav"]
    assert {path.name for path in listing.unused} == {".old", "._x.wav", "b", "pipe.wav"}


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


def test_speech_that_starts_with_from_is_paired(tmp_path):
    (tmp_path / "a.txt").write_text("00:00:01 From the start: no.\n00:00:04 From then on: yes.\n")
    assert paired(tmp_path, ["a.wav", "a.txt"]) == {"a.wav": "a.txt"}
