"""Which existing files an output may replace: only what peakfinder wrote and can write again.

Most results are recognised by their content. Transcripts, turns, sounds, clips and comments' scores
are not, because people edit them and other programs write the same formats. For those, the cache
keeps the checksum of each file that was written, and a file that has changed is never replaced.
"""

import re
from contextlib import suppress
from pathlib import Path

from peakfinder.errors import InputError
from peakfinder.io.files import PathLike, cache_folder, content_hash, private_folder

_END_BYTES = 2**20  # read from each end of a file; the peaks of any recording fit in less
_PEAK = r"Peak \d+"
# For each kind of result, patterns that match the start of such a file and of no other.
_SIGNATURES = {
    "peaks": (
        r"(?:file,)?rank,start,end,score,speaker,text,reasons(?:,tone)?\n",
        r'\{\s*"peaks": \[.*"peakfinder": "',
        r'File type = "ooTextFile".{,200}size = 4\n.{,80}name = "peaks"\n',
        r'<\?xml.{,400}AUTHOR="peakfinder"(?!(?:.*?<TIER ){5}).*TIER_ID="peaks"',
        rf"(?:[\d.]+\t[\d.]+\t{_PEAK}[^\n]*\n)+\Z",  # Audacity's labels
        rf"(?:WEBVTT\n\n)?(?:(?:\d+\n)?[\d:.,]+ --> [\d:.,]+\n{_PEAK}(?:[^\n]*\n)+?\n)*+\Z",
        rf"TITLE: [^\n]*\nFCM: (?:.*\|M:{_PEAK}|(?!.*\n\d))",
        r'<\?xml[^>]*>\n<!DOCTYPE xmeml>\n<xmeml version="4">\n  <sequence>\n    <name>',
        r'\{\s*"OTIO_SCHEMA".{,1000}"peakfinder": \{',
    ),
    "features": (
        r"start,end,(?:speaker,text,)?pitch_mean,[\w,]+,pronouns\n",
        r"time,speaker,pitch,voicing,intensity,intensity_time,nucleus\n",
        r"@relation peakfinder\n",
        r"PAR1.*(?:pitch_delta_prev|intensity_time)",  # Parquet names its columns at its end
    ),
    "record": (r'\{\s*"peakfinder": "[^"]*",\s*"format_version"',),
    "report": (r'\s*<!doctype html>.{,1000}<meta name="generator" content="peakfinder ',),
    "figure": (
        r"\x89PNG.{,100}tEXtSoftware\x00peakfinder \d",
        r"%PDF.*/Creator \(peakfinder \d",
        r"<\?xml[^>]*>\n<!DOCTYPE svg.{,2000}<cc:Agent>\s*<dc:title>peakfinder \d",
    ),
    "evaluation": (r'\{\s*"corpus": .{,200}"method": ', r"[^\n]* true peak\(s\) in \d+ episode"),
    "fusion": (r"model,(?i:acc7,acc2,f1,mae,)",),
    # safetensors writes the keys of its metadata in any order.
    "comment model": (
        r'.{8}\{"__metadata__":\{.{,200}"(?:peakfinder-comments"|\{\\"dimensions\\":\[)',
    ),
    "training summary": (r'\{\n "version": \d+,\n "options": \{\n  "objective": ',),
    "model": (r'\{\s*"format": "peakfinder-model"',),
    "analysis": (r"PK\x03\x04.{26}peakfinder-analysis",),
    "words": (r"start,end,speaker,word\n",),
}
# These are inputs of other commands, so only a result of the same kind takes their place.
_INPUT_KINDS = ("model", "comment model", "analysis")
_EDITABLE_KINDS = ("words", "turns", "sounds", "clip", "scores")
_PLAIN_TEXT_SUFFIXES = (".txt", ".md")  # where a single line can be a transcript


def own_format(path: PathLike) -> str | None:
    """The kind of result that a file holds, or None if peakfinder did not write it."""
    ends = _both_ends(Path(path))
    for kind, signatures in _SIGNATURES.items():
        if ends and any(re.match(each, ends, re.DOTALL) for each in signatures):
            return kind
    return None


def check_replaceable(path: Path, kind: str, checksums: Path | None = None) -> None:
    """Refuse to write a result of this kind over a file that holds anything else of value."""
    if not path.is_file() or _is_placeholder(path):
        return
    if kind in _EDITABLE_KINDS and was_written(path, kind, checksums):
        return
    held = own_format(path)
    if held and held not in _EDITABLE_KINDS and (held == kind or held not in _INPUT_KINDS):
        return
    cause = (
        "peakfinder did not write it, or it has been edited since"
        if held is None or held == kind
        else f"it holds another kind of result ({held})"
    )
    raise InputError(
        f"{path}: this file exists and would be lost; {cause}. Name another file, or delete it."
    )


def remember_written(path: PathLike, kind: str, checksums: Path | None = None) -> None:
    """Allow this output to be replaced for as long as nobody edits it.

    Its checksum is kept in the folder `checksums`, or else in the cache.
    """
    if Path(path).is_file():
        with suppress(OSError):  # without a cache, the file just counts as edited
            marker = _written_marker(Path(path), kind, checksums)
            private_folder(marker.parent)
            marker.touch(0o600)


def was_written(path: Path, kind: str, checksums: Path | None = None) -> bool:
    """Whether a file is one that `remember_written` was given, unchanged."""
    return path.is_file() and _written_marker(path, kind, checksums).exists()


def _written_marker(path: Path, kind: str, checksums: Path | None) -> Path:
    return (checksums or cache_folder("written")) / f"{kind}-{content_hash(path)}"


def _both_ends(path: Path) -> str:
    """The first and the last bytes as Latin-1, without a byte order mark or carriage returns."""
    try:
        with path.open("rb") as file:
            ends = file.read(_END_BYTES)
            file.seek(max(file.tell(), path.stat().st_size - _END_BYTES))
            ends += file.read()
    except OSError:
        return ""
    return ends.removeprefix(b"\xef\xbb\xbf").decode("latin-1").replace("\r\n", "\n")


def _is_placeholder(path: Path) -> bool:
    """Whether a file is empty, or one short line of letters: no table, times or sound."""
    if not path.stat().st_size:
        return True
    plain_text = path.suffix.lower() in _PLAIN_TEXT_SUFFIXES
    return not plain_text and bool(re.fullmatch(r"[A-Za-z ]{1,40}\n?", _both_ends(path)))
