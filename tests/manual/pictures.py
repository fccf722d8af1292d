"""Make the manual's pictures from its own examples. Run `python -m tests.manual.pictures`."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from tests.manual.pages import DOCS, README, run_examples

PICTURES, TUTORIALS = DOCS / "pictures", DOCS / "tutorials"
MARGIN = 16


def photograph(report, first, last, name):
    """From the top of one element of the page to the foot of another."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 900, "height": 2000}, device_scale_factor=1.5)
        tab.goto(report.as_uri())
        top, foot = (tab.locator(part).first.bounding_box() for part in (first, last))
        clip = {
            "x": top["x"] - MARGIN,
            "y": top["y"] - MARGIN,
            "width": top["width"] + 2 * MARGIN,
            "height": foot["y"] + foot["height"] - top["y"] + MARGIN + 4,
        }
        tab.screenshot(path=PICTURES / name, clip=clip)


def draw(folder):
    for page in (README, TUTORIALS / "first-certificate.md", TUTORIALS / "every-row.md"):
        run_examples(page, folder)
    photograph(folder / "report.html", "#results", "#results table", "results.png")
    photograph(folder / "audit" / "report.html", "header", "#results table", "report.png")
    shutil.copy(folder / "margins.png", PICTURES)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        draw(Path(scratch))
