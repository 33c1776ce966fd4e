"""Fixtures for every test: the public data, a private cache, and the command line."""

import os
import tarfile
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

import peakfinder
from peakfinder.cli import cli
from peakfinder.io.telemetry import disable_hub_telemetry, disable_onnxruntime_telemetry

# Some tests use these libraries themselves, before peakfinder does.
disable_hub_telemetry()
disable_onnxruntime_telemetry()

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).parents[2] / "shared"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return failed_if_skipped((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return failed_if_skipped((yield))


def failed_if_skipped(report):
    """CI has all that the tests need, so a skip there would hide a test that did not run."""
    if report.skipped and os.environ.get("CI") and not hasattr(report, "wasxfail"):
        report.outcome, report.longrepr = "failed", f"skipped in CI: {report.longrepr[2]}"
    return report


@pytest.fixture(scope="session", autouse=True)
def _own_folders(tmp_path_factory):
    for name in ("PEAKFINDER_CACHE", "PEAKFINDER_DATA"):
        os.environ[name] = str(tmp_path_factory.mktemp("home"))


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the public data in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def unpacked(shared, tmp_path_factory):
    """`unpacked("emodb")` is the folder into which data/emodb.tar.xz has been unpacked."""
    folders = {}

    def unpack(name):
        if name not in folders:
            folders[name] = tmp_path_factory.mktemp(name)
            with tarfile.open(shared / "data" / f"{name}.tar.xz") as archive:
                archive.extractall(folders[name], filter="data")
        return folders[name]

    return unpack


@pytest.fixture
def run():
    """Run a command in this process, as in `run("find", path, "-k", 2)`."""
    return lambda *words: CliRunner().invoke(cli, list(map(str, words)), catch_exceptions=False)


@pytest.fixture(scope="session")
def sample():
    """The bundled synthetic interview: its audio and its transcript."""
    folder = Path(peakfinder.__file__).with_name("sample")
    return folder / "interview.ogg", folder / "interview.srt"
