import pytest


@pytest.mark.parametrize(
    "heading",
    ["# The flood", "## Part 2: Home", "### Why leave? ###", "The flood\n===", "Home\n---"],
)
def test_a_heading_is_no_speech(turns, caplog, heading):
    text = f"{heading}\n\nAna: We left.\n\n{heading}\n\nBen: Why?"
    assert turns(text, "talk.md") == [(None, "Ana", "We left."), (None, "Ben", "Why?")]
    assert "2 line(s)" in caplog.text


@pytest.mark.parametrize("layout", ["## {}\n\n{}", "## **{}:**\n{}", "## {}: {}"])
def test_names_that_take_turns_as_headings_are_speakers(read, layout):
    said = [("Ana", "One."), ("Ben", "Two."), ("Ana", "Three.")]
    words = read("# Interview\n\n" + "\n\n".join(layout.format(*each) for each in said))
    assert list(zip(words.speaker, words.text, strict=True)) == said


@pytest.mark.parametrize("text", ["#metoo began", "#1 is mine", "# la la #", "We left.\n---"])
def test_speech_that_resembles_a_heading_is_kept(read, text):
    assert len(read(text)) == sum(any(map(str.isalnum, word)) for word in text.split())
