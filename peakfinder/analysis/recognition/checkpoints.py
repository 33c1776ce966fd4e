"""From a Whisper name or folder to files that CTranslate2 loads, converted once and kept.

Converted checkpoints live in the data folder: they hold nothing private, and clearing the
cache should not cost a download. This is the only module that may use the network, and
only for a name that is neither converted nor in Hugging Face's cache.
"""

import hashlib
import json
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from peakfinder.errors import InputError
from peakfinder.io.files import PathLike, content_hash, data_folder
from peakfinder.io.notes import Notes, logger

_DEFAULT_CHECKPOINT = "openai/whisper-base"
_FOLDER_VERSION = 1  # of a converted folder's layout
_CHECKSUMS = "checksums.json"
# faster-whisper's short names, each for the same weights as there.
_SIZES = (
    "tiny tiny.en base base.en small small.en medium medium.en large-v2 large-v3 large-v3-turbo"
)
_DISTILLED = "small.en medium.en large-v2 large-v3"
_SHORT_NAMES = {
    **{size: f"openai/whisper-{size}" for size in _SIZES.split()},
    **{f"distil-{size}": f"Systran/faster-distil-whisper-{size}" for size in _DISTILLED.split()},
    "distil-large-v3.5": "distil-whisper/distil-large-v3.5-ct2",
    "large-v1": "openai/whisper-large",
    "large": "openai/whisper-large-v3",
    "turbo": "openai/whisper-large-v3-turbo",
}
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_WEIGHTS = ("model.safetensors", "model-*-of-*.safetensors")
_DOWNLOADED = ["*.json", "merges.txt", "vocabulary.txt", "model.bin", *_WEIGHTS]
_COMPLETE_SNAPSHOTS = (  # the files that let a checkpoint in Hugging Face's cache be used offline
    ("config.json", "tokenizer.json", "model.safetensors", "generation_config.json"),
    ("config.json", "tokenizer.json", "model.bin", "vocabulary.json"),
    ("config.json", "tokenizer.json", "model.bin", "vocabulary.txt"),
)
_ADVICE = "Give --whisper a name such as openai/whisper-small, or a folder with a checkpoint."


@dataclass(frozen=True)
class Checkpoint:
    """A Whisper model that the user has named."""

    name: str
    folder: Path | None  # None for a name on the Hugging Face Hub
    identity: str  # fit for a file name; changes with a folder's files


def named_checkpoint(whisper: PathLike | None) -> Checkpoint:
    """What `--whisper` means. Nothing is fetched or read yet."""
    name = str(whisper or _DEFAULT_CHECKPOINT)
    if whisper and Path(name).is_dir():
        folder = Path(name).resolve()
        files = sorted(file for file in folder.iterdir() if file.is_file())
        state = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
        return Checkpoint(name, folder, hashlib.sha256(repr(state).encode()).hexdigest()[:16])
    name = _SHORT_NAMES.get(name.lower().removeprefix("whisper-"), name)
    # A mistyped path should not be sent to the Hub as a name.
    if not (_HUB_NAME.fullmatch(name) and "whisper" in name.lower()) or _looks_like_local_path(
        name
    ):
        raise InputError(f"{name}: no such Whisper checkpoint. {_ADVICE}")
    return Checkpoint(name, None, name.replace("/", "--"))


def _looks_like_local_path(name: str) -> bool:
    return not name.startswith("openai/") and Path(name).parent.is_dir()


@contextmanager
def converted_folder(checkpoint: Checkpoint, notes: Notes) -> Iterator[Path]:
    """Yield the checkpoint's CTranslate2 folder, fetching and converting it if need be."""
    target = data_folder() / "whisper" / f"{checkpoint.identity}.v{_FOLDER_VERSION}"
    if _is_intact(target):
        yield target
        return
    source = checkpoint.folder or _fetch(checkpoint.name)
    if (source / "model.bin").exists():
        yield source
    elif _can_write(target.parent):
        _convert_once(checkpoint.name, source, target)
        yield target
    else:
        notes.add(
            f"{target.parent} cannot be written, so Whisper is converted for this run alone. "
            "Set PEAKFINDER_DATA to a folder that can keep it."
        )
        with TemporaryDirectory(prefix="peakfinder-") as scratch:
            _convert_once(checkpoint.name, source, Path(scratch, target.name))
            yield Path(scratch, target.name)


def _can_write(folder: Path) -> bool:
    """By trying: on Windows os.access allows any folder, and tempfile then retries forever."""
    probe = folder / f".{uuid4()}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        probe.touch()
        probe.unlink()
    except OSError:
        return False
    return True


def _checksums(folder: Path) -> str:
    files = sorted(file for file in folder.glob("[!.]*") if file.name != _CHECKSUMS)
    return json.dumps({file.name: content_hash(file) for file in files})


def _is_intact(folder: Path) -> bool:
    with suppress(OSError):
        return (folder / _CHECKSUMS).read_bytes() == _checksums(folder).encode()
    return False


def _convert_once(name: str, source: Path, target: Path) -> None:
    """Convert under a lock. The checksums come last, so a killed run's folder is made again."""
    from filelock import FileLock

    with FileLock(f"{target}.lock"):
        if _is_intact(target):
            return
        if not (weights := _weight_files(source)):
            raise InputError(
                f"{name}: holds neither model.safetensors nor CTranslate2's model.bin. "
                f"Pickles (.pt, pytorch_model.bin) can run code, and are not read. {_ADVICE}"
            )
        from peakfinder.analysis.recognition.conversion import convert

        logger.info(f"Preparing {name} for its first use.")
        shutil.rmtree(target, ignore_errors=True)
        target.mkdir(0o700, exist_ok=True)
        try:
            convert(source, weights, target)
        except Exception as error:  # safetensors and tokenizers raise no narrower kind
            shutil.rmtree(target)
            if isinstance(error, OSError):  # such as a full disk
                raise InputError(f"{error.filename or target}: {error.strerror}.") from error
            raise InputError(
                f"{source}: not a whole Whisper checkpoint ({type(error).__name__}: {error}). "
                "It needs config.json, the weights and the tokenizer. Copy or download it again."
            ) from error
        (target / _CHECKSUMS).write_bytes(_checksums(target).encode())


def _weight_files(folder: Path) -> list[Path]:
    return sorted(file for pattern in _WEIGHTS for file in folder.glob(pattern))


def _fetch(name: str) -> Path:
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    for needed in _COMPLETE_SNAPSHOTS:
        paths = [try_to_load_from_cache(name, file) for file in needed]
        if all(isinstance(path, str) for path in paths):
            return Path(str(paths[0])).parent
    logger.info(f"Downloading {name} from Hugging Face, once. No audio is sent.")
    try:
        return Path(snapshot_download(name, allow_patterns=_DOWNLOADED))
    except Exception as error:  # the Hub's client and its HTTP library raise many kinds
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"{name}: cannot be downloaded ({cause}). Check the name and the connection, or copy "
            "the checkpoint's folder to this machine and give it to --whisper."
        ) from error
