"""What the page and the figure show, against the recording and against closed forms."""

import base64
import io
import re
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import av
import matplotlib
import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy.signal import correlate

from peakfinder import InputError, Words, find
from peakfinder.core import Contours
from peakfinder.export.overview import best_scores, overview
from peakfinder.export.plot import write_plot
from peakfinder.features.speaker_steps import speaker_steps
from peakfinder.report import media, write_report
from peakfinder.report.drawing import Scale, clock_ticks, line
from tests.findings import PEAKS, findings_of
from tests.report.conftest import SAMPLE

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")


def unpacked(uri):
    return io.BytesIO(base64.b64decode(uri.partition(",")[2]))


def test_a_cards_sound_is_its_peak_with_a_lead_in(sample):
    findings, path = sample
    whole, rate = soundfile.read(SAMPLE / "interview.ogg")
    uris = re.findall(r'src="(data:audio/mpeg[^"]+)"', path.read_text(encoding="utf-8"))
    for peak, uri in zip(findings, uris, strict=True):
        heard, heard_rate = soundfile.read(unpacked(uri))
        assert len(heard) / heard_rate == pytest.approx(2 + peak.end - peak.start + 1, abs=0.03)
        times = peak.start - 2 + np.arange(len(heard)) / heard_rate
        source = np.interp(times * rate, np.arange(len(whole)), whole)
        match = correlate(heard, source) / np.linalg.norm(heard) / np.linalg.norm(source)
        assert match.max() > 0.95
        assert abs(match.argmax() + 1 - len(source)) / heard_rate < 0.03  # MP3's own delay


def test_what_viewers_said_is_among_the_reasons(tmp_path):
    comments, path = tmp_path / "comments.csv", tmp_path / "report.html"
    comments.write_text("video,text\n" + "".join(f"a,0:58 had me crying {n}\n" for n in range(5)))
    find(SAMPLE / "interview.srt", comments=comments, report=path)
    assert re.search(r"<li>5 comments[^<]*had me crying", path.read_text(encoding="utf-8"))


def test_many_peaks_get_leaner_sound():
    for seconds, expected in ((3 * 13, 48_000), (50 * 13, 24_000), (500 * 13, 16_000)):
        uri = media.sound(np.zeros(media.RATE_HZ, np.float32), media.bit_rate_for(seconds))
        with av.open(unpacked(uri)) as container:
            assert container.streams.audio[0].codec_context.bit_rate == expected


def test_the_spectrogram_puts_a_tone_at_its_time_and_frequency():
    time = np.arange(2 * media.RATE_HZ) / media.RATE_HZ
    tone = np.sin(2 * np.pi * 1000 * time) * (time > 1.5)
    picture = np.asarray(Image.open(unpacked(media.spectrogram(tone, 200))).convert("L"))
    assert 4000 * (1 - picture[:, 175].argmax() / len(picture)) == pytest.approx(1000, abs=50)
    assert picture[:, :140].max() < 30 < 150 < picture[:, 155:195].max(axis=0).min()


def test_the_lanes_follow_the_speakers_and_their_pitch(sample):
    findings, _ = sample
    summary = overview(findings, speaker_steps(findings.episode), 108)  # about a column a second
    host, guest = summary.lanes
    assert (host.name, guest.name) == ("Host", "Guest")
    assert np.nanmedian(host.pitch_hz[:10]) == pytest.approx(108, rel=0.1)  # as Praat measures it
    assert np.nanmedian(guest.pitch_hz[26:32]) == pytest.approx(305, rel=0.15)
    assert guest.turns[1] == pytest.approx([25.6, 32.4], abs=1)  # as the captions have it


def test_intensity_averages_energy_and_adds_tracks():
    level = np.tile([60.0, 70.0], 1000)
    track = Contours(np.full(2000, np.nan), np.zeros(2000), level, np.zeros(2000, bool))
    summary = overview(findings_of((), 20, contours=(track, track)), [], 4)
    assert summary.intensity_db == pytest.approx([10 * np.log10(1e6 + 1e7)] * 4)


def test_the_least_talkative_speakers_share_a_lane():
    starts = np.arange(12) * 20.0
    words = Words.of(starts, starts + np.arange(1, 13), ["word"] * 12, list("ABCDEFGHIJKL"))
    lanes = overview(findings_of((), 240, words=words), [], 240).lanes
    assert [lane.name for lane in lanes] == [*"FGHIJKL", "5 others"]
    assert lanes[-1].turns[:, 0].tolist() == [0, 20, 40, 60, 80]


def test_a_listeners_brief_words_do_not_hide_who_has_the_floor():
    # A holds the first half hour and B the second; the other says a word every ten seconds.
    starts = np.arange(0, 3600, 0.5)
    speakers = np.where((starts < 1800) ^ (starts % 10 == 0), "A", "B")
    words = Words.of(starts, starts + 0.4, ["word"] * len(starts), speakers)
    lanes = overview(findings_of((), 3600, words=words), [], 100).lanes
    assert {lane.name: lane.turns.tolist() for lane in lanes} == {"A": [[0, 50]], "B": [[50, 100]]}


@given(duration=st.floats(0.01, 20_000), columns=st.integers(1, 900), place=st.floats(0, 1))
def test_no_peak_is_averaged_away(duration, columns, place):
    findings = findings_of((), duration)
    findings.scores[round(place * (len(findings.scores) - 1))] = 5
    assert best_scores(findings, columns).max() == 5


def test_a_line_breaks_where_nothing_was_measured():
    y = Scale(0, 10)([0, 10, np.nan, 5])
    assert line(np.arange(4.0), y) == "M0 100 1 0h0M3 50h0"


def test_clock_ticks_are_round_times():
    assert clock_ticks(3590, 3690, most=4) == [(10, "1:00:00"), (40, "1:00:30"), (70, "1:01:00")]


def test_a_page_holds_no_path_and_is_the_same_from_every_thread(sample, recording, tmp_path):
    findings, first = sample
    paths = [tmp_path / f"{number}.html" for number in range(2)]
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda path: write_report(findings, path, recording), paths))
    assert {path.read_bytes() for path in paths} == {first.read_bytes()}
    assert str(SAMPLE) not in first.read_text(encoding="utf-8")


def test_figures_come_in_three_formats_and_leave_matplotlib_as_it_was(sample, tmp_path):
    before = dict(matplotlib.rcParams.copy().items())
    paths = [tmp_path / f"figure.{suffix}" for suffix in ("png", "PDF", "svg")]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda path: write_plot(sample[0], path), paths))
    assert Image.open(paths[0]).width == 7 * 300
    assert paths[1].read_bytes().startswith(b"%PDF")
    assert b"/Type3" not in paths[1].read_bytes()
    labels = set(ElementTree.parse(paths[2]).getroot().itertext())
    assert {"Score", "Pitch (Hz)", "Intensity (dB)", "Host", "Guest", "Time (s)", "3"} <= labels
    assert dict(matplotlib.rcParams.copy().items()) == before


@pytest.mark.parametrize("name", [r"$\oops$ <b>&", "東京"])
def test_a_name_in_a_figure_is_only_a_name(tmp_path, name):
    words = Words.of([1], [2], ["word"], [name])
    write_plot(findings_of(PEAKS[:1], words=words), tmp_path / "figure.svg")
    labels = set(ElementTree.parse(tmp_path / "figure.svg").getroot().itertext())
    assert {name, "Time (min)"} <= labels
    assert "Pitch (Hz)" not in labels


def test_a_figure_without_speech_or_with_a_wrong_name(tmp_path):
    silent = findings_of((), 5)
    silent.scores[:] = np.nan
    write_plot(silent, tmp_path / "figure.svg")
    with pytest.raises(InputError, match=r"figure\.bmp.*\.png, \.pdf, \.svg"):
        write_plot(silent, tmp_path / "figure.bmp")
    assert [path.name for path in tmp_path.iterdir()] == ["figure.svg"]
