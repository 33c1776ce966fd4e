from pathlib import Path

import pympi
import pytest

from peakfinder.errors import InputError
from peakfinder.io.notes import Notes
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


def eaf(*tiers, times=(1000, 2000), header="", extra=""):
    slots = "".join(
        f"<TIME_SLOT TIME_SLOT_ID='t{i}' " + (f"TIME_VALUE='{time}'/>" if time else "/>")
        for i, time in enumerate(times)
    )
    return (
        f"<ANNOTATION_DOCUMENT><HEADER>{header}</HEADER><TIME_ORDER>{slots}{extra}</TIME_ORDER>"
        f"{''.join(tiers)}<CV_ENTRY>no speech</CV_ENTRY></ANNOTATION_DOCUMENT>"
    )


def tier(name, *annotations, parent=None):
    depends = f" PARENT_REF='{parent}'" if parent else ""
    return f"<TIER TIER_ID='{name}'{depends}>{''.join(annotations)}</TIER>"


def annotation(kind, text, attributes):
    value = f"<ANNOTATION_VALUE>{text}</ANNOTATION_VALUE>"
    return f"<ANNOTATION><{kind}_ANNOTATION {attributes}>{value}</{kind}_ANNOTATION></ANNOTATION>"


def aligned(text, first=0, last=1, name="a"):
    slots = f"TIME_SLOT_REF1='t{first}' TIME_SLOT_REF2='t{last}'"
    return annotation("ALIGNABLE", text, f"ANNOTATION_ID='{name}' {slots}")


def under(parent, text, after=None):
    previous = f" PREVIOUS_ANNOTATION='{after}'" if after else ""
    return annotation("REF", text, f"ANNOTATION_ID='{text}' ANNOTATION_REF='{parent}'{previous}")


def test_comments_are_skipped_and_cdata_is_text(turns):
    comment = '<!-- <TIME_SLOT TIME_SLOT_ID="t0" TIME_VALUE="5"/> -->'
    text = eaf(tier("Ana", aligned("<![CDATA[R&D]]> g<!-- x -->o")), extra=comment)
    assert turns(text, "a.eaf") == [(1, "Ana", "R&D go")]


@pytest.mark.parametrize(
    ("given", "start", "noted"),
    [
        (["my talk.wav"], 4, False),
        (["My Talk.flac"], 4, False),
        (["b/clip.mp4"], 8, False),
        (["a/clip.mp4"], 1, False),
        (["other.wav"], 1, True),
        ([], 1, True),
    ],
)
def test_the_origin_is_that_of_the_recording_given(read, given, start, noted):
    linked = {"file:///a/clip.mp4": 0, "file:///C:/my%20talk.wav": 3000, "../b/clip.mp4": 7000}
    header = "".join(
        f"<MEDIA_DESCRIPTOR MEDIA_URL='{k}' TIME_ORIGIN='{v}'/>" for k, v in linked.items()
    )
    text = eaf(tier("Ana", aligned("go")), header=header)
    assert read(text, media=list(map(Path, given)), notes=(notes := Notes())).start[0] == start
    assert any("--offset" in each for each in notes) == noted


def test_a_word_tier_times_the_utterances_that_it_spells(read):
    utterances = tier("Ana", aligned("One, two three.", 0, 3), aligned("Four five.", 4, 5))
    words = tier("w", aligned("one"), aligned("two", 1, 2), aligned("three", 2, 3), parent="Ana")
    found = read(eaf(utterances, words, times=(1000, None, 1400, 3000, 4000, 5000)))
    assert (" ".join(found.text), found.speakers) == ("One, two three. Four five.", ["Ana"])
    assert found.start.tolist() == [1, 1.2, 1.4, 4, 4.5]


def test_words_follow_their_chain_and_a_title_is_no_speech(turns):
    text = eaf(
        tier("interlinear-text-title-en", aligned("The long story", name="title")),
        tier("phrase-segnum", aligned("1"), parent="interlinear-text-title-en"),
        tier(
            "words",
            under("a", "z", "y"),
            under("a", "x"),
            under("a", "y", "x"),
            parent="phrase-segnum",
        ),
    )
    assert turns(text) == [(1, "", "x y z")]
