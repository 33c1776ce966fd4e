import json
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from peakfinder.errors import InputError
from tests.transcripts.test_formats import check_sound


def word(text, start, end, **more):
    return {"word": text, "start": start, "end": end, **more}


def item(text, *times):
    kind = "pronunciation" if times else "punctuation"
    timed = dict(zip(("start_time", "end_time"), times, strict=False))
    return {"type": kind, "alternatives": [{"content": text}], **timed}


def piece(text, start, end, **more):
    return {"text": text, "offsets": {"from": start, "to": end}, **more}


WORDS = [word("Sit-ups", 1, 1.5), word("hurt.", 1.5, 2)]
SEGMENT = {"start": 1, "end": 2, "text": " Sit-ups hurt."}
HALVES = [(" Sit", 1000, 1200), ("-ups", 1200, 1500), (" hurt", 1500, 2000), (".", 2400, 2500)]
DOCUMENTS = {
    "whisper": {
        "segments": [SEGMENT | {"words": [word(t, a / 1e3, b / 1e3) for t, a, b in HALVES]}]
    },
    "whisper, no word times": {"text": "x", "segments": [SEGMENT | {"words": []}]},
    "openai's service": {"segments": [SEGMENT], "words": WORDS},
    "whisper.cpp": {"transcription": [piece(" Sit-ups hurt.", 1000, 2000)]},
    "whisper.cpp, a token a line": {"transcription": [piece(*each) for each in HALVES]},
    "whisper.cpp, full": {
        "transcription": [
            piece("x", 0, 9, tokens=[piece("[_BEG_]", 0, 0), *(piece(*each) for each in HALVES)])
        ]
    },
    "transformers": {"speakers": [], "chunks": [{"timestamp": [1, 2], "text": " Sit-ups hurt."}]},
    "gentle": {"transcript": "x", "words": [each | {"alignedWord": "<unk>"} for each in WORDS]},
    "aeneas": {"fragments": [{"begin": "1.000", "end": "2.000", "lines": ["Sit-ups", "hurt."]}]},
    "vosk": [{"result": WORDS, "text": "sit-ups hurt"}],
    "a list": [{"text": "Sit-ups hurt.", "start": "00:00:01,000", "duration": 1}],
    "milliseconds": {"sentences": [{"text": "Sit-ups hurt.", "start": 1000, "end": 2000}]},
    "aws": {
        "results": {"items": [item("Sit-ups", "1", "1.5"), item("hurt", "1.5", "2"), item(".")]}
    },
}


@pytest.mark.parametrize("name", DOCUMENTS)
def test_two_words_from_each_tool(read, name):
    words = read(json.dumps(DOCUMENTS[name]), "a.json")
    assert words.text.tolist() == ["Sit-ups", "hurt."]
    assert (words.start.tolist(), words.end.tolist()) == ([1, 1.5], [1.5, 2])


def test_one_record_a_line(read):
    assert len(read("\n".join(map(json.dumps, WORDS)), "a.jsonl")) == 2


def test_channels_are_speakers(turns):
    sides = [{"channel_label": f"ch_{i}", "items": [item("hi", f"{i}.5", "3")]} for i in (0, 1)]
    aws = {"results": {"items": [item("hi", "0.5", "3")], "channel_labels": {"channels": sides}}}
    assert turns(json.dumps(aws)) == [(0.5, "ch_0", "hi"), (1.5, "ch_1", "hi")]
    sides = [{"alternatives": [{"words": [word("hi", i, 3, speaker=0)]}]} for i in (0, 1)]
    deepgram = {"results": {"channels": sides}}
    assert turns(json.dumps(deepgram)) == [(0, "channel 1", "hi"), (1, "channel 2", "hi")]


def test_a_segment_lends_its_words_its_speaker_and_its_edges(read):
    segments = [
        SEGMENT | {"speaker": "A", "words": [{"word": "4"}, word("b", 1.5, 1.7, speaker="A")]},
        {"start": 2, "end": 3, "text": "c", "speaker": "B"},
        {"start": 3, "end": 4, "text": "d", "speaker": "A", "words": [{"word": "d"}]},
    ]
    words = read(json.dumps({"segments": segments, "language": "nl"}))
    assert (words.start.tolist(), words.end.tolist()) == ([1, 1.5, 2, 3], [1.5, 1.7, 3, 4])
    assert (words.speaker.tolist(), words.language) == (["A", "A", "B", "A"], "nl")


def test_a_podcast_names_a_speaker_only_when_it_changes(read):
    segments = [{"speaker": "Ana", "startTime": 0.5, "body": "a"}, {"startTime": 1, "body": "b"}]
    assert read(json.dumps({"segments": segments})).speaker.tolist() == ["Ana", "Ana"]


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ({"name": "x"}, 'a list such as "segments"'),
        ({"segments": []}, "no words"),
        (
            {"words": [*WORDS, word("c", "soon", 3)]},
            "entry 3 of \"words\": expected a time.*'soon'",
        ),
        ({"words": [*WORDS, {"start": 3, "end": 4}]}, "entry 3 .* expected its text"),
        ({"segments": [SEGMENT, {"start": 3, "words": []}]}, "entry 2 .* expected its text"),
        ({"words": [*WORDS, 7]}, "entry 3 .* expected an object"),
        ({"words": [word("c", 0.5, float("inf"))]}, "past the limit"),
    ],
)
def test_a_bad_entry_is_named(read, document, message):
    with pytest.raises(InputError, match=message):
        read(json.dumps(document), "a.json")


KEYS = """segments words results items channels alternatives monologues elements tokens
    transcription tiers entries offsets from start end text content type speaker timestamp
    channel_labels"""
VALUES = st.recursive(
    st.sampled_from([None, True, 0, 1.5, -3, 10**400, float("nan"), "", "a b", "2", "punct"]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner)
    ),
    max_leaves=6,
)


@pytest.mark.parametrize("name", DOCUMENTS)
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(data=st.data())
def test_any_value_in_any_place_gives_words_or_our_error(read, name, data):
    parent = document = json.loads(json.dumps(DOCUMENTS[name]))
    while True:
        key = data.draw(
            st.sampled_from(list(parent) if isinstance(parent, dict) else range(len(parent)))
        )
        if not (
            isinstance(parent[key], dict | list) and parent[key] and data.draw(st.integers(0, 4))
        ):
            break
        parent = parent[key]
    parent[key] = data.draw(VALUES)
    with suppress(InputError):
        check_sound(read(json.dumps(document), "a.json"))


SAID = [word("Go", 1.0, 1.5, speaker="Ana"), word("on", 1.5, 2.0, speaker="Ana")]
BEST = {"alternatives": [{"transcript": "Go on", "words": SAID}]}
OTHER_SHAPES = {
    "deepgram, in an envelope": {"result": {"results": {"channels": [BEST]}}, "error": None},
    "deepgram, utterances": {"results": {"utterances": [{"transcript": "Go on", "words": SAID}]}},
    "deepgram, live": [{"is_final": final, "channel": BEST} for final in (False, True)],
    "rev's transcribers": {
        "speakers": [{"id": 1, "name": "Ana"}],
        "monologues": [
            {
                "speaker": 1,
                "elements": [
                    {"type": "text", "value": "Go", "timestamp": "00:00:01,000"},
                    {"type": "tag", "value": "inaudible", "timestamp": "00:00:01,200"},
                    {"type": "text", "value": "on", "timestamp": "00:00:01,500"},
                ],
            }
        ],
    },
    "milliseconds by name": [{"text": "Go on", "start_ms": 1000, "end_ms": 1020, "speaker": "Ana"}],
    "entities, a speaker's record": {
        "text": "Go on",
        "transcript": [{"text": "G&#111; on", "from": 1, "to": 2, "speaker": {"name": "Ana"}}],
    },
}


@pytest.mark.parametrize("shape", OTHER_SHAPES)
def test_other_shapes_of_one_utterance(turns, shape):
    assert turns(json.dumps(OTHER_SHAPES[shape]), "a.json") == [(1, "Ana", "Go on")]


def test_a_translation_is_english(read):
    root = {"task": "translate", "language": "dutch", "words": SAID}
    assert read(json.dumps(root), "a.json").language == "en"


def test_a_failed_job_is_reported_with_its_error(read):
    with pytest.raises(InputError, match="the error 'No audio'"):
        read(json.dumps({"audio_url": "a", "error": "No audio", "words": None}), "a.json")
