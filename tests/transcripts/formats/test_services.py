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
            piece(
                "x", 1000, 2500, tokens=[piece("[_BEG_]", 0, 0), *(piece(*each) for each in HALVES)]
            )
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


def said(read, document):
    words = read(json.dumps(document, ensure_ascii=False), "a.json")
    starts = getattr(words, "start", [None] * len(words))
    return list(zip(starts, words.speaker, words.text, strict=True))


def google(*words, **more):
    return {"alternatives": [{"words": list(words)}], **more}


def azure(display, start, length, **more):
    best = {"display": display, **more.pop("best", {})}
    return {"offset": start, "duration": length, "nBest": [best], **more}


def speechmatics(text, start, end, speaker="UU", kind="word", **more):
    best = {"content": text, "speaker": speaker}
    return {"type": kind, "start_time": start, "end_time": end, "alternatives": [best], **more}


def watson(*rows, final=True):
    return {"final": final, "alternatives": [{"transcript": "x", "timestamps": list(rows)}]}


def sdk(text, start, length):
    return {"Word": text, "Offset": start * 10**7, "Duration": length * 10**7}


GO = {"word": "Go", "endOffset": "1s"}  # a start of zero is left out
ON = {"word": "on.", "startOffset": "1s", "endOffset": "2s"}
NANOS = {"word": "on.", "start_time": {"seconds": "1"}, "end_time": {"seconds": 1, "nanos": 9}}
LEXICAL = [
    {"word": "go", "offset": "PT0S", "duration": "PT1S"},
    {"word": "on", "offset": "PT1S", "duration": "PT1S"},
]
PUNCTUATED = [
    speechmatics("Go", 0, 1),
    speechmatics("on", 1, 2),
    speechmatics(".", 2, 2, kind="punctuation"),
]
TIMESTAMPS = watson(["Go", 0, 1], ["%HESITATION", 1, 1], ["on.", 1, 2])
WITHOUT_SPEAKERS = {
    "google": {"results": [google(GO), {}, google(ON)]},
    "google, an operation": {"done": True, "response": {"results": [google(GO, NANOS)]}},
    "google, a batch": {
        "results": {"gs://a": {"inlineResult": {"transcript": {"results": [google(GO, ON)]}}}}
    },
    "google, unset tags": {"results": [google(GO | {"speakerTag": 0}, ON, channelTag=0)]},
    "google, no word times": {
        "results": [
            {"alternatives": [{"transcript": text}], "resultEndTime": end}
            for text, end in (("Go", "1s"), (" on.", "2s"))
        ]
    },
    "azure": {"recognizedPhrases": [azure("Go on.", "PT0S", "PT2S", channel=0)]},
    "azure, lexical words": {
        "recognizedPhrases": [azure("Go on.", "PT0S", "PT9S", best={"words": LEXICAL})]
    },
    "azure, mono as stereo": {
        "recognizedPhrases": [azure("Go on.", "PT0S", "PT2S", channel=i) for i in (0, 1)]
    },
    "azure, fast": {
        "combinedPhrases": [{"text": "Go on."}],
        "phrases": [{"offsetMilliseconds": 0, "durationMilliseconds": 2000, "text": "Go on."}],
    },
    "azure, sdk": [
        {"RecognitionStatus": "Success", "Offset": 0, "Duration": 9 * 10**7}
        | {"NBest": [{"Display": "Go on.", "Words": [sdk("go", 0, 1), sdk("on", 1, 1)]}]},
        {"RecognitionStatus": "EndOfDictation", "Offset": 10**8, "Duration": 0},
    ],
    "speechmatics": {"results": [*PUNCTUATED, {"type": "speaker_change"}]},
    "speechmatics, live": [
        {"message": kind, "results": PUNCTUATED}
        for kind in ("AddPartialTranscript", "AddTranscript")
    ],
    "speechmatics, older": {
        "words": [
            {"name": text, "time": str(i), "duration": "1"}
            for i, text in enumerate(["Go", "on", "."])
        ]
    },
    "watson": {"result_index": 0, "results": [TIMESTAMPS]},
    "watson, a job": {"results": [{"result_index": 0, "results": [TIMESTAMPS]}]},
    "watson, live": [
        {"results": [each]} for each in (watson(["No", 0, 1], final=False), TIMESTAMPS)
    ],
    "openai": {"text": "Go on.", "words": [word("Go", 0, 1), word("on", 1, 2)]},
}


@pytest.mark.parametrize("name", WITHOUT_SPEAKERS)
def test_services_without_speaker_labels(read, name):
    assert said(read, WITHOUT_SPEAKERS[name]) == [(0, "", "Go"), (1, "", "on.")]


TAGGED = [GO | {"speakerTag": 1}, ON | {"speakerTag": 2}]
TIMED = [word("Go", 0, 1), word("on.", 1, 2)]
TURNS = [{"start": i, "end": i + 1, "speaker": i + 1} for i in (0, 1)]
BY_ID = [
    {"start": i, "end": i + 1, "text": each["word"], "speaker": i} for i, each in enumerate(TIMED)
]
NUMBERS, NAMES = ("1", "2"), ("Ana", "Ben")
WITH_SPEAKERS = {
    "google 1": ({"results": [google(GO), google(ON), google(*TAGGED)]}, NUMBERS),
    "google 1, text first": (
        {"results": [{"alternatives": [{"transcript": "Go on."}]}, google(*TAGGED)]},
        NUMBERS,
    ),
    "google 2": ({"results": list(map(google, TAGGED))}, NUMBERS),
    "google, channels": (
        {"results": [google(GO, channelTag=1), google(ON, channelTag=2)]},
        ("channel 1", "channel 2"),
    ),
    "azure": (
        {
            "recognizedPhrases": [
                azure(text, f"PT{i}S", "PT1S", channel=0, speaker=i + 1)
                for i, text in enumerate(["Go", "on."])
            ]
        },
        NUMBERS,
    ),
    "speechmatics": (
        {"results": [speechmatics("Go", 0, 1, "S1"), speechmatics("on.", 1, 2, "S2")]},
        ("S1", "S2"),
    ),
    "speechmatics, channels": (
        {"results": [PUNCTUATED[0] | {"channel": "Ana"}, speechmatics("on.", 1, 2, channel="Ben")]},
        NAMES,
    ),
    "watson, revised": (
        [
            {"results": [TIMESTAMPS], "speaker_labels": [{"from": 0, "to": 1, "speaker": 7}]},
            {"speaker_labels": [{"from": i, "to": i + 1, "speaker": i} for i in (0, 1)]},
        ],
        ("0", "1"),
    ),
    "on paragraphs": ({"words": TIMED, "paragraphs": TURNS}, NUMBERS),
    "beside segments": (
        {"segments": [{"start": 0, "end": 2, "words": TIMED}], "diarization": TURNS},
        NUMBERS,
    ),
    "a list with ids": (
        {"segments": BY_ID, "speakers": [{"id": 1, "name": "Ben"}, {"id": 0, "name": "Ana"}]},
        NAMES,
    ),
    "a list of names": ({"segments": BY_ID, "speakers": NAMES}, NAMES),
    "a list from 1": ({"words": TIMED, "paragraphs": TURNS, "speakers": NAMES}, NAMES),
    "a mapping": ({"segments": BY_ID, "speakers": {"0": "Ana", "1": {"name": "Ben"}}}, NAMES),
    "in the text": (
        [{"start": 0, "end": 1, "text": "Ana: Go"}, {"start": 1, "end": 2, "text": "Ben: on."}],
        NAMES,
    ),
}


@pytest.mark.parametrize("name", WITH_SPEAKERS)
def test_speakers_wherever_the_file_keeps_them(read, name):
    document, (first, second) = WITH_SPEAKERS[name]
    assert said(read, document) == [(0, first, "Go"), (1, second, "on.")]


def test_a_turn_goes_on_after_an_interjection(read):
    words = [word(text, i, i + 1) for i, text in enumerate(["so", "mhm", "then"])]
    turns = [{"start": 0, "end": 3, "speaker": "Ana"}, {"start": 1, "end": 2, "speaker": "Ben"}]
    assert [who for _, who, _ in said(read, {"words": words, "paragraphs": turns})] == [
        *("Ana", "Ben", "Ana")
    ]


def test_watson_without_timestamps_is_untimed(read):
    document = {"results": [{"final": True, "alternatives": [{"transcript": "go on "}]}]}
    assert said(read, document) == [(None, "", "go"), (None, "", "on")]


@pytest.mark.parametrize(
    ("listed", "text", "expected"),
    [
        ("Wow that's great", ' Wow, "that\'s great!"', 'Wow, "that\'s great!"'),
        ("it cost 1 200 twenty one", "It cost 1,200, twenty-one.", "It cost 1,200, twenty-one."),
        ("at ten past five we ate", "At 5:10, we ate.", "At ten past five we ate."),
        ("qué no", "¿Qué? No.", "¿Qué? No."),
    ],
)
def test_words_take_the_punctuation_of_the_full_text(read, listed, text, expected):
    words = [word(each, i, i + 1) for i, each in enumerate(listed.split())]
    document = {"segments": [{"start": 0, "end": 9, "text": text}], "words": words}
    assert " ".join(each for _, _, each in said(read, document)) == expected


def test_whisper_cpp_tokens_move_to_their_segment(read):
    tokens = [piece(" Go", 0, 1000), piece(" on", 1000, 2000)]
    document = {"transcription": [piece(" Go on", 30_000, 32_000, tokens=tokens)]}
    assert said(read, document) == [(30, "", "Go"), (31, "", "on")]


@pytest.mark.parametrize("text", ["né", "नमस्ते", "Привет"])
def test_whisper_cpp_may_split_a_character(read, text):
    parts = [bytes([each]).decode("utf-8", "surrogateescape") for each in f" {text}".encode()]
    segment = {"offsets": {"from": 0, "to": 900}, "text": f" {text}"}
    segment["tokens"] = [piece(part, 9 * i, 9 * i + 9) for i, part in enumerate(parts)]
    content = json.dumps({"transcription": [segment]}, ensure_ascii=False)
    assert read(content.encode("utf-8", "surrogateescape"), "a.json").text.tolist() == [text]


def test_an_event_is_a_sound_and_no_word(read):
    event = word("(laughs out loud)", 2, 3, type="audio_event")
    words = read(json.dumps({"words": [*TIMED, event]}), "a.json")
    assert (len(words), [(each.start, each.end) for each in words.sounds]) == (2, [(2, 3)])


LAYOUTS = DOCUMENTS | {f"bare {k}": v for k, v in WITHOUT_SPEAKERS.items()}
LAYOUTS |= {f"labelled {k}": v for k, (v, _) in WITH_SPEAKERS.items()}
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


@pytest.mark.parametrize("name", LAYOUTS)
@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(data=st.data())
def test_any_value_in_any_place_gives_words_or_our_error(read, name, data):
    parent = document = json.loads(json.dumps(LAYOUTS[name]))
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
