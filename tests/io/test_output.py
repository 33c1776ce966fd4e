"""Outputs in odd places, and names in no encoding."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import soundfile

from peakfinder.errors import InputError
from peakfinder.io.files import existing_file
from peakfinder.io.output import Drafts, check_folder, check_output, replacing
from tests.voices import syllables

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes and links")


def write(path, text, **options):
    with replacing(path, **options) as draft:
        draft.write_text(text, encoding="utf-8")


def contents(folder):
    return {path.name: path.read_text("utf-8") for path in folder.iterdir()}


def test_several_outputs_appear_together_or_not_at_all(tmp_path):
    write(tmp_path / "a", "old")
    with pytest.raises(InputError, match="gone"), Drafts() as drafts:
        write(tmp_path / "a", "new", drafts=drafts)
        write(tmp_path / "b", "new", drafts=drafts)
        write(tmp_path / "cache", "kept", private=True)
        write(tmp_path / "gone" / "c", "new", drafts=drafts)
    assert contents(tmp_path) == {"a": "old", "cache": "kept"}
    with Drafts() as drafts:
        write(tmp_path / "a", "new", drafts=drafts)
        write(tmp_path / "b", "new", drafts=drafts)
    write(tmp_path / "cache", "later")
    assert contents(tmp_path) == {"a": "new", "b": "new", "cache": "later"}


@posix
def test_a_pipe_is_written_to_and_stays_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with ThreadPoolExecutor(1) as pool:
        heard = pool.submit(pipe.read_bytes)
        write(check_output(pipe), "whole")
    assert heard.result() == b"whole"
    assert pipe.is_fifo()
    with pytest.raises(InputError, match="a pipe"):
        existing_file(pipe)


@posix
def test_standard_output_by_name_is_appended_to(tmp_path, sample):
    write(log := tmp_path / "log", "earlier\n")
    with log.open("ab") as file:
        command = [sys.executable, "-m", "peakfinder", "words", sample[1], "-o", "/dev/stdout"]
        subprocess.run(command, stdout=file, check=True)
    assert log.read_text("utf-8").startswith("earlier\nstart,end,speaker,word\n")


@posix
def test_a_link_is_written_through(tmp_path):
    (link := tmp_path / "link.csv").symlink_to("real")
    write(check_output(link), "new")
    assert link.is_symlink()
    assert contents(tmp_path) == {"link.csv": "new", "real": "new"}
    with pytest.raises(InputError, match="is an input"):
        check_output(link, [tmp_path / "real"])


@pytest.mark.parametrize("locked", ["", "a"])
def test_a_read_only_place_is_refused_before_the_work(tmp_path, monkeypatch, locked):
    write(tmp_path / "a", "old")
    # Permissions themselves would not stop an administrator who runs the tests.
    monkeypatch.setattr(os, "access", lambda path, mode: path != tmp_path / locked)
    with pytest.raises(InputError, match="read-only"):
        check_output(tmp_path / "a")
    with pytest.raises(InputError, match="a is a file"):
        check_folder(tmp_path / "a" / "clips")


@pytest.mark.parametrize("check", [check_folder, check_output])
def test_a_missing_drive_is_refused_before_the_work(tmp_path, monkeypatch, check):
    # As on Windows, where not even the root of Q:\ exists.
    monkeypatch.setattr(Path, "exists", lambda path: False)
    with pytest.raises(InputError, match=r"there is no drive|does not exist"):
        check(tmp_path / "gone" / "out")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems keep names in Unicode")
@pytest.mark.parametrize(
    "arguments",
    [
        "extract --per frame -o out.parquet --record out.json",
        "extract --per frame -o out.csv",
        "find -o out.xml --report out.html --clips clips",
        "find -o out.otio",
        "find -o out.eaf --format json",
    ],
)
def test_a_name_that_is_not_utf8_does_no_harm(run, tmp_path, monkeypatch, sample, arguments):
    (folder := tmp_path / os.fsdecode(b"\xe9t\xe9")).mkdir()
    monkeypatch.chdir(folder)
    soundfile.write("a.wav", *soundfile.read(sample[0], 12 * 16_000))
    soundfile.write("b.wav", syllables(120, 1), 16_000)
    result = run(*arguments.split(), Path("a.wav").rename(os.fsdecode(b"caf\xe9.wav")), "b.wav")
    assert result.exit_code == 0
    assert next(folder.glob("out.*")).stat().st_size
