"""Pages in headless Chromium, opened from disk."""

import os
import re
import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.exports.report.examples import (
    MARKUP,
    example,
    notebook_html,
    restated,
    voted,
    write_report,
)
from tests.exports.report.studies import study

A4_TEXT_WIDTH = 657  # 174 mm, in CSS pixels


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("no chromium on PATH; on Debian, install it with apt-get install chromium")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program)
        yield chromium
        chromium.close()


@pytest.fixture(scope="module")
def tab(browser):
    """The page's own security policy is off, so that it cannot hide a fault in the escaping."""
    tab = browser.new_context(offline=True, bypass_csp=True).new_page()
    tab.events = []
    tab.on("request", lambda request: tab.events.append(request.url))
    tab.on("console", lambda message: tab.events.append(message.text))
    tab.on("pageerror", lambda error: tab.events.append(error.message))
    return tab


def visit(tab, path):
    """What the browser fetched or complained of, other than the file itself."""
    tab.events.clear()
    tab.goto(path.as_uri())
    return [event for event in tab.events if event != path.as_uri()]


def test_the_browser_would_notice_a_fetch_and_a_script(tab, tmp_path):
    path = tmp_path / "page.html"
    write_report(example("binomial"), path)
    path.write_bytes(path.read_bytes().replace(b"<main>", "".join(MARKUP).encode()))
    assert (tmp_path / "x.png").as_uri() in visit(tab, path)
    assert tab.title() == "ran"


def test_the_page_fetches_nothing_and_markup_stays_text(tab, tmp_path):
    path = tmp_path / "page.html"
    write_report(example("markup"), path, name="<script>.json")
    assert visit(tab, path) == []
    assert tab.title() == "Certificate: <script>.json"
    assert tab.locator("script, img, [src], [href]:not([href='data:,'])").count() == 0
    assert tab.locator("#classes bdi").all_inner_texts() == sorted(MARKUP)
    assert tab.locator("#margins rect.wrong").first.is_visible()

    path.write_text(f"<meta charset=utf-8>{notebook_html(example('markup'))}", encoding="utf-8")
    assert visit(tab, path) == []
    assert tab.locator("#classes bdi").all_inner_texts() == sorted(MARKUP)


def test_a_study_fetches_nothing_and_its_markup_stays_text(tab, tmp_path):
    write_report(study("markup"), path := tmp_path / "page.html")
    assert visit(tab, path) == []
    assert tab.locator("script, img, [src], [href]:not([href='data:,'])").count() == 0
    assert tab.locator("#claims .group > bdi").all_inner_texts() == sorted(MARKUP)


@pytest.mark.parametrize(("media", "width"), [("screen", 375), ("print", A4_TEXT_WIDTH)])
def test_nothing_runs_off_a_phone_or_a_sheet(media, width, tab, tmp_path):
    tab.emulate_media(media=media)
    tab.set_viewport_size({"width": width, "height": 600})
    long_names = voted(classes=("long" * 60, "short"), method="averaging-binomial", per_class=True)
    long_number = restated("sharp", delta="0." + "1" * 300)
    studies = map(study, ("long", "groups", "no-goal", "vacuous", "all-goals-failed"))
    for certificate in (long_names(), long_number, example("out-of-bag"), *studies):
        write_report(certificate, tmp_path / "page.html")
        assert visit(tab, tmp_path / "page.html") == []
        assert tab.evaluate("document.documentElement.scrollWidth") == width


def test_the_page_prints_on_a_few_sheets(tab, tmp_path):
    write_report(example("sharp"), tmp_path / "page.html")
    visit(tab, tmp_path / "page.html")
    tab.emulate_media(media="print")
    assert 1 <= len(re.findall(rb"/Type /Page\b", tab.pdf(format="A4"))) <= 3
