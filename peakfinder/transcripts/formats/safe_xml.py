"""XML from strangers: no entities, and no more elements than a transcript needs."""

from xml.etree.ElementTree import Element, ParseError, fromstring

from peakfinder.core.limits import MAX_XML_TAGS
from peakfinder.errors import mistake
from peakfinder.io.files import PathLike


def parse_xml(text: str, path: PathLike) -> Element:
    """The root element."""
    if (at := text.find("<!ENTITY")) >= 0:
        problem = "the XML defines entities, which no transcript needs and which can fill memory."
        raise mistake(path, text.count("\n", 0, at) + 1, problem)
    if text.count("<") > MAX_XML_TAGS:
        raise mistake(path, None, f"the XML has more tags than the limit of {MAX_XML_TAGS:,}.")
    try:
        return fromstring(text.lstrip())
    except ParseError as error:
        cause = str(error).rpartition(": line")[0]
        problem = f"expected well-formed XML ({cause}). Export the file again."
        raise mistake(path, error.position[0], problem) from None
