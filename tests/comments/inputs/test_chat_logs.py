import pytest

from peakfinder.comments.inputs.reading import read_comments
from peakfinder.io.notes import Notes

MEETING = "2026-03-02 13.30.00 Weekly"


def read(folder, text, notes=None):
    folder.mkdir(exist_ok=True)
    (folder / "chat.txt").write_bytes(text.replace("\n", "\r\n").encode())
    return [(each.time, each.text) for each in read_comments(folder / "chat.txt", notes=notes)]


LAYOUTS = {
    "local": "{} From Ana (she/her) to Everyone:\n\t{}\n",
    "local, with the date": "2026-03-02 {} From Team: Ana To Everyone:\n\t{}\n\n",
    "local, one line": "{} From  Ana  to  Everyone : {}\n",
    "local, old": "{}\t From Ana (she/her) : {}\n",
    "German": "{} Von Ana an Alle:\n\t{}\n",
    "cloud": "{}\tAna:\t{}\n",
    "Twitch": "[{}] ana: {}\n",
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("stamps", [("13:32:00", "13:33:05"), ("23:59:30", "00:00:35")])
def test_times_of_day_count_from_the_first_message(tmp_path, layout, stamps):
    text = "".join(map(LAYOUTS[layout].format, stamps, ["hi", "so: true"]))
    assert read(tmp_path, text) == [(0, "hi"), (65, "so: true")]


@pytest.mark.parametrize("layout", ["local", "cloud", "Twitch"])
def test_elapsed_times_stay(tmp_path, layout):
    text = "".join(map(LAYOUTS[layout].format, ["00:02:05", "01:00:00"], "ab"))
    assert read(tmp_path, text) == [(125, "a"), (3600, "b")]


def test_a_folder_of_zoom_gives_the_start_and_holds_each_message_once(tmp_path):
    folder, messages = tmp_path / MEETING, (["13:32:00"] * 2, ["wow"] * 2)
    assert read(folder, "".join(map(LAYOUTS["local"].format, *messages))) == [(120, "wow")] * 2
    (folder / "meeting_saved_chat.txt").write_text(
        "".join(map(LAYOUTS["local, old"].format, *messages))
    )
    (folder / "meeting_saved_closed_caption.txt").write_text("[Ana] 13:30:05\nHello.\n")
    (folder / "Fireside chat.txt").write_text("Ana: Hello.\n")
    assert [(each.video, each.time) for each in read_comments(folder)] == [(MEETING, 120)] * 2


def test_replies_and_reactions_lose_the_text_that_they_quote(tmp_path):
    bodies = [
        "first line\n\t1:02:03 is good: see",
        'Replying to ""So sad" he said, a..."\n\t\n\tnot at all',
        'Reacted to "not at all" with 😂',
        'Removed a 😂 reaction from "not at all"',
    ]
    text = "".join(LAYOUTS["local"].format("13:32:00", body) for body in bodies)
    texts = [text for _, text in read(tmp_path, text)]
    assert texts == ["first line\n1:02:03 is good: see", "not at all", "😂"]


@pytest.mark.parametrize(
    "private",
    [
        "From Ana to Bo(Direct Message):\n\tsecret\n\tmore",
        "From Ana to Bo (direct message):\n\tsecret",
        "From Team: Ana  to  Bo(Privately) : secret",
        "Von Ana an Bo(Direktnachricht):\n\tsecret",
    ],
)
def test_private_messages_are_left_out(tmp_path, private):
    notes = Notes(log=False)
    text = f"13:32:00 {private}\n13:32:09 From Bo to Everyone:\n\tpublic\n"
    assert [text for _, text in read(tmp_path, text, notes)] == ["public"]
    assert "1 private" in next(iter(notes))


def test_a_title_is_skipped_but_a_header_makes_a_table(tmp_path):
    assert read(tmp_path, "Weekly meeting\n\n00:00:05\xa0Ana:\thi\n") == [(5, "hi")]
    assert read(tmp_path, "chat_time\ttext\n00:00:05\tAna: hi\n") == [(5, "Ana: hi")]
