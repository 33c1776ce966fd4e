"""Each format is read back by a reader that is not ours."""

import csv
import json
from dataclasses import replace
from itertools import pairwise

import av
import pandas as pd
import pympi
import pysubs2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from peakfinder import InputError
from peakfinder.export import write_peaks
from peakfinder.export.captions import Caption, srt, webvtt
from peakfinder.export.labels import printable
from tests.findings import AWKWARD, IN_ORDER, PEAKS, findings_of
from tests.praat import call, parselmouth

TEXT_SUFFIXES = [".csv", ".json", ".TextGrid", ".eaf", ".txt", ".srt", ".vtt"]
SPANS = [(peak.start, peak.end) for peak in IN_ORDER]
PIECES = [*"\"'<>&\\{}=,;\t\r\n\x00\x1b\x85\u2028é東 a1", "-->", "\n\n", "<i>", "]]>", "&amp;"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


def written(folder, suffix, findings=None):
    path = folder / f"peaks{suffix}"
    write_peaks(findings_of() if findings is None else findings, path)
    return path


def praat_intervals(path, tier):
    grid = parselmouth().read(str(path))
    queries = "Get start time of interval", "Get end time of interval", "Get label of interval"
    count = call(grid, "Get number of intervals", tier)
    return [tuple(call(grid, query, tier, row + 1) for query in queries) for row in range(count)]


def ffmpeg_cues(path):
    """Each cue's times, and the text that FFmpeg's decoder hands to its renderer."""
    with av.open(str(path)) as container:
        return [
            (packet.pts / 1000, (packet.pts + packet.duration) / 1000, cue.ass.decode())
            for packet in container.demux()
            if packet.size
            for cue in packet.decode()
        ]


def test_json_keeps_every_field_and_the_notes(tmp_path):
    path = written(tmp_path, ".json", findings_of(notes=("cut short",)))
    document = json.loads(path.read_bytes())
    assert document["peaks"][0] == {
        "rank": 1,
        "start": 3661.0,
        "end": 3671.0,
        "score": 2.71,
        "speaker": 'Zoë "Z" <Ng>',
        "text": AWKWARD,
        "reasons": ["pitch 5 semitones up", "louder"],
        "tone": None,
    }
    assert document["peaks"][1]["speaker"] is None
    assert document["notes"] == ["cut short"]


def test_csv_opens_in_excel_with_its_accents_and_runs_no_formula(tmp_path):
    path = written(tmp_path, ".csv")
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    table = pd.read_csv(path, keep_default_na=False)
    assert list(table) == ["rank", "start", "end", "score", "speaker", "text", "reasons", "tone"]
    assert table.text.tolist() == [AWKWARD, "", "'@SUM(A1)"]
    assert table.speaker.tolist() == ['Zoë "Z" <Ng>', "", "'=1+1"]
    assert table.score.tolist() == [2.71, 1.5, -0.25]


def test_praat_reads_a_textgrid_that_spans_the_recording(tmp_path):
    path = written(tmp_path, ".TextGrid")
    intervals = praat_intervals(path, 1)
    assert (intervals[0][0], intervals[-1][1]) == (0, 4000.25)
    assert all(before[1] == after[0] for before, after in pairwise(intervals))
    assert [row[:2] for row in intervals if row[2]] == SPANS
    assert (3661, 3671, "Peak 1, score 2.71") in intervals
    assert (3661, 3671, 'Zoë "Z" <Ng>') in praat_intervals(path, 2)
    assert (3661, 3671, AWKWARD) in praat_intervals(path, 3)


@pytest.mark.parametrize(
    ("duration", "spans"),
    [(0, []), (0, [(0, 0)]), (20 / 3, [(0, 3.333333334), (3.333333333, 6.666666667)])],
)
def test_a_textgrid_survives_rounding_and_no_length(tmp_path, duration, spans):
    peaks = [replace(PEAKS[1], start=start, end=end) for start, end in spans]
    intervals = praat_intervals(written(tmp_path, ".TextGrid", findings_of(peaks, duration)), 1)
    assert [start for start, _, label in intervals if label] == [start for start, _ in spans]
    assert intervals[-1][1] == pytest.approx(duration, abs=0.001)


def test_pympi_reads_an_eaf_that_links_its_media(tmp_path):
    media = tmp_path / "raw files" / "café & bar.wav"
    (tmp_path / "out").mkdir()
    document = pympi.Eaf(written(tmp_path / "out", ".eaf", findings_of(media=(media,))))
    top = document.get_annotation_data_for_tier("peaks")
    assert [(start / 1000, end / 1000) for start, end, _ in top] == SPANS
    text = [row[:3] for row in document.get_annotation_data_for_tier("text")]
    assert text == [(51500, 61500, "@SUM(A1)"), (3661000, 3671000, AWKWARD)]
    (link,) = document.media_descriptors
    assert link["MEDIA_URL"] == "file:///" + media.resolve().as_posix().lstrip("/")
    assert link["RELATIVE_MEDIA_URL"] == "../raw files/café & bar.wav"
    assert link["MIME_TYPE"] == "audio/x-wav"


def test_audacity_labels_are_three_fields_a_line(tmp_path):
    with written(tmp_path, ".txt").open(encoding="utf-8", newline="") as file:
        rows = list(csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    assert [(float(start), float(end)) for start, end, _ in rows] == SPANS
    assert rows[0][2] == "Peak 2: faster than usual"
    assert rows[2][2] == 'Peak 1 (Zoë "Z" <Ng>): ' + AWKWARD.replace("\n", " ")


def test_markup_in_srt_shows_as_it_was_typed(tmp_path):
    path = written(tmp_path, ".srt")
    assert [(cue.start / 1000, cue.end / 1000) for cue in pysubs2.load(str(path))] == SPANS
    shown = ffmpeg_cues(path)[2][2]
    assert "{\\b1}" not in shown
    assert "{\\an8}" not in shown
    assert '"déjà vu", <b>twice</b> & left\\Nfor 東京 --> ' in shown.replace("\u2060", "")


def test_markup_in_webvtt_shows_as_it_was_typed(tmp_path):
    cues = ffmpeg_cues(written(tmp_path, ".vtt"))
    assert [cue[:2] for cue in cues] == SPANS
    assert '"déjà vu", <b>twice</b> & left\\Nfor 東京 --> ' in cues[2][2]


def test_captions_name_their_speakers_and_round_up_into_the_next_minute():
    cues = [Caption(59.9996, 61, "Hello.", "Ana")]
    assert srt(cues) == "1\n00:01:00,000 --> 00:01:01,000\nAna: Hello.\n\n"
    assert webvtt(cues) == "WEBVTT\n\n00:01:00.000 --> 00:01:01.000\n<v Ana>Hello.\n\n"


@given(text=TEXTS, speaker=TEXTS)
def test_no_text_adds_or_removes_a_cue(tmp_path_factory, text, speaker):
    forged = f"a{text}\n\n2\n00:00:07,000 --> 00:00:08,000\nb"
    for suffix, write in ((".srt", srt), (".vtt", webvtt)):
        path = tmp_path_factory.getbasetemp() / f"cues{suffix}"
        path.write_bytes(write([Caption(1, 2, forged, speaker), Caption(3, 4, "last")]).encode())
        assert [cue[:2] for cue in ffmpeg_cues(path)] == [(1, 2), (3, 4)]


@settings(max_examples=25)
@given(text=TEXTS)
def test_any_text_survives_in_annotations(tmp_path_factory, text):
    folder, text = tmp_path_factory.getbasetemp(), f"a{text}z"
    findings = findings_of([replace(PEAKS[1], text=text)], duration=60)
    assert praat_intervals(written(folder, ".TextGrid", findings), 3)[1][2] == printable(text)
    document = pympi.Eaf(written(folder, ".eaf", findings))
    assert document.get_annotation_data_for_tier("text")[0][2] == printable(text)
    assert json.loads(written(folder, ".json", findings).read_bytes())["peaks"][0]["text"] == text
    assert written(folder, ".txt", findings).read_bytes().count(b"\n") == 1


def test_printable_keeps_breaks_and_drops_controls():
    assert printable('a\r\n"b"\r\x1b[2Jc\x00\u202ed\te') == 'a\n"b"\n[2Jcd\te'


def test_without_peaks_every_file_is_still_valid(tmp_path):
    paths = {suffix: written(tmp_path, suffix, findings_of((), 12.5)) for suffix in TEXT_SUFFIXES}
    assert praat_intervals(paths[".TextGrid"], 1) == [(0, 12.5, "")]
    assert pympi.Eaf(paths[".eaf"]).get_annotation_data_for_tier("peaks") == []
    assert json.loads(paths[".json"].read_bytes())["peaks"] == []
    assert pd.read_csv(paths[".csv"]).shape == (0, 8)
    assert paths[".vtt"].read_bytes() == b"WEBVTT\n\n"


@pytest.mark.parametrize("suffix", [".textgrid", ".TEXTGRID"])
def test_an_extension_has_any_case(tmp_path, suffix):
    assert len(praat_intervals(written(tmp_path, suffix), 1)) == 6


def test_an_unknown_extension_is_refused_with_the_choices(tmp_path):
    with pytest.raises(InputError, match=r"peaks\.html.*\.TextGrid.*--report"):
        written(tmp_path, ".html")
    assert not list(tmp_path.iterdir())
