from dataclasses import replace

import numpy as np
import pytest

from peakfinder.core import Sound, Words
from peakfinder.core.sentences import sentence_ends
from peakfinder.core.words import joined


@pytest.mark.parametrize(
    "text",
    [
        "Dr. Smith met Mr. Jones and Mrs. Lee today.|",
        "So did I.| John left.| So do I.|",
        "John F. Kennedy met I. M. Pei and Isidor I. Rabi in St. Louis.|",
        "The U.S. Army left the U.S.| Then came plan B.| It failed at 5 p.m. on Monday.|",
        'She said "Go."| "Why?" he asked.| (Nobody knew.)| Fine!|',
        "No.| It was No. 10.| Really?|",
        "I... I think... well...| Never mind.|",
        "Am 3. Oktober kam z.B. Prof. Weber.| Er war 80.| „Gut.“| Ja",
        "M. Dupont et Mme. Roux.| ¿Y la Sra. Ruiz?| Il dott. Rossi, np. dziś.|",
        "all lower case.| it still ends.|",
        "你 好。| 「真 的？」| नमस्ते।| لماذا؟|",
        "It costs 3.50 at example.com today",
        "",
    ],
)
def test_sentence_ends(text):
    ends = sentence_ends(text.replace("|", "").split())
    assert ends.tolist() == [word.endswith("|") for word in text.split()]


def timed(text, starts, speakers=None):
    return Words.of(starts, np.add(starts, 0.3), text.split(), speakers and list(speakers))


def test_a_sentence_is_one_speakers_also_after_speakers_change():
    words = timed("We mm. left. Good.", [0, 0.3, 0.6, 1])
    assert words.sentence.tolist() == [0, 0, 1, 2]
    named = replace(words, speaker=np.array(list("ABAB"), object))
    assert named.sentence.tolist() == [0, 1, 0, 2]


def test_a_pause_ends_a_sentence_where_there_is_no_punctuation():
    assert timed("we shall never surrender", [0, 0.4, 2.5, 3]).sentence.tolist() == [0, 0, 1, 1]
    assert timed("We shall never surrender.", [0, 0.4, 2.5, 3]).sentence.tolist() == [0, 0, 0, 0]
    assert timed("Yeah We left.", [0, 20, 20.4]).sentence.tolist() == [0, 1, 1]
    assert timed("", []).sentence.tolist() == []


def test_selecting_words_keeps_the_sounds():
    words = replace(timed("a b", [0, 1]), sounds=(Sound(2, 3, "laughter"),))
    assert words[:1].sounds == words.sounds


@pytest.mark.parametrize(
    ("texts", "text"),
    [
        ("我 很 生气。 你 呢？", "我很生气。你呢？"),
        ("彼 は 「はい」 と 3 回", "彼は「はい」と3回"),
        ("ฉัน รัก คุณ", "ฉันรักคุณ"),
        ("안녕 하세요 café au lait", "안녕 하세요 café au lait"),
    ],
)
def test_running_text(texts, text):
    assert joined(texts.split()) == text
