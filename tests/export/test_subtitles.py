import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from peakfinder.core import Span, Words
from peakfinder.export.subtitles import subtitles


def spoken(texts, speakers=None, step=0.3):
    start = np.arange(len(texts)) * step
    return Words.of(start, start + step, texts, speakers)


def test_a_name_stands_at_each_change_of_speaker():
    words = spoken(["Why?", "Fear.", "Shame.", "Oh."], ["Ana", "Ben", "Ben", "Ana"])
    cues = subtitles(words, Span(0, 9), 0, named=True)
    assert [cue.text for cue in cues] == ["Ana: Why?", "Ben: Fear.", "Shame.", "Ana: Oh."]


def test_chinese_gets_lines_of_half_as_many_characters_and_no_spaces():
    text = "那天晚上洪水漫过了围墙，我们把面粉搬到楼上，然后一直等到天亮才敢下来看一眼"
    words = spoken(text.replace("", " ").replace(" ，", "，").split(), step=0.1)
    (cue,) = subtitles(words, Span(0, 9), 0, named=False)
    assert cue.text.replace("\n", "") == text
    assert [len(line) for line in cue.text.split("\n")] == [18, 19]


@given(st.lists(st.from_regex(r"[a-z]{1,14}[,.]?", fullmatch=True), max_size=60), st.floats(0.1, 1))
def test_every_word_is_shown_once_on_two_short_lines(texts, step):
    span = Span(0.05, len(texts) * step + 0.05)
    cues = subtitles(spoken(texts, ["Ana"] * len(texts), step), span, 10, named=True)
    assert " ".join(cue.text for cue in cues).split() == ["Ana:"] * bool(texts) + texts
    edges = [10.05, *(time for cue in cues for time in cue[:2]), span.end + 10]
    assert (np.diff(edges) > -1e-9).all()
    for cue in cues:
        assert 0 < cue.end - cue.start <= 7.001
        assert cue.text.count("\n") <= 1 and max(map(len, cue.text.split("\n"))) <= 42
