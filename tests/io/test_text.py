import pytest

from peakfinder.errors import InputError
from peakfinder.io import text
from peakfinder.io.notes import Notes

WESTERN = ["é", "café", "it’s", "José said “hello” – fine…", "Grüße aus Köln", "Søren, £5 €6"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("frame", ["{}", "word\t0.5\n" * 400 + "{}"], ids=["short", "long"])
def test_western_text_in_every_encoding(encoding, frame):
    for words in map(frame.format, WESTERN):
        assert text.decode(words.encode(encoding), "a.txt") == words


@pytest.mark.parametrize("words", ["😂😂😂 ♪♪", "Ã©", "Привет", "今天天气很好", "charset=cp1252 é"])
def test_valid_utf8_is_always_utf8(words):
    assert text.decode(words.encode(), "a.txt") == words


def cue(words):
    return f"1\n00:00:01,000 --> 00:00:04,000\n{words}\n"


@pytest.mark.parametrize(
    ("words", "encoding", "name"),
    [
        ("Wczoraj było świetnie, dziękuję za pomoc.", "cp1250", "1250"),
        ("Příliš dlouho jsme čekali, než přišel.", "cp1250", "1250"),
        ("Вчера мы очень долго ждали поезда.", "cp1251", "1251"),
        ("J’étais très fâchée, ça c’est sûr.", "mac_roman", "MacRoman"),
        ("我们昨天等了很久，真的太生气了。", "gbk", "GB18030"),
        ("Schöne Grüße, sagte sie.", "cp1252", "1252"),
    ],
)
def test_a_code_page_is_read_and_named(words, encoding, name):
    assert text.decode(cue(words).encode(encoding), "a.srt", notes=(notes := Notes())) == cue(words)
    assert name in "".join(notes)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("words", ["Go on.", "Où ça?", "Вчера мы ждали.", "我们等了很久。"])
def test_unicode_needs_no_mark_and_gets_no_note(words, encoding):
    assert text.decode(cue(words).encode(encoding), "a.srt", notes=(notes := Notes())) == cue(words)
    assert not list(notes)


@pytest.mark.parametrize("words", ["café", "Вчера мы ждали.", "我们等了很久。"])
def test_a_stray_byte_spoils_nothing_else(words):
    content = words.encode() + b" It\x92s late."
    assert text.decode(content, "a.txt", notes=(notes := Notes())) == words + " It’s late."
    assert "1 byte(s) are not UTF-8" in "".join(notes)


@pytest.mark.parametrize(
    ("words", "encoding"), [("Un café, José?", "cp1252"), ("Вчера мы долго ждали.", "cp1251")]
)
def test_the_whole_file_counts(words, encoding):
    whole = cue("It was late.") * 20_000 + cue(words)
    assert text.decode(whole.encode(encoding), "a.srt")[-60:] == whole[-60:]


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


@pytest.mark.parametrize(
    "words",
    ["On mange à midi.", "Lui è qui.", "Isso é bom. Vou à praia.", "“Yes…” à Paris", "Créé à Lyon"],
)
def test_an_accent_that_is_a_word_is_no_cyrillic(words):
    assert text.decode(cue(words).encode("cp1252"), "a.srt") == cue(words)


@pytest.mark.parametrize(
    ("words", "encoding"), [("Anna: я и ты", "cp1251"), ("アイスです", "cp932")]
)
def test_a_few_letters_of_another_script_are_read(words, encoding):
    assert text.decode(cue(words).encode(encoding), "a.srt") == cue(words)
