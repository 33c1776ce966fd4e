from pathlib import Path

import pytest

from peakfinder.errors import InputError
from peakfinder.transcripts.turns import read_turns
from tests.transcripts.formats.test_elan import aligned, eaf, tier
from tests.transcripts.writers import WRITERS, conversation

EXPECTED = [(0.5, 3, "Ana"), (2, 4, "Speaker 2")]
TIMES = (500, 3000, 2000, 4000)


@pytest.fixture
def read_file(tmp_path):
    def save_and_read(content, **options):
        path = tmp_path / "turns"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        turns = read_turns(path, **options)
        return list(zip(turns.start, turns.end, turns.speaker, strict=True))

    return save_and_read


def rttm(recording="talk", name="Speaker_2"):
    return (
        f";; a comment\nSPKR-INFO {recording} 1 <NA> <NA> <NA> unknown Ana <NA> <NA>\n"
        f"SPEAKER {recording} 1 2.000 2.000 <NA> <NA> {name} <NA> <NA>\n"
        f"SPEAKER {recording} 1 0.5 2.5 <NA> <NA> Ana <NA>\n"
    )


def textgrid(tiers):
    lines = ['File type = "ooTextFile"', '"TextGrid"', f"0 4 <exists> {len(tiers)}"]
    for name, intervals in tiers.items():
        lines.append(f'"IntervalTier" "{name}" 0 4 {len(intervals)}')
        lines += [f'{start} {end} "{text}"' for start, end, text in intervals]
    return "\n".join(lines)


@pytest.mark.parametrize(
    "content",
    [
        rttm(),
        "\x1b[32m" + rttm().replace("\nSPEAKER", "\n\x1b[0mSPEAKER"),
        rttm(name="Speaker 2"),
        "start,end,speaker\n0.5,3,Ana\n2,4,Speaker 2\n",
        "Turns;;\nSpeaker;Start (ms);Duration\nAna;500;2500\nSpeaker 2;2000;2000\n",
        "0.5\t3\tAna\n2\t4\tSpeaker 2\n",
        textgrid(
            {
                "Ana": [(0, 0.5, ""), (0.5, 3, "x")],
                "Speaker 2": [(2, 4, "x")],
                "notes": [(0, 1, "x")],
            }
        ),
        textgrid({"tier 1": EXPECTED}),
        textgrid({"words": [(0, 4, "hi")], "speaker": EXPECTED}),
        eaf(tier("Ana", aligned("go on")), tier("Speaker 2", aligned("no", 2, 3)), times=TIMES),
        eaf(tier("default", aligned("Ana"), aligned("Speaker 2", 2, 3)), times=TIMES),
    ],
)
def test_two_turns_in_each_layout(read_file, content):
    assert read_file(content) == EXPECTED


def test_a_lone_tier_is_its_speakers(read_file):
    assert read_file(textgrid({"Ana": [(0.5, 3, "Speech")]})) == EXPECTED[:1]


@pytest.mark.parametrize("name", ["binary.TextGrid", "excel.xlsx"])
def test_binary_files(read_file, name):
    turns = read_file(WRITERS[name](conversation(["so"] * 20)))
    assert (turns[0][::2], turns[-1][1:]) == ((2, "Ana"), (10, "Ben"))


def test_the_recording_chooses_among_several(read_file):
    both = rttm("other", "Ben") + rttm("my_talk")
    assert read_file(both, media=[Path("a/My Talk.wav")]) == EXPECTED
    with pytest.raises(InputError, match="several recordings"):
        read_file(both, media=[Path("third.wav")])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (rttm().replace("2.5", "soon"), "line 4: expected a line such as SPEAKER"),
        (rttm() + "talk 1 5 2 Ben", "line 5: expected a line such as SPEAKER"),
        (rttm(name="<NA>"), "line 3: a turn has no speaker"),
        ("start,end,speaker\n3,1,Ana\n", "line 2: a turn runs from 3 to 1 s"),
        ("start,end\n1,3\n", "columns start, speaker"),
        (textgrid({"words": [(0, 4, "hi")]}), "no tier names a speaker"),
        (textgrid({"Ana": [(0, 4, "")]}), "holds no turns"),
    ],
)
def test_mistakes_are_named(read_file, content, message):
    with pytest.raises(InputError, match=message):
        read_file(content)
