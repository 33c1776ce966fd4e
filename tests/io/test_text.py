import pytest

from peakfinder.errors import InputError
from peakfinder.io import text

WESTERN = ["é", "café", "it’s", "José said “hello” – fine…", "Grüße aus Köln", "Søren, £5 €6"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("frame", ["{}", "word\t0.5\n" * 400 + "{}"], ids=["short", "long"])
def test_western_text_in_every_encoding(encoding, frame):
    for words in map(frame.format, WESTERN):
        assert text.decode(words.encode(encoding), "a.txt") == words


@pytest.mark.parametrize("words", ["😂😂😂 ♪♪", "Ã©", "Привет", "今天天气很好", "charset=cp1252 é"])
def test_valid_utf8_is_always_utf8(words):
    assert text.decode(words.encode(), "a.txt") == words


def test_line_ends_and_accents_have_one_form():
    assert text.decode("a\r\nb\rc\ne\u0301".encode(), "a.txt") == "a\nb\nc\né"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (bytes(range(256)), "not text"),
        (b'{"a":\n [1,]}', "line 2: the JSON is broken"),
        (b"[" * 200_000, "nested"),
        (b"1" * 5000, "digits"),
    ],
    ids=["empty", "binary", "broken", "deep", "long number"],
)
def test_bad_json_is_refused(tmp_path, content, message):
    (tmp_path / "a.json").write_bytes(content)
    with pytest.raises(InputError, match=message):
        text.read_json(tmp_path / "a.json")


def test_a_file_past_the_limit_is_refused_unread(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "MAX_TEXT_BYTES", 4)
    (tmp_path / "a.txt").write_bytes(b"hello")
    with pytest.raises(InputError, match="limit"):
        text.read_text(tmp_path / "a.txt")
