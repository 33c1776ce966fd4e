"""Every format through `read_transcript`: real files, one talk in each layout, and noise."""

import csv
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from peakfinder.core import Words
from peakfinder.errors import InputError
from peakfinder.transcripts import read_transcript
from tests.transcripts.writers import WRITERS, conversation

TEXT = (
    'So here\'s the thing: José said "never again" and left. '
    "Really? I’m told it cost 1,200 euros, or 7:35 hours. "
    "The type (afterwards used by Schussler) is fine in R&D. "
    "Well, we start at the end of the word list."
)
SAID = TEXT.split()
TALK = conversation(SAID)
NAMELESS = ("youtube", "whisper.", "whisper-", "kaldi", "gentle", "audacity")
REFUSED = {
    "meeteval_two_recordings.ctm": "several recordings",
    "meeteval_two_recordings.stm": "several recordings",
    "praatio_bobby_phones_elan.TextGrid": "no tier holds words",
    "praatio_empty.TextGrid": "no words",
}


def bare(word):
    return re.sub(r"^\W+|\W+$", "", word)


def test_the_shared_files_give_their_expected_values(shared):
    with (shared / "formats" / "EXPECTED.tsv").open(encoding="utf-8") as file:
        expected = list(csv.DictReader(file, delimiter="\t"))
    assert len(expected) == 35
    for row in expected:
        words = read_transcript(shared / "formats" / row["file"])
        last = words.text[np.isclose(words.end, words.end.max())]
        assert len(words) == int(row["n_words"]), row["file"]
        assert bare(words.text[0]) == row["first_word"], row["file"]
        assert row["last_word"] in map(bare, last), row["file"]
        assert set(words.speakers) == set(row["speakers"].split("|")) - {""}, row["file"]
        assert words.start[0] == pytest.approx(float(row["first_start"]), abs=1e-3), row["file"]
        if row["last_end"] != "NA":
            assert words.end.max() == pytest.approx(float(row["last_end"]), abs=1e-3), row["file"]


def test_every_shared_file_is_read_or_refused_with_the_cause(shared):
    for path in (shared / "formats").glob("*/*"):
        if path.name in REFUSED:
            with pytest.raises(InputError, match=REFUSED[path.name]):
                read_transcript(path)
        else:
            assert (read_transcript(path).end > -1).all()


def test_every_word_of_a_reading_is_kept(shared):
    path = shared / "data" / "speech" / "reading.srt"
    lines = [block.split("\n", 2)[2] for block in path.read_text("utf-8").strip().split("\n\n")]
    words = read_transcript(path)
    assert words.text.tolist() == [word for word in " ".join(lines).split() if bare(word)]
    assert words.speakers == []


@pytest.mark.parametrize("name", WRITERS)
def test_one_conversation_reads_the_same_in_every_format(read, name):
    # These formats give parentheses and colons a meaning of their own.
    marked = name.endswith((".cha", ".ctm", ".stm"))
    said = [re.sub("[():]", "", word) for word in SAID] if marked else SAID
    content = WRITERS[name](conversation(said))
    forms = [(content, name), (content, "misnamed.txt")]
    if isinstance(content, str):
        lines = content.replace("\r\n", "\n").split("\n")
        forms += [
            ("\r\n".join(lines).encode("utf-16"), name),
            ("\r".join(lines).encode("cp1252"), name),
        ]
    for form in forms:
        words = read(*form)
        assert words.text.tolist() == said
        speakers = [""] * 40 if name.startswith(NAMELESS) else (["Ana"] * 10 + ["Ben"] * 10) * 2
        assert words.speaker.tolist() == speakers
        if name != "untimed.txt":
            np.testing.assert_allclose(words.start, 2 + 0.4 * np.arange(40), atol=0.011)
            np.testing.assert_allclose(words.end, 2.4 + 0.4 * np.arange(40), atol=0.011)


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("%PDF-1.7\n", "a.txt", "a PDF"),
        ("{\\rtf1\\ansi hello}", "a.doc", "RTF"),
        ("[Script Info]\nTitle: a", "a.ass", "ASS"),
        ('<?xml version="1.0"?><tt><p>hi</p></tt>', "a.xml", "not XML or HTML"),
        ("SPEAKER a 1 0.5 2.0 <NA> <NA> s1 <NA> <NA>", "a.rttm", "RTTM"),
        (bytes(range(256)), "a.srt", "not text"),
        (" \n\n", "a.srt", "no words"),
        ("just some prose", "a.srt", "line 1: expected a line of times"),
        ("just some prose", "a.json", "line 1: the JSON is broken"),
        ("just some prose", "a.TextGrid", "line 1: expected a TextGrid"),
        ("just some prose", "a.eaf", "line 1: expected well-formed XML"),
        ("just some prose", "a.cha", "line 1: expected a line that starts with @"),
        ("just some prose", "a.ctm", "line 1: expected recording, channel, start"),
        ("just some prose", "a.stm", "line 1: expected recording, channel, speaker"),
        ("just some prose", "a.csv", "line 1: expected a table"),
    ],
)
def test_what_is_no_transcript_is_refused(read, content, name, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read(content, name)


def test_threads_read_side_by_side(tmp_path):
    (path := tmp_path / "a.TextGrid").write_text(WRITERS["mfa.TextGrid"](TALK), "utf-8")
    with ThreadPoolExecutor(4) as pool:
        assert all(each.text.tolist() == SAID for each in pool.map(read_transcript, [path] * 8))


def test_captions_and_json_import_nothing_heavy(tmp_path):
    for name in ("zoom.vtt", "whisper.json"):
        (tmp_path / name).write_text(WRITERS[name](TALK), "utf-8")
    script = (
        "import sys; from peakfinder.transcripts import read_transcript as read;"
        "read('zoom.vtt'); read('whisper.json'); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert not {"pandas", "scipy", "parselmouth", "xml", "peakfinder.io.tables"} & set(
        loaded.split()
    )


SCRAPS = [
    *"\n\n\t ,;:.-\"'<>[](){}*@%&#\\\x15\x01\x020159",
    *("", "null", "true", "[]", "{}", "1e999", "NaN", "-->", "9" * 30, "<v A>", "<u>", "\\ud800"),
]
EDITS = st.lists(
    st.tuples(st.floats(0, 1), st.sampled_from([0, 1, 2, 5, 30, 10**6]), st.sampled_from(SCRAPS)),
    min_size=1,
    max_size=4,
)


@pytest.mark.parametrize("name", WRITERS)
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(edits=EDITS)
def test_a_damaged_file_gives_words_or_our_error(read, name, edits):
    content = WRITERS[name](TALK[:2])
    content = content if isinstance(content, bytes) else content.encode()
    for place, length, scrap in edits:
        at = int(place * len(content))
        content = content[:at] + scrap.encode() + content[at + length :]
    with suppress(InputError):
        check_sound(read(content, name))


def check_sound(words):
    assert len(words) and all(any(map(str.isalnum, word)) for word in words.text)
    " ".join([*words.text, *words.speaker]).encode()
    if isinstance(words, Words):
        assert np.isfinite(words.start).all() and (words.start <= words.end).all()
