import pytest

from peakfinder.errors import InputError
from peakfinder.transcripts import Untimed

ONE, TWO = "We meet at 10:30", "Fine by me."
LAYOUTS = {
    "brackets": "[00:00:01] Ana Ruiz: {}\n[00:01:04] Ben: {}",
    "brackets, wrapped": "Interview 3\n\n[0:01] Ana Ruiz:\n{}\n\n(1:04) Ben:\n{}",
    "bare clock": "00:01 Ana Ruiz: {}\n01:04 - Ben: {}",
    "ranges": "[00:01.000 --> 00:03.000]  Ana Ruiz: {}\n[01:04.000 --> 01:06.000]  Ben: {}",
    "clock spans": "00:00:01,0 00:00:03,0 Ana Ruiz: {}\n00:01:04 - 00:01:06 Ben: {}",
    "faster-whisper": "[1.00s -> 3.00s] Ana Ruiz: {}\n[64.00s -> 66.00s] Ben: {}",
    "spans": "# start end text\n1 3 Ana Ruiz: {}\n\n64.0  66,5 Ben: {}",
    "milliseconds": "1000 3000 Ana Ruiz: {}\n64000 66000 Ben: {}",
    "whisperx labels": "1.0\t3.0\t[[Ana Ruiz]]{}\n64.0\t66.0\t[[Ben]]{}",
    "otter": "Ana Ruiz  0:01  \n{}\n\nBen  1:04  \n{}\n\nTranscribed by https://otter.ai\n",
    "teams": "Sync-20250102_1000-Meeting Recording\n2 januari 2025, 10:00\n5m 3s\n"
    "Ana Ruiz started transcription\nAna Ruiz   0:01\n{}\nBen   1:04\n{}\n"
    "Ana Ruiz stopped transcription",
    "teams, one line": "Ana Ruiz   0:01 {}\nBen   1:04 {}",
    "teams, copied": "Ana Ruiz\n0:01\n{}\nBen\n1:04\n{}",
    "teams, older": "0:0:1.0 --> 0:0:3.0\nAna Ruiz\n{}\n0:1:4.0 --> 0:1:6.0\nBen\n{}",
    "word": "Audio file\ntalk.mp3\nTranscript\n00:00:01 Ana Ruiz\n{}\n00:01:04 Ben\n{}",
    "rev": "Ana Ruiz (00:01):\n{}\n\nBen (01:04):\n{}",
    "rev, tabs": "Ana Ruiz:\t00:01\t{}\nBen:\t01:04\t{}",
    "descript": "Ana Ruiz: [00:00:01] {}\nBen: [00:01:04] {}",
    "zoom captions": "[Ana Ruiz] 00:00:01\n{}\n\n[Ben] 00:01:04\n{}",
    "premiere": "00;00;01;00 - 00;00;03;12\nAna Ruiz\n{}\n\n00;01;04;00 - 00;01;06;29\nBen\n{}",
    "otter, keywords": "Sync\nWed, 4/15 10:00AM • 45:12\n\nSUMMARY KEYWORDS\nbudget, time, word\n\n"
    "SPEAKERS\nAna Ruiz, Ben\n\nAna Ruiz  00:01\n{}\n\nBen  01:04\n{}"
    " Transcribed by https://otter.ai",
    "teams, events": "Ana Ruiz   0:01\n{}\nBen   joined the meeting\nBen   1:04\n{}\n"
    "Ben Transkription beendet",
    "length above": "Duration  45:12\nAna Ruiz  0:01\n{}\nBen  1:04\n{}\nEND OF TRANSCRIPT",
    "meet": "### 00:00:01\n**Ana Ruiz:** {}\n### 00:01:04\n**Ben:** {}\n"
    "### Transcription ended after 00:01:10\n*This editable transcript was computer generated.*",
    "one space": "Ana Ruiz 00:01 {}\nBen: 01:04 {}",
    "name in the bracket": "[Ana Ruiz 00:01] {}\n[Ben 01:04] {}",
    "name, seconds": "Ana Ruiz [001.00-003.00]: {}\nBen [064.00-066.00]: {}",
    "one number": "[1.0] Ana Ruiz: {}\n[64.0] Ben: {}",
    "other brackets": "- <00:01> Ana Ruiz: {}\n- {{01:04}} Ben: {}",
    "htk": "10000000 30000000 Ana Ruiz: {}\n640000000 660000000 Ben: {}",
    "markdown": "**Ana Ruiz** [00:01]: {}\n\n**Ben** [01:04]: {}",
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_two_turns_in_each_layout(turns, name):
    assert turns(LAYOUTS[name].format(ONE, TWO)) == [(1, "Ana Ruiz", ONE), (64, "Ben", TWO)]


@pytest.mark.parametrize(
    "text",
    [
        "0:01\nWe meet at 10:30\n1:04\nFine by me.",
        "[00:01.00]We meet at 10:30\n[01:04.00]Fine by me.",
        "1.0\t1.0\tWe meet at 10:30\n\\\t10.5\t99.5\n2\t3\n64.0\t66.0\tFine by me.",
    ],
)
def test_times_without_names(turns, text):
    assert turns(text) == [(1, "", ONE), (64, "", TWO)]


def test_a_turn_goes_on_under_a_bare_time(turns):
    text = "Ana (00:01):\nOne.\n\n(00:09)\nTwo.\n\nBen (00:20):\nThree."
    assert turns(text) == [(1, "Ana", "One."), (9, "Ana", "Two."), (20, "Ben", "Three.")]


def test_times_inside_and_after_paragraphs(read, turns):
    assert read("Ana: a b [00:00:01] c d\nBen: e [00:00:02] f").start[[0, 2, 5]].tolist() == [
        0,
        1,
        2,
    ]
    f4 = "I: Why so? #00:00:02-5#\n\nB: No idea. #00:00:04-0#"
    assert turns(f4) == [(0, "I", "Why so?"), (2.5, "B", "No idea.")]


def test_a_heading_is_reported_and_speech_above_the_first_time_is_kept(turns, caplog):
    assert len(turns("My talk\n[00:01] Hello there.")) == 1
    assert "'My talk'" in caplog.text
    assert turns("Ana: Hello there.\n[00:02] Ben: Hi.\n[00:04] Ana: Go.")[0] == (
        0,
        "Ana",
        "Hello there.",
    )


@pytest.mark.parametrize(
    "text",
    [
        "0 1 a\n1 x b\n2 3 c",
        "0 1 a\nb\n2 3 c",
        "0.5 1 a\n5 2 b\n9 2 c",
        "[00:00:01] a\n[00:0x:02] b",
        "[00:00:01] a\n[00:00:99] b",
        "[00:00:01] a\n[99:00:00] b",
    ],
)
def test_a_bad_line_is_named(read, text):
    with pytest.raises(InputError, match=r"talk\.txt, line 2: "):
        read(text)


@pytest.mark.parametrize(
    "text",
    [
        "It was 1962.\n10:30 came and went.\nWe left at 11:15\nand slept.",
        "Well, time, words fail me.\nThey do, from time to time, fail.",
        "1 2 3 testing.\nIs this on?\nGood.\nLet us begin.",
        "Chapter 1\nRead John 3:16\nand rest.",
        "Printing, in the only sense\nwith which we are concerned",
        "Transcript\nHello there.",
    ],
)
def test_prose_is_untimed_and_whole(read, text):
    words = read(text)
    assert isinstance(words, Untimed)
    assert words.text.tolist() == text.split()


@pytest.mark.parametrize(
    "text",
    [
        "Ana: One.\nTwo.\nBen: Three.\nAna: Four.\nBen: Five.",
        "Ana\nOne.\nTwo.\n\nBen\nThree.\n\nAna\nFour.\n\nBen\nFive.",
        "[Ana]: One.\n[Ana]: Two.\n[Ben]: Three. [inaudible 00:12]\n[Ana]: Four.\n[Ben]: Five.",
    ],
)
def test_untimed_text_keeps_its_speakers(read, text):
    words = read(text)
    assert isinstance(words, Untimed)
    assert words.speaker.tolist() == ["Ana", "Ana", "Ben", "Ana", "Ben"]


@pytest.mark.parametrize(
    "text", ["0.5 go\n1.25 on", "go 0.5 1.0\non 1.25 2.0", "Ana 0.5 1.0 go\nBen 1.25 2.0 on"]
)
def test_seconds_in_other_places(read, text):
    words = read(text)
    assert (words.text.tolist(), words.start.tolist()) == (["go", "on"], [0.5, 1.25])


def test_columns_of_numbers_never_pass_for_prose(read):
    with pytest.raises(InputError, match="line 1: expected a start"):
        read("1,002.0\t1,002.4\tgo\n1,002.4\t1,002.8\ton")


def test_a_numbered_speaker_is_no_channel(turns):
    text = "Speaker 1 0.5 2.0 good morning\nSpeaker 2 2.5 3.0 hello to you"
    assert turns(text) == [(0.5, "Speaker 1", "good morning"), (2.5, "Speaker 2", "hello to you")]


def test_a_name_in_another_case_is_the_same_speaker(read):
    assert set(read("Ana: One.\nANA: Two.\nAna: Three.").speaker) == {"Ana"}


def test_a_time_that_is_only_mentioned_moves_no_word(read):
    assert isinstance(read("He read on.\nJohn (3:16) came next.\nThen he slept."), Untimed)
    words = read("[00:01] We met then (10:30) and left.\n[00:05] Good.")
    assert words.text[-1] == "Good."


@pytest.mark.parametrize("said", ["John 3:16", "10:30", "Monday 9:30", "Right (10:30) then."])
def test_a_turn_that_looks_like_a_heading_is_speech(turns, said):
    text = f"Ana  0:01\nWhen?\n\nBen  0:05\n{said}\n\nAna  0:09\nGood."
    assert turns(text)[1][1:] == ("Ben", said.replace("(10:30) ", ""))


@pytest.mark.parametrize("heading", ["Length  00:45:12", "File\tp3.mp3\nDuration\n00:45:12"])
def test_a_recordings_length_times_nothing(read, heading):
    words = read(f"{heading}\nAna: One.\nBen: Two.\nAna: Three.")
    assert isinstance(words, Untimed)
    assert words.speaker[-3:].tolist() == ["Ana", "Ben", "Ana"]


def test_a_heading_above_untimed_turns_is_no_speech(turns, caplog):
    text = "Sync\nAttendees\nAna: One two three.\nBen: Four.\n00:00:10\nAna: Five."
    assert [turn[1:] for turn in turns(text)] == [
        ("Ana", "One two three."),
        ("Ben", "Four."),
        ("Ana", "Five."),
    ]
    assert "'Sync'" in caplog.text


def test_a_short_turn_may_have_a_name_and_no_time(read):
    words = read("Ana: [00:01] One.\nBen: [00:05] Two.\nAna: Three.\nFour.\nBen: [00:09] Five.")
    assert words.speaker.tolist() == ["Ana", "Ben", "Ana", "Ana", "Ben"]


def test_a_name_above_one_paragraph_only(read):
    words = read("Ana\nOne.\n\nBen Li\nTwo.\n\nAna\nOkay")
    assert words.speaker.tolist() == ["Ana", "Ben Li", "Ana"]


def test_text_from_a_web_page_has_entities(read):
    assert read("[00:01] it&#39;s&nbsp;R&D").text.tolist() == ["it's", "R&D"]


def test_a_manner_makes_no_new_speaker(read):
    words = read("Ana: One.\nAna (laughing): Two.\nAna (Guest): Three.\nAna: Four.")
    assert words.speaker.tolist() == ["Ana", "Ana", "Ana (Guest)", "Ana"]


TALK = (
    "Ana: Tell us what an ordinary morning at your bakery looks like.\nBen: I get there at four.\n"
)
CHAPTERS = [
    "Chapters\n00:00 Welcome\n04:10 The flood\n09:30 What came after?",
    "- [The bakery](https://example.org/a) [01:10]\n- The school [04:23]\n- The ovens [04:15]",
    "(00:00) Welcome\n\n(04:10) The flood\n\n(1:09:30) New ovens",
    "## Timestamps\nWelcome - 0:00\nThe flood - 4:10",
]


@pytest.mark.parametrize("chapters", CHAPTERS)
@pytest.mark.parametrize("layout", ["{0}\n\n{1}", "{1}\n{0}"])
def test_a_list_of_chapters_times_nothing(read, caplog, chapters, layout):
    words = read(layout.format(chapters, TALK * 4))
    assert isinstance(words, Untimed)
    assert words.text.tolist() == read(TALK * 4).text.tolist()
    assert "list of chapters" in caplog.text


@pytest.mark.parametrize("chapters", CHAPTERS)
def test_a_timed_transcript_under_its_chapters_keeps_its_times(turns, chapters):
    text = f"{chapters}\n[00:00] Ana: One.\n[00:03] Ben: Two.\n[00:05] Ana: Three."
    assert turns(text) == [(0, "Ana", "One."), (3, "Ben", "Two."), (5, "Ana", "Three.")]


def test_chapter_times_inside_a_paragraph_time_nothing(read):
    notes = "We cover the bakery [01:10], the flood [04:23] and the ovens [09:30].\n"
    assert isinstance(read(notes + TALK * 4), Untimed)


def test_short_turns_far_apart_are_no_chapters(read):
    words = read("[00:01] Hello\n[05:00] Yes\n[09:00] Bye now\n[09:05] " + "w " * 40)
    assert words.start[:3].tolist() == [1, 300, 540]


@pytest.mark.parametrize("stamps", [(12, 16, 36), (0, 12, 16)], ids=["ends", "starts"])
@pytest.mark.parametrize(
    "layout",
    [" [00:00:{:02}]", " (0:{:02})", " 00:00:{:02}", "\n[00:00:{:02}]", "\n\n00:{:02}"],
)
def test_a_stamp_that_follows_its_paragraph(turns, layout, stamps):
    said = [("Ana", "a " * 29 + "so."), ("Ben", "b " * 9 + "no."), ("Ana", "c " * 49 + "go.")]
    text = "\n\n".join(
        f"{name}: {text}{layout.format(time)}"
        for (name, text), time in zip(said, stamps, strict=True)
    )
    expected = [(start, *turn) for start, turn in zip((0, 12, 16), said, strict=True)]
    assert turns(text) == turns("Interview 3\n\n" + text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Ana: So I (Ben: mhm) left.\nAna: Then.",
        "[00:01] Ana: So I [Ben: mhm] left.\n[00:05] Ana: Then.",
        "Ana  0:01\nSo I (Ben: mhm) left.\n\nAna  0:05\nThen.",
        "Ana  0:01\nSo I\nBen: Mhm.\nleft.\n\nAna  0:05\nThen.",
        "Ana (00:01):\nSo I\nBen: Mhm.\nleft.\n\n(00:05)\nThen.",
        "[00:01] Ana: So I [00:02] Ben: mhm [00:03] Ana: left. [00:05] Ana: Then.",
    ],
)
def test_an_interjection_keeps_its_name(read, text):
    words = read(text)
    assert [word.strip(".").lower() for word in words.text] == ["so", "i", "mhm", "left", "then"]
    assert words.speaker.tolist() == ["Ana", "Ana", "Ben", "Ana", "Ana"]


def test_a_colon_in_an_aside_makes_no_speaker(read):
    assert set(read("Ana: It rose (Source: the paper) fast.\nAna: Yes.").speaker) == {"Ana"}


def test_speech_that_starts_with_from_is_no_chat(turns):
    text = "00:00:01 From the start I said: no.\n00:00:04 And then I left."
    assert turns(text) == [(1, "", "From the start I said: no."), (4, "", "And then I left.")]


@pytest.mark.parametrize(
    "text",
    [
        "Ana: One two. [00:01 - 00:04]\nBen: Three. [00:05 - 00:08]\nAna: Four. [00:06 - 00:10]",
        "Ana: One two.\n(00:01)\nBen: Three.\n(00:05)\nAna: Four.\n(00:06)\n\n[tape ends]",
    ],
)
def test_a_range_after_its_text_and_a_footer_after_the_last_stamp(turns, text):
    assert [turn[1:] for turn in turns(text)] == [
        ("Ana", "One two."),
        ("Ben", "Three."),
        ("Ana", "Four."),
    ]
    assert turns(text)[0][0] <= 1


def test_a_known_name_takes_over_in_the_middle_of_a_line(read):
    words = read("Ana Ruiz  0:01\nHello.\n\nBen  0:05\nHi. Ana Ruiz: Sorry? Ben: Hi.")
    assert words.speaker.tolist() == ["Ana Ruiz", "Ben", "Ana Ruiz", "Ben"]


@pytest.mark.parametrize("stamps", [(12, 16, 36), (0, 12, 16)], ids=["ends", "starts"])
@pytest.mark.parametrize(
    "layout",
    ["\n— {}, 00:{:02}", " — {}, 00:{:02}", "\n- {} (0:{:02})", "\n{}, 0:{:02}", " [{}, 0:{:02}]"],
)
def test_a_paragraph_signed_with_a_name_and_a_time(turns, layout, stamps):
    said = [("Ana", "a " * 29 + "so."), ("Ben Ott", "b " * 9 + "no."), ("Ana", "c " * 49 + "go.")]
    text = "\n\n".join(
        text + layout.format(name, time) for (name, text), time in zip(said, stamps, strict=True)
    )
    expected = [(start, *turn) for start, turn in zip((0, 12, 16), said, strict=True)]
    assert turns(text) == turns("Interview 3\n\n" + text) == expected


@pytest.mark.parametrize(
    "layout",
    [
        "{1}, {0}\n{2}\n",
        "— {1}, {0}\n{2}\n",
        "{} From {} to Everyone: {}",
        "{} Von {} an Alle:\n\t{}",
    ],
)
def test_a_name_with_a_comma_or_in_zooms_wording(turns, layout):
    text = "\n".join(
        [layout.format("00:00:01", "Ana", "Hi."), layout.format("00:00:04", "Ben", "Yes.")]
    )
    assert turns(text) == [(1, "Ana", "Hi."), (4, "Ben", "Yes.")]


def test_one_chat_message_is_timed(turns):
    assert turns("00:00:01 From Ana to Everyone:\n\tHi all.") == [(1, "Ana", "Hi all.")]


def test_speech_that_always_starts_with_from_is_no_chat(turns):
    text = "00:00:01 From my side: no.\n00:00:04 From what I hear: yes."
    assert turns(text) == [(1, "", "From my side: no."), (4, "", "From what I hear: yes.")]


def test_the_first_label_under_a_heading_is_no_word(read):
    words = read("Episode four\n\nShow notes\n\nTranscript\n\nAna: We left.\n\nBen: Why?")
    assert words.speaker[-3:].tolist() == ["Ana", "Ana", "Ben"] and "Ana:" not in words.text


@pytest.mark.parametrize("layout", ["({})", "— {}"])
def test_a_reference_after_a_paragraph_is_no_stamp(read, layout):
    first, second = layout.format("John 3:16"), layout.format("John 4:10")
    assert isinstance(read(f"We read it. {first}\n\nThen we read on. {second}"), Untimed)


def test_names_above_their_turns_sign_nothing_under_a_long_heading(turns):
    text = "A talk about the winter.\n\nAna, 0:01\nHello.\n\nBen, 0:04\nHi.\n\nAna, 0:07\nBye"
    assert turns(text) == [(1, "Ana", "Hello."), (4, "Ben", "Hi."), (7, "Ana", "Bye")]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("00:00:01 [Ana] Hello there.\n00:00:04 [Ben] Hi.", ["Ana", "Ben"]),
        ("00:00:01 【张三】你好\n00:00:04 【李四】真的吗", ["张三", "李四"]),
        ("00:00:01 （田中）寒いです\n00:00:04 （佐藤）はい", ["田中", "佐藤"]),
        ("00:00:01 From sam : hi all\n00:00:04 From jo : hello", ["sam", "jo"]),
    ],
)
def test_names_that_are_seen_once_each(read, text, names):
    words = read(text)
    assert words.speakers == names and not any(name in "".join(words.text) for name in names)
