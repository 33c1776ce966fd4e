"""Peaks on standard output: a table for people, JSON or CSV for programs."""

import sys

import numpy as np

from peakfinder.core import Findings, Peak
from peakfinder.export import peaks_json, peaks_table
from peakfinder.export.labels import one_line, printable
from peakfinder.export.overview import best_scores, column_at
from peakfinder.io.tables.writing import csv_text
from peakfinder.io.times import clock

_BARS = " ▁▂▃▄▅▆▇█"  # the space stands for no speech
_WIDEST = 110  # columns; longer lines are hard to read
_HEADINGS = ("#", "start", "end", "score", "tone", "speaker")


def show_peaks(findings: Findings, format: str = "table") -> None:
    """Print the peaks. The table has colour and a sparkline on a terminal only."""
    if format != "table":
        text = (
            peaks_json(findings) if format == "json" else "".join(csv_text(peaks_table(findings)))
        )
        sys.stdout.write(f"{printable(text)}\n" if sys.stdout.isatty() else text)
    elif not findings.peaks:
        print("No peaks.")
    elif sys.stdout.isatty():
        _show_on_terminal(findings)
    else:
        print(_plain_table(findings))


def _cells(peak: Peak) -> tuple[str, ...]:
    speaker = one_line(peak.speaker or "")
    return (
        str(peak.rank),
        clock(peak.start),
        clock(peak.end),
        f"{peak.score:.2f}",
        peak.tone or "",
        speaker,
    )


def _plain_table(findings: Findings) -> str:
    rows = [_HEADINGS, *map(_cells, findings)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    heading, *firsts = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    lines, indent = [heading], " " * (widths[0] + 2)
    for first, peak in zip(firsts, findings, strict=True):
        lines.append(first)
        if peak.text:
            lines.append(f'{indent}"{one_line(peak.text)}"')
        lines += [f"{indent}- {one_line(reason)}" for reason in peak.reasons]
    return "\n".join(lines)


def sparkline(findings: Findings, width: int) -> str:
    """The best score in each of `width` equal parts of the recording, as bars."""
    best = best_scores(findings, width)
    low, high = np.fmin.reduce(best), np.fmax.reduce(best)
    level = 1 + np.rint((best - low) / (high - low or 1) * (len(_BARS) - 2))
    return "".join(_BARS[step] for step in np.nan_to_num(level).astype(int))


def _show_on_terminal(findings: Findings) -> None:
    from rich.box import SIMPLE_HEAD
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text  # never parsed as markup, unlike a str

    console = Console(highlight=False)
    console.width = min(console.width, _WIDEST)
    first, last = f"{clock(0)} ", f" {clock(findings.episode.duration)}"
    width = max(console.width - len(first) - len(last), 10)
    bars, ranks = Text(sparkline(findings, width), "cyan"), " " * width
    for peak in findings:
        times = np.array([peak.start, (peak.start + peak.end) / 2, peak.end])
        left, middle, right = column_at(times, findings.episode, width).tolist()
        bars.stylize("red", left, right + 1)
        rank = str(peak.rank)
        place = min(middle, width - len(rank))
        if ranks[max(place - 1, 0) : place + len(rank) + 1].isspace():  # the better peak stays
            ranks = ranks[:place] + rank + ranks[place + len(rank) :]
    console.print(Text(" " * len(first) + ranks.rstrip(), "bold red"))
    console.print(Text.assemble((first, "dim"), bars, (last, "dim")), end="\n\n")

    shown = len(_HEADINGS) - (not any(peak.speaker for peak in findings))
    table = Table(box=SIMPLE_HEAD, show_edge=False, pad_edge=False, leading=1, padding=(0, 0, 0, 1))
    table.add_column(_HEADINGS[0], style="bold red", justify="right", no_wrap=True)
    for heading in _HEADINGS[1:5]:
        table.add_column(heading, justify="right", no_wrap=True)
    for heading in _HEADINGS[5:shown]:
        table.add_column(heading, style="bold", max_width=16, overflow="fold")
    table.add_column("words and reasons", overflow="fold")
    for peak in findings:
        lines = [Text(f"“{one_line(peak.text)}”")] if peak.text else []
        lines += [Text(f"• {one_line(reason)}", "cyan") for reason in peak.reasons]
        table.add_row(*map(Text, _cells(peak)[:shown]), Text("\n").join(lines))
    console.print(table)
