import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from peakfinder.comments.audience import audience_evidence, audience_peaks
from peakfinder.comments.audience.named_times import named_times
from peakfinder.core import WindowGrid
from peakfinder.errors import InputError
from peakfinder.io.times import clock


@pytest.mark.parametrize(
    ("text", "times"),
    [
        ("2:31 had me crying", [151]),
        ("@1:02:03!!", [3723]),
        ("(0:45), and 75:10.", [45, 4510]),
        ("笑った１：２３ここ", [83]),
        ("from 1:20-1:35", [80]),
        ("at 2m30s", [150]),
        ("2:31 am I the only one", [151]),
        ("1:10 amazing, 1:10 again", [70]),
        ("watching at 3:15 am, or 10:30pm", []),
        ("John 3:16", []),
        ("16:9 or 1:100 or 12:75", []),
        ("https://example.org/a/1:23", []),
        ("0:00 replay button", []),
        ("0:00 Intro 1:30 Middle 4:00 End", []),
        ("1:00 One\n2:30 Two\n4:00 Three", []),
        ("4:00, 1:00 and 2:30 were the best", [240, 60, 150]),
    ],
)
def test_named_times(text, times):
    assert named_times(text)[0] == times


@given(st.integers(1, 36_000), st.text("abc !?", max_size=8))
def test_any_time_as_a_player_shows_it_is_found(second, before):
    assert named_times(f"{before} {clock(second)} wow")[0] == [second]


def info(path, texts, duration=600, **more):
    comments = [{"text": text, "parent": "root", "like_count": 0} for text in texts]
    path.write_text(json.dumps({"id": "v", "duration": duration, "comments": comments, **more}))
    return path


@pytest.fixture
def video(tmp_path):
    texts = [f"2:{second} this is hilarious, I love it" for second in (28, 30, 30, 30, 32)]
    texts += ["7:00 that is so sad and horrible"] * 3 + ["0:02 first"]
    texts += ["0:00 Intro\n5:00 Middle\n9:00 End", "12:00 past the end", "great video"] * 9
    return info(tmp_path / "v.info.json", texts)


def middles(findings):
    return [(peak.start + peak.end) / 2 for peak in findings]


def test_peaks_are_centred_on_the_named_moments_with_their_affect(video):
    found = audience_peaks(video, k=5, affect="lexicon")
    assert middles(found) == [150, 420, 5]
    assert found[0].valence > 0.3 > -0.3 > found[1].valence
    assert found[0].reasons[0] == "5 comments name this moment"
    assert found[1].comments == ("7:00 that is so sad and horrible",)


def test_the_command_gives_the_json_of_find_without_torch(video):
    code = "import sys; sys.modules['torch'] = None; from peakfinder.cli import main; main()"
    words = [sys.executable, "-c", code, "comments", "peaks", video, "--format", "json"]
    peaks = json.loads(subprocess.run(words, capture_output=True, check=True).stdout)["peaks"]
    assert list(peaks[0])[:7] == ["rank", "start", "end", "score", "speaker", "text", "reasons"]
    assert (peaks[0]["start"], peaks[0]["end"]) == (145, 155)
    assert peaks[0]["valence"] > 0.3


def test_the_replay_curve_is_not_read(tmp_path):
    curve = [{"start_time": 300, "end_time": 306, "value": 1}]
    assert middles(audience_peaks(info(tmp_path / "v.json", ["1:00"], heatmap=curve))) == [60]


def test_likes_count_but_one_comment_does_not_outvote_a_crowd(tmp_path):
    path = tmp_path / "c.csv"
    path.write_text("video,text,likes\nv,1:00,0\nv,2:00,500\n" + "v,3:00,0\n" * 12)
    assert middles(audience_peaks(path)) == [180, 120, 60]


def chat(path, times):
    messages = [{"time_in_seconds": time, "message": "wow"} for time in times]
    path.write_text(json.dumps(messages))
    return path


def test_a_burst_of_chat_counts_against_the_rate_around_it(tmp_path):
    random = np.random.default_rng(0)
    quiet, busy = random.uniform(0, 1000, 200), random.uniform(1000, 2000, 5000)
    times = [*quiet, *busy, *random.normal(505, 2, 30), *[-20.0] * 99, *[8.0] * 99]
    peak = audience_peaks(chat(tmp_path / "chat.json", times), affect="lexicon")[0]
    assert peak.start + 5 == pytest.approx(500, abs=1)
    assert "live chat" in peak.reasons[0]


def test_comments_and_chat_add_up(tmp_path):
    comments = info(tmp_path / "v.json", ["1:00", "1:00", "5:00"])
    found = audience_peaks([comments, chat(tmp_path / "c.json", [305] * 6)], affect="lexicon")
    assert middles(found) == [300, 60]


@pytest.mark.parametrize("texts", [["nice", ""], []])
def test_no_named_time_gives_no_peaks_and_says_so(tmp_path, texts):
    path = info(tmp_path / "v.json", texts)
    assert not audience_evidence(path, WindowGrid(600)).scores.any()
    found = audience_peaks(path)
    assert not found.peaks
    assert "No comment names a time" in found.notes[0]


def test_a_video_shorter_than_a_window(tmp_path):
    (peak,) = audience_peaks(info(tmp_path / "v.json", ["0:03", "0:06"], duration=7))
    assert (peak.start, peak.end) == (0, 7)


def test_several_videos_need_a_choice(tmp_path):
    path = tmp_path / "c.csv"
    path.write_text("video,text\na,1:00\nb,2:00\n")
    with pytest.raises(InputError, match=r"c\.csv.*2 videos.*--video"):
        audience_peaks(path)
    assert middles(audience_peaks(path, video="b")) == [120]
    assert not audience_peaks(path, video="b", duration=100)


@pytest.mark.parametrize(("window", "hop"), [(10, 1), (5, 0.3), (60, 30)])
def test_evidence_is_highest_at_the_named_moment_and_always_has_a_reason(video, window, hop):
    grid = WindowGrid(400.4, window, hop)
    evidence = audience_evidence(video, grid)
    best = evidence.scores.argmax()
    assert grid.start[best] < 150 < grid.end[best]
    assert "hilarious" in evidence.reason(best)
    assert not evidence.scores[grid.start > 150].any()
    assert all("name" in evidence.reason(row) for row in np.flatnonzero(evidence.scores))


def test_a_long_window_takes_in_a_moment_at_its_edge(tmp_path):
    evidence = audience_evidence(info(tmp_path / "v.json", ["1:05"]), WindowGrid(600, 60, 60))
    assert evidence.scores.argmax() == 1


def test_peaks_lie_high_on_the_replay_curve(unpacked):
    from benchmarks.audience import percentiles

    found = []
    for path in unpacked("audience").rglob("*.json"):
        if (content := json.loads(path.read_text("utf-8")))["comments"]:
            found += percentiles(content["heatmap"], middles(audience_peaks(path)))
    assert np.nanmean(found) > 0.65  # chance is 0.5


def test_the_lexicon_takes_the_language_from_all_the_comments(tmp_path, caplog):
    english = ["this is the best talk that I have seen in years"] * 3
    found = audience_peaks(
        info(tmp_path / "v.json", ["1:30 lmaooo bruhhh sad", *english]), affect="lexicon"
    )
    assert found[0].valence < -0.3
    czech = ["1:30 tohle je nejlepší film, jaký jsem kdy viděl, děkuji mnohokrát"]
    assert audience_peaks(info(tmp_path / "v.json", czech), affect="lexicon")[0].valence is None
    assert "no language that has a word lexicon" in caplog.text and "transcript" not in caplog.text


def test_comments_on_a_video_of_another_length_are_pointed_out(video, caplog):
    audience_evidence(video, WindowGrid(601))
    assert not caplog.text
    audience_evidence(video, WindowGrid(400))
    assert "a video of 10:00, and the audio lasts 6:40" in caplog.text


def test_a_long_window_is_centred_on_the_last_moment_too(tmp_path):
    (tmp_path / "c.csv").write_text("video,text\nv,2:30\n")
    assert middles(audience_peaks(tmp_path / "c.csv", window=60)) == [150]


def test_chat_with_times_of_day_says_where_it_starts_and_takes_an_offset(tmp_path, run):
    stamps = ["13:30:00", *["13:32:05"] * 8]
    path = tmp_path / "meeting_saved_chat.txt"
    path.write_text("".join(f"{each} From Ana to Everyone:\n\twow\n" for each in stamps))
    found = audience_peaks(path, affect="lexicon")
    assert middles(found) == [120] and "time of day" in found.notes[0]
    assert str(tmp_path) not in found.notes[0]
    words = "comments", "peaks", path, "--affect", "lexicon", "--format", "json", "--offset", 30
    printed = json.loads(run(*words).stdout)
    assert printed["peaks"][0]["start"] == 145 and "time of day" not in str(printed["notes"])
    assert audience_evidence(path, WindowGrid(300), offset=30).scores.argmax() == 145


def test_an_offset_fits_comments_to_a_section_of_their_video(video):
    assert middles(audience_peaks(video, offset=-400, affect="lexicon")) == [20]


def test_likes_that_cannot_be_read_add_no_weight_and_are_noted(tmp_path):
    (tmp_path / "c.csv").write_text("text,likes\n1:00,12 zorks\n2:00,12 mil\n")
    found = audience_peaks(tmp_path / "c.csv")
    assert [peak.reasons[0][27:] for peak in found] == [" (12,000 likes)", ""]
    assert "1 count(s) of likes" in found.notes[0]
