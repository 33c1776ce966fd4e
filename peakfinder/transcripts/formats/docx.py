"""Word documents as plain text, which is then read like any other."""

from xml.etree.ElementTree import Element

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
    pending: list[tuple[Element, bool] | str] = [(parse_xml(_main_part(data, path), path), False)]
    while pending:
        if isinstance(item := pending.pop(), str):
            pieces.append(item)
            continue
        element, in_cell = item
        name = element.tag.rpartition("}")[2]
        if name == "t":
            pieces.append(element.text or "")
        elif name in _CHARACTERS:
            pieces.append(" " if in_cell and name != "noBreakHyphen" else _CHARACTERS[name])
        elif name not in _UNREAD:
            if name in ("p", "tr", "tc"):
                pending.append(" " if in_cell else "\t" if name == "tc" else "\n")
            pending += [(child, in_cell or name == "tc") for child in element[::-1]]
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
