"""The files beside the recordings that results depend on: models, lexicons and pronouns."""

import os
import re
from pathlib import Path

from peakfinder.io.files import content_hash, data_folder
from peakfinder.lexicon.ratings import SHIPPED as SHIPPED_LEXICONS
from peakfinder.ranking.model import SHIPPED as SHIPPED_MODEL
from peakfinder.ranking.model import chosen_model
from peakfinder.settings import SettingsKeywords

_LANGUAGE_CODE = re.compile("[a-z]{2,3}")


def dependency_checksums(model: Path | None, given: SettingsKeywords) -> dict[str, str]:
    """A checksum of each, under a name that does not depend on where it is installed."""
    settings = chosen_model(model).settings(given)  # a model may name its lexicon
    files = {"model": model or SHIPPED_MODEL}
    for name in ("lexicon", "speaker_model"):
        files[name] = Path(getattr(settings, name, None) or "")
    named = os.fspath(settings.lexicon or "").lower()
    for origin, folder in (("shipped", SHIPPED_LEXICONS), ("user", data_folder())):
        # Without --lexicon, each transcript's language chooses a table.
        tables = (
            path
            for path in folder.glob("*.[ct]sv")
            if (path.stem.lower() == named if named else _LANGUAGE_CODE.fullmatch(path.stem))
        )
        files |= {f"{origin} {path.name}": path for path in (*tables, *folder.glob("pronouns/*"))}
    checksums = {name: content_hash(path) for name, path in files.items() if path.is_file()}
    if settings.whisper is not None:
        from peakfinder.analysis.recognition.checkpoints import named_checkpoint

        checksums["whisper"] = named_checkpoint(settings.whisper).identity
    return checksums
