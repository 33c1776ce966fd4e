"""Word documents as plain text, which is then read like any other."""

from peakfinder.errors import mistake
from peakfinder.io.files import PathLike
from peakfinder.io.text import decode
from peakfinder.io.zipped import open_zip
from peakfinder.transcripts.formats.safe_xml import parse_xml

_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Formatting, tracked deletions, and pictures with the text boxes in them.
_UNREAD = frozenset(("pPr", "rPr", "del", "moveFrom", "drawing", "pict", "AlternateContent"))


def document_text(data: bytes, path: PathLike) -> str:
    """A line for each paragraph, and for each row of a table, whose cells have tabs between."""
    pieces: list[str] = []
    name = ""  # of the element that was opened last, until it closes
    skipped = cells = 0  # how many unread elements, and how many cells, are open

    def on_start(tag: str, _: dict[str, str]) -> None:
        nonlocal name, skipped, cells
        name = tag.rpartition(":")[2]
        if skipped or name in _UNREAD:
            skipped += 1
        elif name in _CHARACTERS:
            pieces.append(" " if cells and name != "noBreakHyphen" else _CHARACTERS[name])
        elif name == "tc":
            cells += 1

    def on_text(text: str) -> None:
        if name == "t" and not skipped:
            pieces.append(text)

    def on_end(tag: str) -> None:
        nonlocal name, skipped, cells
        name = ""
        if skipped:
            skipped -= 1
        elif (closed := tag.rpartition(":")[2]) in ("p", "tr", "tc"):
            cells -= closed == "tc"
            pieces.append(" " if cells else "\t" if closed == "tc" else "\n")

    parse_xml(_main_part(data, path), path, on_start=on_start, on_text=on_text, on_end=on_end)
    return "".join(pieces).replace(" \t", "\t").replace("\t\n", "\n")


def _main_part(data: bytes, path: PathLike) -> str:
    with open_zip(data, path) as archive:
        # Word for the web calls it document2.xml.
        parts = [each for each in archive.infolist() if each.filename.startswith("word/document")]
        if not parts:
            problem = "is an archive but no Word document. Save it as .docx, .xlsx or plain text."
            raise mistake(path, None, problem)
        with archive.open(parts[0]) as part:
            content = part.read(parts[0].file_size)  # a damaged part may unpack to more
    return decode(content, path)
