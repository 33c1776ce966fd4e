"""The report as people use it, in real Chromium."""

import csv
import shutil
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

import peakfinder
from peakfinder.evaluation.corpora import manifest
from peakfinder.report import write_report
from peakfinder.settings import Settings
from tests.report.conftest import SAMPLE

MARKUP = "</script></style></title><img src=x onerror=alert(1)>\"'{{7*7}}&amp;"


def saved(page, action):
    with page.expect_download() as download:
        action()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def row(peak, verdict, episode="interview"):
    return {"episode": episode, "start": str(peak.start), "end": str(peak.end), "verdict": verdict}


def played_past(page, card, seconds):
    """Wait for the card's sound to get that far; the page's policy forbids Playwright's polling."""
    return (
        page.locator("audio")
        .nth(card)
        .evaluate(
            """(audio, seconds) => new Promise((resolve, reject) => {
            audio.ontimeupdate = () => audio.currentTime > seconds && resolve(audio.currentTime);
            setTimeout(reject, 20000, `stuck at ${audio.currentTime}: ${audio.error?.message}`);
        })""",
            seconds,
        )
    )


def paused(page):
    return page.locator("audio").evaluate_all("all => all.map(audio => audio.paused)")


def test_a_peak_plays_and_verdicts_are_saved(visit, sample):
    findings, path = sample
    page = visit(path)
    page.get_by_role("button", name="Play peak 1").click()
    played_past(page, 0, 0.3)
    page.get_by_role("button", name="Play peak 2").click()
    played_past(page, 1, 0.1)
    assert paused(page) == [True, False, True]

    save = page.get_by_role("button", name="Save verdicts")
    expect(save).to_be_disabled()
    for card, verdict in (
        (0, "Accept"),
        (1, "Accept"),
        (1, "Accept"),
        (2, "Accept"),
        (2, "Reject"),
    ):
        page.locator(".card").nth(card).get_by_role("button", name=verdict).click()
    assert saved(page, save.click) == [row(findings[0], "accept"), row(findings[2], "reject")]
    page.reload()
    expect(page.get_by_role("status")).to_have_text("2 of 3 judged")


def test_the_manifest_corpus_reads_saved_verdicts(visit, tmp_path):
    transcript = shutil.copy(SAMPLE / "interview.srt", tmp_path / "-café, take 2.srt")
    findings = peakfinder.find(transcript, report=tmp_path / "report.html")
    page = visit(tmp_path / "report.html")
    with page.expect_download() as download:
        for key in "rjas":
            page.keyboard.press(key)
    download.value.save_as(tmp_path / "verdicts.csv")
    (entry,) = manifest.entries(tmp_path)
    assert entry.load(Settings()).truth == ((findings[1].start, findings[1].end),)


def test_the_keyboard_does_everything(visit, sample):
    findings, path = sample
    page = visit(path)
    for key in ("j", "j", "Space"):
        page.keyboard.press(key)
    before = played_past(page, 1, 0.1)
    for key in ("ArrowRight", "Space", "r", "j", "j", "a", "k", "k"):
        page.keyboard.press(key)
    assert paused(page) == [True] * 3
    assert page.locator("audio").nth(1).evaluate("audio => audio.currentTime") >= before + 2
    for key in ("Tab", "Tab", "Space"):  # from the first card to its Accept button
        page.keyboard.press(key)
    verdicts = saved(page, lambda: page.keyboard.press("s"))
    assert verdicts == list(map(row, findings, ["accept", "reject", "accept"]))


def test_keys_act_on_a_card_in_view(visit, sample):
    page = visit(sample[1], viewport={"width": 900, "height": 500})
    page.keyboard.press("j")
    page.locator("#peak-3").evaluate("card => card.scrollIntoView()")
    page.keyboard.press("a")
    verdicts = page.locator(".card").evaluate_all("all => all.map(card => card.dataset.verdict)")
    assert verdicts == ["", "", "accept"]


def test_a_word_plays_from_its_time_and_charged_words_are_marked(visit, sample):
    findings, path = sample
    page = visit(path)
    expect(page.locator(".card mark.painful", has_text="furious")).to_have_count(1)
    expect(page.locator(".card mark.pleasant", has_text="amazing")).to_have_count(1)
    assert not {"the", "water", "door,"} & set(page.locator(".card mark").all_inner_texts())
    peak = next(peak for peak in findings if "furious!" in peak.text)
    audio = page.locator("audio").nth(peak.rank - 1)
    audio.evaluate("audio => { audio.playbackRate = 0.1; }")
    page.locator("blockquote").get_by_text("furious!").click()
    words = findings.episode.words
    (start,) = words.start[words.text == "furious!"]
    assert played_past(page, peak.rank - 1, 0) == pytest.approx(start - (peak.start - 2), abs=0.5)


def test_a_phone_in_dark_mode_gets_a_page_that_fits(visit, sample):
    phone = {"viewport": {"width": 320, "height": 640}, "is_mobile": True, "has_touch": True}
    page = visit(sample[1], color_scheme="dark", **phone)
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    colour = page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/g)")
    assert max(map(int, colour)) < 50
    button = page.get_by_role("button", name="Accept").first
    assert button.bounding_box()["height"] >= 44
    button.tap()
    expect(button).to_have_attribute("aria-pressed", "true")


def test_without_scripts_the_browsers_own_player_shows(visit, sample):
    page = visit(sample[1], java_script_enabled=False)
    expect(page.locator("audio").first).to_be_visible()
    expect(page.get_by_role("button", name="Accept")).to_have_count(0)


def test_markup_in_names_and_words_stays_text(visit, sample, recording, tmp_path):
    findings, _ = sample
    words = findings.episode.words
    filled = np.full(len(words), MARKUP, object)
    name = f"=é,{MARKUP}"
    episode = replace(
        findings.episode, id=name, media=(), words=replace(words, text=filled, speaker=filled)
    )
    turns = replace(episode.turns, speaker=np.full(len(episode.turns), MARKUP, object))
    episode = replace(episode, turns=turns)
    peak = replace(findings[0], speaker=MARKUP, reasons=(MARKUP,))
    path = tmp_path / "report.html"
    write_report(
        replace(findings, episode=episode, peaks=(peak,), notes=(MARKUP,)), path, recording
    )
    page = visit(path, viewport={"width": 320, "height": 640})
    assert page.locator("h1").text_content() == name
    for place in (".note", ".name.talk", ".speaker", ".reasons li", "[data-at]"):
        assert page.locator(place).first.text_content() == MARKUP
    assert page.locator("img").count() == page.locator("script").count() == 1
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    page.keyboard.press("a")
    assert saved(page, page.locator("#save").click) == [row(peak, "accept", f"'{name}")]


def test_the_policy_stops_a_script_that_is_not_ours(visit, sample, tmp_path):
    path = tmp_path / "changed.html"
    added = b"<script>document.title = 'ran'</script></body>"
    path.write_bytes(sample[1].read_bytes().replace(b"</body>", added))
    assert visit(path).title() == "interview.ogg · peakfinder"
    assert "Content Security Policy" in visit.faults.pop()


@pytest.mark.parametrize(
    ("source", "sounds", "quotes"), [("interview.ogg", 3, 0), ("interview.srt", 0, 3)]
)
def test_audio_or_a_transcript_may_come_alone(visit, tmp_path, source, sounds, quotes):
    findings = peakfinder.find(SAMPLE / source, report=tmp_path / "alone.html")
    page = visit(tmp_path / "alone.html")
    assert page.locator("audio").count() == sounds
    assert page.locator("blockquote").count() == quotes
    assert page.locator(".lane.pitch").count() == bool(sounds)
    for key in ("Space", "Home", "r"):
        page.keyboard.press(key)
    assert [each["verdict"] for each in saved(page, page.locator("#save").click)] == ["reject"]
    assert page.locator(".reasons li").all_inner_texts() == [
        reason for peak in findings for reason in peak.reasons
    ]


@pytest.mark.parametrize("seconds", [0.05, 30])
def test_silence_gets_a_page_that_says_so(visit, tmp_path, seconds):
    path = tmp_path / "silence.html"
    findings = peakfinder.find(np.zeros(int(8000 * seconds)), sample_rate=8000, report=path)
    page = visit(path)
    expect(page.get_by_text("No peaks were found")).to_be_visible()
    assert page.get_by_role("note").all_inner_texts() == list(findings.notes) != []
