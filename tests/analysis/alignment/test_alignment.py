"""Untimed text against a made-up recognition, whose true times are known."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from peakfinder import Contours, InputError, Words
from peakfinder.analysis.alignment import matching, timed_by
from peakfinder.io.notes import Notes
from peakfinder.transcripts.cues import SoundMark, Untimed

SYLLABLES = [c + v for c in "bdfghklmnprstvwz" for v in ("a", "e", "i", "o", "u", "an", "er")]


def speech(count, seed=0):
    """Sentences of nonsense words, a few of them common as in a language."""
    rng = np.random.default_rng(seed)
    own = np.random.default_rng(0)
    vocabulary = ["".join(own.choice(SYLLABLES, 1 + rank // 20 % 3)) for rank in range(2000)]
    draws = (rng.zipf(1.2, rng.integers(6, 16)) % 2000 for _ in range(count))
    return [" ".join(vocabulary[rank] for rank in ranks) + "." for ranks in draws]


def hear(sentences, speakers=None):
    """Each letter takes 60 ms, and half a second's pause comes before each sentence."""
    rows, time = [], 0.0
    for number, sentence in enumerate(sentences):
        time += 0.5
        for word in sentence.split():
            speaker = speakers[number] if speakers else ""
            rows.append((time, time := time + 0.06 * len(word.strip(".,")), word, speaker, number))
    return Words.of(*zip(*rows, strict=True), language="en")


def align(heard, lines, speakers=None):
    rows = [
        (w, speakers[n] if speakers else "", n)
        for n, line in enumerate(lines)
        for w in line.split()
    ]
    text, speaker, line = zip(*rows, strict=True)
    untimed = Untimed(np.array(text, object), np.array(speaker, object), np.array(line))
    frames = np.full(int(heard.end.max(initial=0) * 100) + 50, np.nan)
    contours = [Contours(frames, frames, frames, frames)]
    return timed_by(heard, untimed, contours, source="text.txt", audio="talk.wav", notes=Notes())


def starts(words):
    return words.start[np.diff(words.utterance, prepend=-1) != 0]


def test_the_same_words_get_the_same_times(caplog):
    heard = hear(speech(20))
    words = align(heard, [" ".join(speech(20)).upper()])
    assert words.start == pytest.approx(heard.start) and words.end == pytest.approx(heard.end)
    assert " ".join(words.text) == " ".join(speech(20)).upper()
    assert not caplog.text


def test_respelled_tidied_and_added_words():
    heard = hear([
        "Um so the wood cutters of the Netherlands made um you know block books.",
        "1455 was the year of the Guttenberg Bible.",
        "Cachstens type was used in England for years.",
    ])  # fmt: skip
    lines = [
        "The woodcutters of the Netherlands made block-books, famously.",
        "Fourteen fifty-five was the year of the Gutenberg Bible.",
        "And Caxton’s type was used in England for years.",
    ]
    words = align(heard, lines, ["Ana", "Ben", "Ana"])
    assert " ".join(words.text) == " ".join(lines)
    assert list(words.speaker) == ["Ana"] * 8 + ["Ben"] * 9 + ["Ana"] * 9
    assert starts(words) == pytest.approx([heard.start[2], *starts(heard)[1:]], abs=0.05)
    assert (words.start[1], words.end[1]) == pytest.approx((heard.start[3], heard.end[4]))
    assert words.end[7] == pytest.approx(heard.end[13])
    assert (words.end > words.start).all() and (words.start[1:] >= words.end[:-1]).all()


def test_headings_are_left_out_with_a_note_and_replies_are_kept(caplog):
    said = speech(10)
    lines = ["Interview 4, final copy", *said[:4], "Part two", *said[4:7], "Yes.", *said[7:], "END"]
    words = align(hear(said), lines)
    assert " ".join(words.text) == " ".join([*said[:7], "Yes.", *said[7:]])
    assert '7 word(s) that nobody says: "Interview 4, final copy", "Part two", "END"' in caplog.text


def test_an_omitted_passage_that_begins_as_the_text_goes_on(caplog):
    said = speech(30)
    said[10], said[20] = "and then we left the house.", "and then nothing happened at all."
    heard = hear(said)
    words = align(heard, [" ".join(said[:10] + said[20:])])
    assert starts(words) == pytest.approx(np.delete(starts(heard), range(10, 20)))
    assert "has no text for the speech from 0:" in caplog.text


def test_audio_that_is_an_excerpt_of_the_text(caplog):
    said = speech(60)
    assert " ".join(align(hear(said[20:30]), [" ".join(said)]).text) == " ".join(said[20:30])
    assert "nobody says" in caplog.text


def test_a_long_misheard_passage_is_estimated(caplog):
    said = speech(20)
    garbled = [
        *said[:8],
        *(each.translate(str.maketrans("aeioubdnr", "cjqxycjqx")) for each in said[8:13]),
        *said[13:],
    ]
    words = align(hear(garbled), said)
    assert starts(words) == pytest.approx(starts(hear(said)), abs=0.5)


@pytest.mark.parametrize("count", [1, 5, 200])
def test_text_of_other_audio_is_refused(count):
    with pytest.raises(InputError, match=r"text\.txt: this text does not belong to talk\.wav"):
        align(hear(speech(100)), speech(count, seed=1))


def test_text_for_silence_is_refused():
    with pytest.raises(InputError, match="none is heard"):
        align(Words.of([], [], []), speech(3))


def test_channels_name_the_speakers_where_the_text_does_not():
    said = speech(4)
    words = align(hear(said, ["left", "right"] * 2), said)
    assert list(words.speaker) == list(hear(said, ["left", "right"] * 2).speaker)


def test_a_script_without_spaces():
    heard = hear(["今天 天气 很 好", "我们 去 公元 散步 吧", "然后 回家 吃饭"])
    words = align(heard, ["今天天气很好。", "我们去公园散步吧。", "然后回家吃饭。"])
    assert words.start == pytest.approx(starts(heard))


def misheard(sentences, share, seed):
    rng = np.random.default_rng(seed)
    heard = hear(sentences)
    text = np.where(rng.random(len(heard)) < share, rng.permutation(heard.text), heard.text)
    return Words.of(heard.start, heard.end, text, None, heard.utterance)


@given(st.integers(0, 999), st.floats(0, 0.3), st.integers(0, 29), st.integers(0, 10))
def test_any_omission_under_any_errors(seed, share, first, count):
    said = speech(30, seed)
    heard, kept = misheard(said, share, seed), [n for n in range(30) if not 0 <= n - first < count]
    words = align(heard, [said[number] for number in kept])
    assert " ".join(words.text) == " ".join(said[number] for number in kept)
    assert np.mean(np.abs(starts(words) - starts(heard)[kept]) < 0.5) >= 0.9
    assert (words.end > words.start).all()


def test_work_grows_with_the_length_even_when_the_recording_repeats(monkeypatch):
    cells, align_piece = [], matching._align_piece

    def counted(written, rows, heard, columns):
        cells[-1] += (rows.stop - rows.start) * (columns.stop - columns.start)
        return align_piece(written, rows, heard, columns)

    monkeypatch.setattr(matching, "_align_piece", counted)
    for repeats in (2, 20):
        cells.append(0)
        said = speech(50) * repeats
        heard = misheard(said, 0.1, 0)
        assert np.mean(np.abs(starts(align(heard, said)) - starts(heard)) < 0.5) > 0.98
    assert cells[1] < 20 * cells[0]


def test_a_marked_sound_lies_in_the_pause_where_it_is_written():
    heard = hear(speech(6))
    second = int(np.argmax(heard.utterance == 1))
    marks = (SoundMark("laughter", second + 1, second + 1), SoundMark("music", 1, second + 1))
    text = np.array(["Zzyzx", *heard.text], object)  # a heading, which nobody says
    untimed = Untimed(text, np.full(len(text), ""), np.append(-1, heard.utterance), None, marks)
    frames = np.full(int(heard.end.max() * 100) + 50, np.nan)
    contours = [Contours(frames, frames, frames, frames)]
    music, laughter = timed_by(
        heard, untimed, contours, source="t", audio="a", notes=Notes()
    ).sounds
    assert music[:3] == (0.5, pytest.approx(heard.end[second - 1]), "music")
    assert (laughter.start + laughter.end) / 2 == pytest.approx(heard.start[second] - 0.25)
