import json
from itertools import permutations

import pytest

from peakfinder.comments.inputs.reading import read_comments

EPOCH_US = 1_750_000_000_000_000


def saved(path, *values):
    path.write_text("\n".join(map(json.dumps, values)))
    return path


def timed(sources):
    return [(each.time, each.text) for each in read_comments(sources)]


def test_twitch(tmp_path):
    messages = [
        {"_id": "a", "content_offset_seconds": 3.5, "message": {"body": "LUL"}},
        {"content_offset_seconds": 9, "message": {"fragments": [{"text": "g"}, {"text": "g"}]}},
    ]
    video = {"id": "77", "start": 0, "end": 60, "length": 60}
    path = saved(tmp_path / "c.json", {"video": video, "comments": messages})
    assert timed(path) == [(3.5, "LUL"), (9, "gg")]
    assert {(each.video, each.duration) for each in read_comments(path)} == {("77", 60)}
    path = saved(tmp_path / "Title [v77].rechat.json", {"comments": messages, "_next": "x"})
    assert read_comments(path)[0].video == "v77"


def action(renderer, text=None, kind="addChatItemAction", key="item"):
    message = {"message": {"runs": [{"text": text}]}} if text else {}
    return {kind: {key: {renderer: message}}}


def test_super_chats_count_once(tmp_path):
    actions = [
        action("liveChatPaidMessageRenderer", "thanks"),
        action("liveChatTickerPaidMessageItemRenderer", "thanks", "addLiveChatTickerItemAction"),
        action("liveChatPaidStickerRenderer"),
        action("liveChatViewerEngagementMessageRenderer", "Welcome to live chat!"),
        action("liveChatPlaceholderItemRenderer"),
        action("liveChatTextMessageRenderer", "held", "replaceChatItemAction", "replacementItem"),
    ]
    line = {"replayChatItemAction": {"actions": actions, "videoOffsetTimeMsec": "5000"}}
    assert timed(saved(tmp_path / "c.json", line)) == [(5, "thanks"), (5, ""), (5, "held")]


def test_chat_that_yt_dlp_saved_while_live(tmp_path):
    replay = {"actions": [action("liveChatTextMessageRenderer", "hi")]}
    lines = [
        {"replayChatItemAction": replay, "videoOffsetTimeMsec": offset, "isLive": True}
        for offset in ("-2000", "1500")
    ]
    assert timed(saved(tmp_path / "c.json", *lines)) == [(-2, "hi"), (1.5, "hi")]


def test_chat_with_only_the_clock_counts_from_its_first_message(tmp_path):
    messages = [{"message": "a", "timestamp": EPOCH_US + s * 10**6} for s in (2, 0, 65)]
    assert timed(saved(tmp_path / "c.json", messages)) == [(2, "a"), (0, "a"), (65, "a")]
    rows = "".join(f"a,{each['timestamp']}\n" for each in messages)
    (tmp_path / "c.csv").write_text(f"message,timestamp\n{rows}")
    assert timed(tmp_path / "c.csv") == timed(tmp_path / "c.json")
    messages[0]["time_in_seconds"] = 102
    assert timed(saved(tmp_path / "c.json", messages)) == [(102, "a"), (100, "a"), (165, "a")]


def test_a_comments_date_does_not_make_it_chat(tmp_path):
    comment = {"text": "1:00 wow", "parent": "root", "timestamp": EPOCH_US // 10**6}
    assert timed(saved(tmp_path / "c.json", [comment])) == [(None, "1:00 wow")]


def test_pages_of_the_apis_live_chat(tmp_path):
    def item(second, **details):
        sent = f"2026-03-02T13:30:{second:02}.5+00:00"
        return {"id": str(second), "snippet": {"liveChatId": "L", "publishedAt": sent, **details}}

    text = item(10, textMessageDetails={"messageText": "hi"})
    later = [
        text,
        item(12, userBannedDetails={}),
        item(40, superChatDetails={"userComment": "yay"}),
    ]
    saved(tmp_path / "1.json", {"items": [text]})
    saved(tmp_path / "2.json", {"items": later})
    assert timed(tmp_path) == [(0, "hi"), (30, "yay")]


def resource(key, **snippet):
    return {"id": key, "snippet": {"textOriginal": key, **snippet}}


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_replies_join_their_threads_in_any_order(tmp_path, order):
    def thread(key, video, *replies):
        snippet = {"videoId": video, "topLevelComment": resource(key)}
        return {"id": key, "snippet": snippet, "replies": {"comments": replies}}

    replies = [resource(key, parentId=key[0]) for key in ("A.1", "A.2", "B.1")]
    pages = [[thread("A", "one", replies[0])], [thread("B", "two")], replies]
    files = [saved(tmp_path / f"{page}.json", {"items": pages[page]}) for page in order]
    assert sorted((each.video, each.text, each.reply) for each in read_comments(files)) == [
        ("one", "A", False),
        ("one", "A.1", True),
        ("one", "A.2", True),
        ("two", "B", False),
        ("two", "B.1", True),
    ]


def test_equal_ids_on_two_videos_are_two_comments(tmp_path):
    for name in "ab":
        saved(tmp_path / f"{name}.jsonl", {"cid": "1", "text": "wow"})
    assert [each.video for each in read_comments(tmp_path)] == ["a", "b"]
