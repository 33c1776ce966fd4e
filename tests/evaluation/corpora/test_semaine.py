"""A tree in SEMAINE's layout, filled with spliced EmoDB speech and traces that follow it."""

import json
import shutil

import numpy as np
import pytest
import soundfile

from peakfinder.evaluation.corpora import emodb, semaine
from peakfinder.evaluation.corpora.entries import loaded

SESSIONS = {"2": ("03", "Poppy"), "3": ("08", "Spike"), "10": ("09", "Obadiah")}
LEAD_IN = 7.0  # the length of session 1


def stamp(seconds):
    return f"{int(seconds // 60):02}:{int(seconds % 60):02}:{int(seconds % 1 * 1000):03}"


def session(root, number, character, recording, samples):
    folder = root / "Sessions" / number
    folder.mkdir(parents=True)
    (folder / "session.xml").write_text(
        f'<session recording="{recording}" character="{character}"/>'
    )
    soundfile.write(
        folder / f"2008.12.05_User HeadMounted_{character}.wav", samples, 16000, "PCM_24"
    )
    soundfile.write(
        folder / f"2008.12.05_Operator HeadMounted_{character}.wav", samples[:99], 16000
    )
    return folder


@pytest.fixture(scope="module")
def tree(unpacked, tmp_path_factory):
    root, clips, made = tmp_path_factory.mktemp("semaine"), emodb.clips(unpacked("emodb")), {}
    session(root, "1", "beginning", "2", np.zeros(int(LEAD_IN * 16000)))
    for number, (speaker, character) in SESSIONS.items():
        calm, angry = ([c for c in clips if (c.speaker, c.emotion) == (speaker, e)] for e in "NW")
        made[number] = spliced = emodb.splice(calm, angry[:3], np.random.default_rng(1), seconds=90)
        folder = session(root, number, character, number, spliced.samples)
        turns = [spliced.words[spliced.words.utterance == n] for n in set(spliced.words.utterance)]
        # Session 2 counts from its recording's start; so does 3, whose earlier sessions are absent.
        shift = {"2": LEAD_IN, "3": 400.0, "10": 0}[number]
        lines = [f"{stamp(shift)} {stamp(shift + 0.5)} {character}\tHello there."]
        for turn in turns:
            times = f"{stamp(turn.start[0] + shift)} {stamp(turn.end[-1] + shift)}"
            lines.append(f"{times} User\t(Laughs) {' '.join(turn.text)}")
        (folder / f"alignedTranscript_{number}.1{character}.txt").write_text(
            "\n".join(lines), "utf-8"
        )
        if number == "10":
            lines = []
            for count, turn in enumerate(turns, 1):
                lines += [f"---recording 10 turn {count}---", "0 1 <BREATH>"]
                for start, end in zip(turn.start, turn.end, strict=True):
                    lines.append(f"{start * 1000:.0f} {end * 1000:.0f} YOU")
                lines.append(".")
            (folder / "wordLevel_alignedTranscript_10.1_user").write_text("\n".join(lines))
        for rater in (1, 2):
            times = np.arange(0.02, len(spliced.samples) / 16000 - rater, 0.02)
            bumps = sum(np.exp(-((times - sum(span) / 2) ** 2)) for span in spliced.truth)
            for name, values in {"A": bumps * 0.8, "V": bumps * -0.5, "An": times / 9}.items():
                rows = "".join(
                    f"{t:.2f} {v:.4f}\r\n\r\n" for t, v in zip(times, values, strict=True)
                )
                (folder / f"R{rater}R{number}TUC{character[:2]}D{name}.txt").write_text(rows)
    return root, made


def test_sessions_have_the_users_words_in_step_and_peaks_from_the_traces(tree):
    root, made = tree
    episodes = list(loaded(semaine.entries(root / "Sessions")))
    assert [each.id for each in episodes] == list(SESSIONS)
    for episode in episodes:
        spliced = made[episode.id]
        assert episode.groups["character"] == SESSIONS[episode.id][1]
        assert episode.words.start == pytest.approx(spliced.words.start, abs=0.2)
        middles = np.mean(spliced.truth, axis=1)
        assert [peak.start for peak in episode.truth] == pytest.approx(middles, abs=0.3)
    assert episodes[0].words.text.tolist() == made["2"].words.text.tolist()
    assert episodes[2].words.pronoun.all()  # from the word-level file


def test_the_grid_finds_the_angry_clips_and_names_a_damaged_session(tree, run, tmp_path):
    root = shutil.copytree(tree[0], tmp_path / "copy")
    for name in ("11", "12", "13"):
        shutil.copytree(root / "Sessions" / "10", root / "Sessions" / name)
    for path in root.glob("Sessions/11/*DV.txt"):
        path.unlink()
    next(root.glob("Sessions/12/*DA.txt")).write_text("0.02 0.1\n0.04 oops\n")
    (root / "Sessions" / "13" / "session.xml").write_text("<session")
    done = run("evaluate", "--corpus", "semaine", "--root", root, "--format", "json")
    found = json.loads(done.stdout)
    assert "no valence trace" in found["left_out"]["11"]
    assert "DA.txt, line 2" in found["left_out"]["12"]
    assert "session.xml" in found["left_out"]["13"]
    assert done.stderr.count("is left out") == 3
    first = found["results"][0]
    assert (first["ranker"], first["features"]) == ("naive-bayes", "acoustic")
    assert first["precision"] == first["recall"] > 0.7
    assert set(first["groups"]["character"]) == {"Poppy", "Spike", "Obadiah"}


def test_traces_that_are_cut_short_are_pointed_out(tree, tmp_path, caplog):
    copy = shutil.copytree(tree[0] / "Sessions" / "10", tmp_path / "10")
    assert list(loaded(semaine.entries(tmp_path))) and not caplog.text
    for path in copy.glob("*DV.txt"):
        path.write_text("0.02 0.1\n20 0.3\n")
    assert list(loaded(semaine.entries(tmp_path))) and "its traces end at 20 s" in caplog.text
