import json
import re
import sys
from dataclasses import replace

import numpy as np
import pytest

from peakfinder.cli.terminal import show_peaks, sparkline
from tests.findings import PEAKS, findings_of

TRICKS = "[bold red]hi[/] [/oops] :smile: \x1b]0;title\x07\x1b[2J\x9b31m\rbye"


@pytest.fixture
def terminal(monkeypatch, capsys):
    def show(findings, columns=80, form="table"):
        monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
        for name, value in {"COLUMNS": str(columns), "TERM": "xterm"}.items():
            monkeypatch.setenv(name, value)
        show_peaks(findings, form)
        return re.sub(r"\x1b\[[\d;]*m", "", capsys.readouterr().out)

    return show


def test_a_pipe_gets_plain_text_with_clock_times(capsys):
    show_peaks(
        findings_of([replace(PEAKS[0], speaker="Ana", text="Oh no!", tone="painful"), PEAKS[1]])
    )
    assert capsys.readouterr().out.splitlines() == [
        "#  start    end      score  tone     speaker",
        "1  1:01:01  1:01:11  2.71   painful  Ana",
        '   "Oh no!"',
        "   - pitch 5 semitones up",
        "   - louder",
        "2  0:41     0:51     1.50",
        "   - faster than usual",
    ]


def test_without_peaks_each_format_stays_valid(capsys):
    printed = {}
    for name in ("table", "json", "csv"):
        show_peaks(findings_of(()), name)
        printed[name] = capsys.readouterr().out
    assert printed["table"] == "No peaks.\n"
    assert json.loads(printed["json"])["peaks"] == []
    assert printed["csv"] == "rank,start,end,score,speaker,text,reasons,tone\n"


def test_markup_and_control_characters_do_nothing(terminal, capsys):
    findings = findings_of([replace(PEAKS[0], speaker="[b]A\x08", text=TRICKS, reasons=(TRICKS,))])
    show_peaks(findings)
    piped = capsys.readouterr().out
    for shown in (piped, *(terminal(findings, 110, form) for form in ("table", "csv", "json"))):
        assert shown.count("[bold red]hi[/] [/oops] :smile:") == 2
        assert "[b]A" in shown
        assert shown.replace("\n", "").isprintable()


@pytest.mark.parametrize("columns", [50, 80])
def test_a_terminal_gets_a_sparkline_with_the_rank_above_its_peak(terminal, columns):
    lines = terminal(findings_of(), columns).splitlines()
    ranks, bars = lines[:2]
    assert bars.startswith("0:00 ")
    assert bars.endswith(" 1:06:40")
    assert ranks.index("1") == bars.index("█")
    assert max(map(len, lines)) <= columns
    assert any("1:01:01" in line and "2.71" in line for line in lines)


def test_the_sparkline_keeps_a_short_peak_and_leaves_silence_blank():
    findings = findings_of([replace(PEAKS[0], start=350.0, end=360.0)], duration=1000)
    findings.scores[findings.grid.start >= 790] = np.nan
    assert sparkline(findings, 10) == "▁▁▁█▁▁▁▁  "
