"""Make report.png from the demo's report. Needs chromium on the PATH."""

import shutil
import tempfile
from pathlib import Path

import cv2
import numpy as np
from playwright.sync_api import sync_playwright

import footfall

WIDTH = 900
HIDDEN = "nav, .formulas, #groups, .controls, [role=status], .person:nth-child(n + 4) { display: none }"

with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    report = footfall.demo(folder).report
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": WIDTH, "height": 900})
    page.goto(report.as_uri())
    page.add_style_tag(content=HIDDEN)
    whole = cv2.imdecode(np.frombuffer(page.screenshot(full_page=True), np.uint8), cv2.IMREAD_COLOR)

    def rows(first: str, last: str) -> np.ndarray:
        top, bottom = (page.locator(selector).first.bounding_box() for selector in (first, last))
        return whole[round(top["y"]) - 14 : round(bottom["y"] + bottom["height"]) + 10]

    columns = [
        np.vstack([rows("h1", ".funnel"), rows("#c1-Paths", "figure:has(.all)")]),
        np.vstack([rows(".pair h4", ".pair"), rows("#c1-Zones", ".stay"), rows("#c1-People", ".people")]),
    ]

height = max(map(len, columns))
padded = [np.pad(column, ((0, height - len(column)), (0, 0), (0, 0)), constant_values=255) for column in columns]
cv2.imwrite(str(Path(__file__).with_suffix(".png")), np.hstack(padded), [cv2.IMWRITE_PNG_COMPRESSION, 9])
