"""Pages from the templates beside this file. Every value is escaped, and nothing is fetched."""

from base64 import b64encode
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from peakfinder import __version__
from peakfinder.export.labels import printable
from peakfinder.io.files import PathLike
from peakfinder.io.output import Drafts, write_text
from peakfinder.io.times import clock

_TEMPLATES = Path(__file__).with_name("templates")


def _asset(name: str) -> str:
    return (_TEMPLATES / name).read_text(encoding="utf-8")


def _csp_hash(source: str) -> str:
    """The hash by which a Content Security Policy allows an inline style or script."""
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"


_environment = Environment(
    loader=FileSystemLoader(_TEMPLATES),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_environment.globals.update(asset=_asset, version=__version__)
_environment.filters.update(clock=clock, digest=_csp_hash)


def write_page(
    template: str, path: PathLike, drafts: Drafts | None = None, **values: object
) -> None:
    """Fill a template that extends base.html, which takes a `title`."""
    write_text(path, printable(_environment.get_template(template).render(values)), drafts)
