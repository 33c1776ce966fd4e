import pympi
import pytest

from peakfinder.errors import InputError
from peakfinder.transcripts import read_transcript


def saved(tmp_path, top="Ana", origin=None):
    eaf = pympi.Eaf()
    eaf.add_linked_file("talk.wav", time_origin=origin)
    eaf.add_linguistic_type("child", "Symbolic_Association", timealignable=False)
    eaf.add_tier(top, part="Ana")
    eaf.add_tier("tx@Ana", "child", parent=top, part="Ana")
    eaf.add_annotation(top, 1000, 2000, "goede morgen")
    eaf.add_ref_annotation("tx@Ana", top, 1500, "good morning")
    eaf.to_file(str(tmp_path / "a.eaf"))
    return tmp_path / "a.eaf"


def test_times_count_from_the_start_of_the_media(tmp_path):
    words = read_transcript(saved(tmp_path, origin=2500))
    assert (words.text.tolist(), words.start.tolist()) == (["goede", "morgen"], [3.5, 4])


@pytest.mark.parametrize(("top", "tier"), [("Ana", "tx@Ana"), ("ref@Ana", None)])
def test_a_dependent_tier_takes_its_parents_times(tmp_path, top, tier):
    words = read_transcript(saved(tmp_path, top), tier=tier)
    assert (words.text.tolist(), words.start.tolist()) == (["good", "morning"], [1, 1.5])
    assert words.speakers == ["Ana"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('TIME_VALUE="1000"', 'TIME_VALUE="soon"', r"line \d+: expected a time in milliseconds"),
        ("TIME_SLOT_ID", "ID", "time slot 'ts.', which is missing"),
        ("</TIER>", "", r"line \d+: expected well-formed XML"),
    ],
)
def test_damage_is_named(tmp_path, read, old, new, message):
    with pytest.raises(InputError, match=message):
        read(saved(tmp_path).read_text("utf-8").replace(old, new), "b.eaf")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_nested_entities_are_refused(read, encoding):
    nested = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(9))
    text = (
        f'<!DOCTYPE a [<!ENTITY e0 "ha">{nested}]><ANNOTATION_DOCUMENT>&e9;</ANNOTATION_DOCUMENT>'
    )
    with pytest.raises(InputError, match="defines entities"):
        read(text.encode(encoding), "a.eaf")


@pytest.mark.parametrize("label", ["", "1", "story.001"])
def test_speech_may_hang_under_a_tier_without_words(tmp_path, read, label):
    text = saved(tmp_path, "segnum").read_text().replace("goede morgen", label)
    assert read(text, "b.eaf").text.tolist() == ["good", "morning"]
