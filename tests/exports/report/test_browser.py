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
    single,
    voted,
    write_report,
)
from tests.exports.report.studies import numbered, of_classes, study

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
    for place in "#claims .group > bdi", "#each-group .group > bdi":
        assert tab.locator(place).all_inner_texts() == sorted(MARKUP)
    assert set(MARKUP) <= set(tab.locator("#stated dd").all_inner_texts())
    assert MARKUP[0] in tab.locator("#recorded bdi").all_inner_texts()


@pytest.mark.parametrize("more", [0, 30])
def test_markup_in_classes_stays_text_in_every_form_of_the_matrix(more, tab, tmp_path):
    write_report(of_classes([*MARKUP, *numbered(more)]), path := tmp_path / "page.html")
    assert visit(tab, path) == []
    assert tab.locator("script, img").count() == 0
    assert set(MARKUP) <= set(tab.locator("#confusion th[scope=row]").all_text_contents())


@pytest.mark.parametrize(("media", "width"), [("screen", 360), ("print", A4_TEXT_WIDTH)])
def test_nothing_runs_off_a_phone_or_a_sheet(media, width, tab, tmp_path):
    tab.emulate_media(media=media)
    tab.set_viewport_size({"width": width, "height": 600})
    long_names = voted(classes=("long" * 60, "short"), method="averaging-binomial", per_class=True)
    long_number = restated("sharp", delta="0." + "1" * 300)
    names = "long", "one", "buried", "no-goal", "vacuous", "all-goals-failed", "markup"
    studies = map(study, (*names, "10-classes", "50-classes", "markup-classes"))
    for certificate in (long_names(), long_number, example("out-of-bag"), single()(), *studies):
        write_report(certificate, tmp_path / "page.html")
        assert visit(tab, tmp_path / "page.html") == []
        assert tab.evaluate("document.documentElement.scrollWidth") == width


@pytest.mark.parametrize(
    ("name", "on_a_phone", "on_paper"),
    [
        ("one", "matrix", "matrix"),
        ("10-classes", "by-class", "matrix"),
        ("50-classes", "by-class", "by-class"),
    ],
)
def test_one_table_of_confusion_is_seen(name, on_a_phone, on_paper, tab, tmp_path):
    write_report(study(name), tmp_path / "page.html")
    visit(tab, tmp_path / "page.html")
    for media, width, form in ("screen", 360, on_a_phone), ("print", A4_TEXT_WIDTH, on_paper):
        tab.emulate_media(media=media)
        tab.set_viewport_size({"width": width, "height": 600})
        assert tab.locator("#confusion table:visible").get_attribute("class") == form


@pytest.mark.parametrize(("name", "news"), [("buried", "specificity"), ("vacuous", "vacuous")])
def test_bad_news_is_on_a_phones_first_screen(name, news, tab, tmp_path):
    write_report(study(name), tmp_path / "page.html")
    tab.emulate_media(media="screen")
    tab.set_viewport_size({"width": 360, "height": 640})
    visit(tab, tmp_path / "page.html")
    box = tab.locator("#claim li", has_text=news).bounding_box()
    assert box["y"] + box["height"] < 640


def test_the_page_prints_on_a_few_sheets(tab, tmp_path):
    for certificate, most in (example("sharp"), 3), (study("one"), 4), (study("buried"), 8):
        write_report(certificate, tmp_path / "page.html")
        visit(tab, tmp_path / "page.html")
        tab.emulate_media(media="print")
        assert 1 <= len(re.findall(rb"/Type /Page\b", tab.pdf(format="A4"))) <= most
    assert tab.locator("#signature").is_visible()
