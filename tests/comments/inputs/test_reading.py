import csv
import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from peakfinder.comments.affect.examples import paper_filter
from peakfinder.comments.inputs.comment import Comment
from peakfinder.comments.inputs.reading import read_comments
from peakfinder.errors import InputError


def lines(*values):
    return "\n".join(map(json.dumps, values)) + "\n"


def api_comment(text, **more):
    return {"snippet": {"textDisplay": "<b>html</b>", "textOriginal": text, **more}}


def replay(milliseconds, label, *runs):
    message = {"message": {"runs": runs}, "timestampText": {"simpleText": label}}
    action = {"addChatItemAction": {"item": {"liveChatTextMessageRenderer": message}}}
    return {"replayChatItemAction": {"actions": [action], "videoOffsetTimeMsec": milliseconds}}


YT_DLP = {
    "id": "007",
    "duration": 90,
    "heatmap": [{"value": 1}],
    "comments": [
        {"text": "wow", "parent": "root", "like_count": None},
        {"text": "thanks", "parent": "Ug1", "like_count": 3},
    ],
}
THREAD = {
    "snippet": {"videoId": "abc", "topLevelComment": api_comment("top", likeCount=7)},
    "replies": {"comments": [api_comment("mine")]},
}
DOWNLOADED = [
    {"cid": "a", "text": "one", "votes": "1.2K", "reply": False, "time": "2 years ago"},
    {"cid": "a.b", "text": "two", "votes": "1,234", "reply": True},
]
CHAT = [
    {"message": "LUL", "time_in_seconds": 0},
    {"message_type": "ban_user", "time_in_seconds": 3},
    {"message": "soon", "time_in_seconds": -12.5},
]
FROM_API = [Comment("abc", "top", 7), Comment("abc", "mine", reply=True)]
FROM_DOWNLOADER = [
    Comment("talk", "one", 1200, id="a"),
    Comment("talk", "two", 1234, reply=True, id="a.b"),
]
FROM_CHAT = [Comment("talk", "LUL", time=0), Comment("talk", "soon", time=-12.5)]
LAYOUTS = {
    "yt-dlp": (
        json.dumps(YT_DLP),
        [
            Comment("007", "wow", duration=90),
            Comment("007", "thanks", 3, None, True, 90, parent="Ug1"),
        ],
    ),
    "api": (json.dumps({"items": [THREAD]}, indent=1), FROM_API),
    "api pages": (json.dumps([{"items": [THREAD]}] * 2), FROM_API * 2),
    "downloader": (lines(*DOWNLOADED), FROM_DOWNLOADER),
    "downloader, one line": (lines(DOWNLOADED[0]), FROM_DOWNLOADER[:1]),
    "downloader --pretty": (json.dumps({"comments": DOWNLOADED}, indent=4), FROM_DOWNLOADER),
    "chat": (json.dumps(CHAT, indent=4), FROM_CHAT),
    "chat lines": (lines(*CHAT), FROM_CHAT),
    "chat table": ("message,time_in_seconds\nhi,1:02.5\n", [Comment("talk", "hi", time=62.5)]),
    "live chat": (
        lines(
            replay("0", "-0:10", {"text": "hi"}),
            replay("2500", "0:02", {"text": "ha "}, {"emoji": {"emojiId": "😂"}}),
        ),
        [Comment("talk", "hi", time=-10), Comment("talk", "ha 😂", time=2.5)],
    ),
    "plain": (
        'video,text\n007,"a, ""b""\nc"\n007,\n1e3,NA\n',
        [Comment("007", 'a, "b"\nc'), Comment("007", ""), Comment("1e3", "NA")],
    ),
    "spreadsheet": ("\ufeffComment;Video ID;Likes\r\nsüß;x;2\r\n", [Comment("x", "süß", 2)]),
    "likes": (
        "text;likes\na;1 200\nb;1,2 k\nc;1.200E+03\n",
        [Comment("talk", x, 1200) for x in "abc"],
    ),
    "one column": ('text\na\n""\nb\n', [Comment("talk", text) for text in ("a", "", "b")]),
    "api html": (
        json.dumps({"snippet": {"textDisplay": '<a href="x">1:30</a> it&#39;s &lt;3'}}),
        [Comment("talk", "1:30 it's <3")],
    ),
    "half an emoji": ('[{"text": "a\\ud83d"}]', [Comment("talk", "a?")]),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(tmp_path, layout):
    content, expected = LAYOUTS[layout]
    (tmp_path / "talk.info.json").write_bytes(content.encode())
    assert read_comments(tmp_path / "talk.info.json") == expected


def test_a_folder_is_read_in_order_and_a_video_may_have_no_comments(tmp_path):
    (tmp_path / "b.jsonl").write_text(lines({"text": "second"}))
    (tmp_path / "a.csv").write_text("text\nfirst\n")
    (tmp_path / "c.info.json").write_text(json.dumps({"id": "c", "extractor": "youtube"}))
    (tmp_path / "a.mp4").write_bytes(b"\xff\x00")
    (tmp_path / "d [xy-1].live_chat.json").write_text(lines(replay("0", "0:00", {"text": "hi"})))
    (tmp_path / "scores.csv").write_text("video,text,valence,arousal\na,first,0,0\n")
    (tmp_path / "ratings.csv").write_text("video,fun,fun_std\na,1,1\n")
    assert read_comments(tmp_path) == [
        Comment("a", "first"),
        Comment("b", "second"),
        Comment("xy-1", "hi", time=0),
    ]
    assert read_comments(tmp_path / "scores.csv") == [Comment("a", "first")]


def test_a_very_long_comment_is_one_row(tmp_path):
    text = "so long, " * 50_000 + "end"
    (tmp_path / "c.csv").write_text(f'video,text\nv,"{text}"\nv,next\n')
    assert [each.text for each in read_comments(tmp_path / "c.csv")] == [text, "next"]


def test_real_files_have_as_many_comments_as_their_json(unpacked):
    files = sorted(unpacked("audience").rglob("*.json"))
    assert (
        len(read_comments(files))
        == sum(len(json.loads(f.read_bytes())["comments"]) for f in files)
        > 3000
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("video,words\nv,hello\n", "columns text"),
        ('{"id": "x", "extractor": "youtube"}', "no comments here.*--write-comments"),
        ('{"segments": []}', "no text or comments among the keys 'segments'"),
        (lines({"text": "a"}, {"text": "b"}) + '{"text": "c', "line 3: the JSON is broken"),
        (lines({"text": "a"}, {"snippet": {}}), "line 2.*'textDisplay' is missing"),
        ("[" * 100_000, "nested"),
    ],
    ids=range(6),
)
def test_mistakes_are_named(tmp_path, content, message):
    (tmp_path / "c.json").write_text(content)
    with pytest.raises(InputError, match=f"c.json.*{message}"):
        read_comments(tmp_path / "c.json")


KEYS = "text message comments items snippet topLevelComment replies votes duration"
KEYS += " id parent video timestamp content_offset_seconds body liveChatId replayChatItemAction"
JSON = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(max_size=5) | st.just(10**400),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from([*KEYS.split(), "time_in_seconds"]), inner, max_size=4)
    ),
    max_leaves=8,
)


@given(JSON)
def test_any_json_gives_comments_or_our_error(tmp_path_factory, value):
    path = tmp_path_factory.getbasetemp() / "any.json"
    path.write_text(json.dumps([value]))
    with suppress(InputError):
        assert all(
            isinstance(each.text, str) and (each.likes or 0) >= 0 for each in read_comments(path)
        )


@given(st.lists(st.text('ab ,;"\n\t😂', max_size=12).map(str.strip), min_size=1, max_size=5))
def test_any_comments_survive_csv(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("video", "text"), *(("v", text) for text in texts)])
    assert [each.text for each in read_comments(path)] == texts


def test_the_papers_filter():
    kept = ["love it", "bruh fr 💀💀", "word " * 50]
    gone = [
        "wow",
        "word " * 51,
        "@ann you are right",
        "Este vídeo me ha hecho llorar mucho, gracias",
    ]
    comments = [Comment("v", text) for text in kept + gone] + [Comment("v", "me too", reply=True)]
    comments += [Comment("busy", "so good")] * 1003
    left, dropped = paper_filter(comments)
    assert [each.text for each in left] == kept + ["so good"] * 1000
    assert dropped == {
        "outside 2 to 50 words": 2,
        "replies": 2,
        "not in English": 1,
        "past a video's first 1000": 3,
    }
