"""XML from an untrusted file: no entity definitions, and no more tags than a transcript needs."""

from collections.abc import Callable
from xml.parsers import expat

from peakfinder.core.limits import MAX_XML_TAGS
from peakfinder.errors import mistake
from peakfinder.io.files import PathLike


def parse_xml(
    text: str,
    path: PathLike,
    *,
    on_start: Callable[[str, dict[str, str]], None],
    on_text: Callable[[str], None],
    on_end: Callable[[str], None] | None = None,
) -> None:
    """Call the handlers in document order. This is faster than building a tree."""
    if text.count("<") > MAX_XML_TAGS:
        raise mistake(path, None, f"the XML has more tags than the limit of {MAX_XML_TAGS:,}.")
    parser = expat.ParserCreate()

    def refuse_entity(*_: object) -> None:
        problem = "the XML defines entities, which no transcript needs and which can fill memory."
        raise mistake(path, parser.CurrentLineNumber, problem)

    parser.buffer_text = True
    parser.EntityDeclHandler = refuse_entity
    parser.StartElementHandler = on_start
    parser.CharacterDataHandler = on_text
    parser.EndElementHandler = on_end
    try:
        parser.Parse(text.lstrip(), True)
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code)
        problem = f"expected well-formed XML ({cause}). Export the file again."
        raise mistake(path, error.lineno, problem) from None
