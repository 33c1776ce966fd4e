"""The bundled sample's findings, and real Chromium to open their reports in."""

import shutil
from importlib.resources import files

import pytest
from playwright.sync_api import sync_playwright

import peakfinder
from peakfinder.audio import open_recording

SAMPLE = files("peakfinder") / "sample"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="package")
def recording():
    return open_recording(SAMPLE / "interview.ogg")


@pytest.fixture(scope="package")
def sample(tmp_path_factory):
    """The findings, and the path of their report."""
    path = tmp_path_factory.mktemp("report") / "interview.html"
    return peakfinder.find(SAMPLE / "interview.ogg", SAMPLE / "interview.srt", report=path), path


@pytest.fixture(scope="package")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def visit(browser):
    """Open a page. The test fails if it logs an error, opens a dialog or asks for anything."""
    contexts, faults = [], []

    def open_page(path, **options):
        contexts.append(browser.new_context(offline=True, **options))
        page = contexts[-1].new_page()
        own = ("data:", "blob:", path.as_uri())
        page.on("request", lambda asked: asked.url.startswith(own) or faults.append(asked.url))
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.goto(path.as_uri())
        return page

    open_page.faults = faults
    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
