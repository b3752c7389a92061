"""Run both papers' experiments, and write their tables and pictures into docs/first-paper.md and docs/second-paper.md.

    uv run examples/paper_pages.py DATA_DIR

A page's table is the one under a comment with its name. Pictures of public data are not copied, as its licences do not
allow that: the pages show rendered people in their place.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from first_paper import draw_people
from second_paper import draw_samples

import footfall
from footfall.training.actions import Clip

ROOT = Path(__file__).resolve().parents[1]
TABLE = re.compile(r"^<!-- (.+) -->\n(?:\|.*\n)*", re.MULTILINE)


def with_tables(page, printed):
    """Return a page's text with each named table as it was printed."""
    tables = {table[1]: table[0] for table in TABLE.finditer(printed)}
    return TABLE.sub(lambda table: tables[table[1]], page)


def run(script, *arguments):
    return subprocess.check_output([sys.executable, ROOT / "examples" / script, *arguments], encoding="utf-8")


def main(data, work):
    printed = {
        "first-paper.md": run("first_paper.py", work, data),
        "second-paper.md": run("second_paper.py", data / "actions" / "weizmann_silhouettes", "--out", work),
    }
    draw_people(footfall.demo(work / "demo").result, work / "demo", "demo", work)
    sys.path.append(str(ROOT / "benchmarks"))
    from gestures import GESTURES, write_gestures

    folder = write_gestures(work / "gestures", actors=[0], takes=1)
    draw_samples([Clip(next((folder / name).iterdir()), name, "") for name in GESTURES]).savefig(
        work / "gestures.jpg", dpi=80
    )
    for name, tables in printed.items():
        page = ROOT / "docs" / name
        page.write_text(text := with_tables(page.read_text("utf-8"), tables), "utf-8")
        for picture in re.findall(r"\]\(images/(.+?)\)", text):
            shutil.copy(work / picture, ROOT / "docs" / "images")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as work:
        main(Path(sys.argv[1]), Path(work))
