import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import peakfinder
from peakfinder.comments.audience import audience_peaks
from peakfinder.comments.audience.quotes import find_quotes
from peakfinder.core import Words
from peakfinder.errors import InputError

MOTTO = "Measure twice and cut once, my grandfather always said."
TWICE = "The river takes whatever it wants from this valley."
LINES = [
    "Welcome back, and thank you so much for sharing your story with us.",
    "When the water came over the wall, um, you know, we carried the flour upstairs and waited.",
    MOTTO + " And he was right.",
    "It made me angry.",
    TWICE,
    "Nobody from the council ever knocked on our door.",
    "This is how a village bakery survived the great flood.",
    TWICE,
    "Don't forget to like and subscribe, and let me know in the comments below.",
    *[MOTTO] * 9,
]


def spoken(lines, split=str.split):
    """A line a minute, from 1:00 on."""
    rows = [
        (60 * number + place / 4, word)
        for number, line in enumerate(lines, 1)
        for place, word in enumerate(split(line))
    ]
    start, text = zip(*rows, strict=True)
    return Words.of(start, np.add(start, 0.25), text)


def quoted_lines(text, words, titles=()):
    quotes = find_quotes([text], words, titles).get(text, [])
    return sorted([int(time // 60) - 1 for time in places] for places in quotes)


@pytest.mark.parametrize("punctuated", [True, False])
@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("“Nobody from the council ever knocked on our door” says it all", [[5]]),
        ("NOBODY FROM THE COUNCIL EVER KNOCKED 😡", [[5]]),
        ("i cried when she said nobdy from the counsil ever knokced on thier door", [[5]]),
        ("water came over the wall and they carried the flour upstairs", [[1]]),
        ('"It made me angry" me too', [[3]]),
        ("The river takes whatever it wants", [[4, 7]]),
        ('"we carried the flour upstairs" and "nobody ever knocked on our door"', [[1], [5]]),
        ("Thank you so much for sharing your story with us!", []),
        ("dont forget to like and subscribe", []),
        (MOTTO, []),
        ("measure twice and cut once my grandfather always said and so did mine", []),
        ("The council should fix that wall before the water comes back", []),
        ("", []),
    ],
)
def test_quotes_are_placed_and_other_comments_are_not(text, lines, punctuated):
    bare = [line.lower().translate(dict.fromkeys(b".,'")) for line in LINES]
    assert quoted_lines(text, spoken(LINES if punctuated else bare)) == lines


@pytest.mark.parametrize(
    ("lines", "quote", "stock"),
    [
        (
            [
                "Vielen Dank fürs Zuschauen und bis zum nächsten Mal.",
                "Wir schliefen wochenlang über der Backstube.",
            ],
            "„wir schliefen wochenlang uber der Bakstube“ unfassbar",
            "Vielen Dank und bis zum nächsten Mal",
        ),
        (
            ["Большое спасибо за внимание.", "Мы всю ночь таскали мешки с мукой на чердак."],
            "всю ночь таскали мешки с мукой, ужас",
            "большое спасибо за внимание",
        ),
        (
            ["आप सब का बहुत बहुत धन्यवाद।", "हमने पूरी रात आटे की बोरियाँ छत पर पहुँचाईं।"],
            "पूरी रात आटे की बोरियां छत पर पहुंचाईं 😢",
            "बहुत बहुत धन्यवाद",
        ),
        (
            ["시청해 주셔서 감사합니다.", "우리는 밤새도록 밀가루 포대를 다락방으로 옮겼습니다."],
            "밤새도록 밀가루 포대를 다락방으로 옮겼다니ㅠㅠ",
            "시청해 주셔서 감사합니다",
        ),
        (
            ["非常感谢大家的观看。", "那天晚上洪水漫过了围墙，我们把面粉搬到楼上。"],
            "听到洪水漫过围墙他们把面粉搬到楼上就哭了",
            "非常感谢大家的分享",
        ),
        (
            [
                "ご視聴ありがとうございました。",
                "あの夜、私たちは小麦粉を二階に運んで朝を待ちました。",
            ],
            "「小麦粉を二階に運んで朝を待った」で泣いた",
            "ありがとうございました！",
        ),
        (
            ["ขอบคุณมากครับที่รับชม", "คืนนั้นน้ำท่วมข้ามกำแพงเราขนแป้งขึ้นชั้นบนแล้วรอจนเช้า"],
            "ชอบตอนที่บอกว่าเราขนแป้งขึ้นชั้นบนแล้วรอจนเช้า",
            "ขอบคุณมากครับ",
        ),
    ],
    ids=["de", "ru", "hi", "ko", "zh", "ja", "th"],
)
def test_any_script(lines, quote, stock):
    words = spoken(lines, str.split if " " in lines[1] else list)
    assert (quoted_lines(quote, words), quoted_lines(stock, words)) == ([[1]], [])


def test_a_quote_survives_an_interruption():
    said, other = spoken(LINES[5:6]), spoken(["yes yes oh dear really how awful yes yes"])
    words = Words.of(
        np.append(said.start, other.start + 0.1),
        np.append(said.end, other.end + 0.1),
        [*said.text, *other.text],
        ["Ana"] * len(said) + ["Ben"] * len(other),
    )
    assert quoted_lines(LINES[5], words) == [[0]]


@given(st.lists(st.text(), max_size=5), st.lists(st.text(min_size=1), min_size=1, max_size=9))
def test_other_comments_and_words_change_nothing(others, noise):
    words = spoken([*LINES[:6], noise], lambda line: line if line is noise else line.split())
    assert find_quotes([*others, LINES[5], *others], words)[LINES[5]] == [[361.125]]
    assert LINES[5] not in find_quotes([LINES[5], *others], spoken([noise], list))


def test_quotes_of_a_long_transcript_are_found_among_many_comments():
    rng = np.random.default_rng(0)
    vocabulary = ["".join(each) for each in rng.choice(list("bdklmnprstaeiou"), (2000, 6))]
    shares = 1 / np.arange(1, 2001)
    said, chatter = rng.choice(vocabulary, (2, 30_000), p=shares / shares.sum())
    words = Words.of(np.arange(30_000), np.arange(30_000) + 0.9, said.tolist())
    quotes = {" ".join(said[first : first + 14]): first + 7 for first in range(0, 29_000, 9)}
    others = [" ".join(each) for each in chatter.reshape(-1, 15)]
    found = find_quotes([*quotes, *others], words)
    right = sum(found.get(text) == [[pytest.approx(time, abs=2)]] for text, time in quotes.items())
    assert right >= 0.99 * len(quotes)  # a few consist of the commonest words
    assert len(found) - right <= 0.01 * len(others)


def comments_file(folder, *texts, **video):
    comments = [{"text": text, "parent": "root"} for text in texts]
    (folder / "v.info.json").write_text(json.dumps({"id": "v", "comments": comments, **video}))
    return folder / "v.info.json"


def moments(path, **options):
    peaks = audience_peaks(path, transcript=spoken(LINES), affect="lexicon", **options)
    return [((peak.start + peak.end) / 2, peak.score, peak.reasons[0]) for peak in peaks]


def test_a_comment_that_names_a_time_and_quotes_counts_once(tmp_path):
    alone = moments(comments_file(tmp_path, LINES[5]))
    assert alone == [(361, 1.39, "1 comment quotes this moment")]  # 2 ln(1 + 1)
    assert moments(comments_file(tmp_path, f"5:55 {LINES[5]}")) == alone
    assert moments(comments_file(tmp_path, f"4:15 {LINES[5]}"), offset=100) == alone
    assert [score for _, score, _ in moments(comments_file(tmp_path, TWICE))] == [0.81, 0.81]
    assert [each[:2] for each in moments(comments_file(tmp_path, f"8:05 {TWICE}"))] == [(481, 1.39)]


def test_titles_chapter_lists_and_chat_are_no_quotes(tmp_path):
    title = "How a Village Bakery Survived the Great Flood"
    assert moments(comments_file(tmp_path, title))
    assert not moments(comments_file(tmp_path, title, title=f"{title} | Episode 4"))
    assert not moments(comments_file(tmp_path, f"0:00 Intro\n6:00 {LINES[5]}\n9:00 End"))
    (tmp_path / "chat.json").write_text(json.dumps([{"message": LINES[5], "time_in_seconds": 9}]))
    assert not moments(tmp_path / "chat.json")


def test_the_commands_take_quotes(run, sample, tmp_path):
    words = peakfinder.words(sample[1])[20:32]
    path = comments_file(tmp_path, *[" ".join(words.word) + "!" * count for count in range(40)])
    middle = words.start.median()
    done = run(
        "comments",
        "peaks",
        path,
        "--transcript",
        sample[1],
        "--affect",
        "lexicon",
        "--format",
        "json",
    )
    (peak,) = json.loads(done.stdout)["peaks"]
    assert peak["start"] < middle < peak["end"]
    assert peak["reasons"][0] == "40 comments quote this moment"
    (peak,) = [
        each
        for each in peakfinder.find(sample[1], comments=path)
        if "40 comments quote this moment" in " ".join(each.reasons)
    ]
    assert peak.start < middle < peak.end


def test_a_transcript_needs_times_and_is_not_overwritten(tmp_path):
    (text := tmp_path / "talk.txt").write_text(" ".join(LINES))
    with pytest.raises(InputError, match=r"talk\.txt: the text has no times"):
        audience_peaks(comments_file(tmp_path, "1:00"), transcript=text)
    with pytest.raises(InputError, match="is an input"):
        audience_peaks(comments_file(tmp_path, "1:00"), transcript=text, output=text)


def test_a_peak_holds_the_sentence_that_it_says_is_quoted(sample, tmp_path):
    analysis = peakfinder.analyse(sample[1])
    sentences = (analysis.words[analysis.words.sentence == number] for number in range(20))
    for words in (each for each in sentences if len(each) >= 8):
        path = comments_file(tmp_path, *[" ".join(words.text) + "!" * n for n in range(400)])
        peaks = peakfinder.find(analysis, k=6, comments=path)
        (peak,) = [each for each in peaks if "quote this" in " ".join(each.reasons)]
        assert peak.start < np.median(words.midpoint) < peak.end
