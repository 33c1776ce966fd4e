import pytest

from peakfinder.errors import InputError

TABLES = {
    "plain": "start,end,speaker,text\n1.5,2,Ana,Go on\n64,65,Ben,No way",
    "european": "Interview;;\nText;Speaker;Start (s);Duration\nGo on;Ana;1,5;0,5\nNo way;Ben;64;1",
    "whisper.cpp": 'start,end,speaker,text\n1500,2000,Ana," Go on"\n64000,65000,Ben," No way"',
    "whisperx": "start\tend\ttext\n1500\t2000\t[Ana]: Go on\n64000\t65000\t[Ben]: No way",
    "starts only": "Timestamp,Name,Transcript\n0:01.5,Ana,Go on\n1:04,Ben,No way",
    "praat": "tmin\ttier\ttext\ttmax\n1.5\tAna\tGo on\t2\n64\tBen\tNo way\t65",
    "premiere": '"Speaker Name","Start Time","End Time","Text"\n'
    '"Ana","00;00;01;15","00;00;02;00","Go on"\n"Ben","00;01;04;00","00;01;04;29","No way"',
    "elan, every unit": "tx\tAna\t00:00:01.500\t1.5\t1500\t00:00:02.000\t2.0\t2000\tGo on\n"
    "tx\tBen\t00:01:04.000\t64.0\t64000\t00:01:05.000\t65.0\t65000\tNo way",
    "elan, no participant": "Ana\t\t1.5\t2\t0.5\tGo on\nBen\t\t64\t65\t1\tNo way",
    "elan, a column a tier": "Begin Time - msec\tEnd Time - msec\tDuration - msec\tAna\tBen\n"
    "1500\t2000\t500\tGo on\t\n64000\t65000\t1000\t\tNo way",
    "no header": "1.5,2,Ana,Go on\n64,65,Ben,No way",
    "numbered rows": "1,1.5,2,Ana,Go on\n2,64,65,Ben,No way",
    "pandas": ",start,end,speaker,word,score\n0,1.5,2,Ana,Go on,0.9\n1,64,65,Ben,No way,0.8",
}


@pytest.mark.parametrize("file", ["a.csv", "a.txt"])
@pytest.mark.parametrize("name", TABLES)
def test_two_turns_in_each_table(turns, name, file):
    assert turns(TABLES[name], file) == [(1.5, "Ana", "Go on"), (64, "Ben", "No way")]


def test_words_that_gentle_did_not_find_are_kept_and_reported(read, caplog):
    words = read("Start,start,1.0,1.5\nword,,,\nZyx,<unk>,2.0,2.5\nend,end,2.5,3.0", "align.csv")
    assert (words.text.tolist(), words.start.tolist()) == (
        ["Start", "word", "Zyx", "end"],
        [1, 1.5, 2, 2.5],
    )
    assert words.speakers == []
    assert "line 2" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("start,end,word\n0,1,a\nsoon,2,b", "line 3: expected a time"),
        ("start,end,score\n0,1,0.5", "line 1: expected a column named text or word"),
        ("end,speaker,word\n1,Ana,a", "a column of start times"),
        ("file,start,end,word\na.wav,0,1,a\nb.wav,0,1,b", "line 3: .* several recordings"),
    ],
)
def test_mistakes_are_named(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text, "a.csv")


def test_row_names_and_kinds_are_no_speakers(read):
    assert read("".join(f"utt{i},{i}.5,{i}.9,go on\n" for i in range(300)), "a.csv").speakers == []
    assert read("start,end,content,type\n0.5,1,go,pronunciation", "a.csv").speakers == []


def test_quotes_as_whisper_cpp_escaped_them(turns):
    assert turns('start,end,text\n0,2000," \\"Go\\", she said"', "a.csv")[0][2] == '"Go", she said'


def test_samples_never_pass_for_seconds(read):
    with pytest.raises(InputError, match="Use its TextGrid"):
        read("BEGIN;DURATION;TOKEN;MAU;ORT\n1600;799;0;h;hi\n2400;1599;0;aI;hi", "a.csv")


def test_lines_keep_their_numbers_where_phones_are_passed_over(read):
    rows = "Begin,End,Label,Type,Speaker\n0,1,go,words,A\n0,1,g,phones,A\nsoon,2,on,words,A"
    with pytest.raises(InputError, match="line 4"):
        read(rows, "a.csv")


def test_coraal_marks_are_no_words(read):
    rows = ["[Big house,] /RD-NAME-2/", "(pause 1.20)", "(<laughing> so /we ran/) /unintelligible/"]
    text = "".join(f"{i}\tDCA_1\t{2 * i}.5\t{row}\t{2 * i + 2}.0\n" for i, row in enumerate(rows))
    words = read("Line\tSpkr\tStTime\tContent\tEnTime\n" + text, "a.txt")
    assert (" ".join(words.text), words.speakers) == ("Big house, so we ran", ["DCA_1"])
    assert (words.start[0], words.end[-1]) == (0.5, 6)


def test_a_name_written_only_at_a_change_holds(read):
    text = "start,speaker,text\n1,Ana,Ana: a b\n2,,c\n3,Ben,d\n4,,e\n"
    assert read(text, "a.csv").speaker.tolist() == ["Ana", "Ana", "Ana", "Ben", "Ben"]
    text = "start,speaker,word\n1,Ana,a\n2,Ana,b\n3,,c\n"
    assert read(text, "a.csv").speaker.tolist() == ["Ana", "Ana", ""]
