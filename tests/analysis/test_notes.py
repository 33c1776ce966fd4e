"""Notes are data of every result, and a transcript may cover only a part of the speech."""

import json
import re

import pytest
import soundfile

import peakfinder


@pytest.fixture
def partial(sample, tmp_path):
    """The sample's transcript up to 70 s."""
    cues = sample[1].read_text("utf-8").split("\n\n")
    kept = [cue for cue in cues if re.search(r"--> 00:0(0:|1:0)", cue)]
    (tmp_path / "partial.srt").write_text("\n\n".join(kept), encoding="utf-8")
    return tmp_path / "partial.srt"


def test_a_partial_transcript_keeps_the_peak_that_it_does_not_cover(sample, partial):
    findings = peakfinder.find(sample[0], partial)
    (last,) = (peak for peak in findings if peak.start > 70)
    assert (last.start, last.speaker) == (pytest.approx(83, abs=2), "Host")
    assert not any("words" in reason or "sentences" in reason for reason in last.reasons)
    assert any("partial.srt has no words for" in note for note in findings.notes)


def test_notes_reach_the_api_the_json_the_report_and_a_saved_analysis(sample, tmp_path, caplog):
    cut = tmp_path / "cut.wav"
    soundfile.write(cut, *soundfile.read(sample[0]))
    cut.write_bytes(cut.read_bytes()[: cut.stat().st_size * 9 // 10])
    inputs, out = (cut, sample[1]), {"output": tmp_path / "p.json", "report": tmp_path / "p.html"}
    notes = peakfinder.find(*inputs, language="hu", **out).notes
    assert any("cut.wav" in note for note in notes) and any("lexicon" in note for note in notes)
    assert len(caplog.messages) == len(notes)
    assert str(tmp_path) not in "".join(notes)
    assert json.loads(out["output"].read_bytes())["notes"] == list(notes)
    assert out["report"].read_text("utf-8").count('role="note"') == len(notes)
    peakfinder.analyse(*inputs, language="hu", output=tmp_path / "a.npz")
    assert peakfinder.find(tmp_path / "a.npz").notes == notes
    measured = peakfinder.extract(*inputs, language="hu").attrs["notes"]
    assert measured == list(notes)
