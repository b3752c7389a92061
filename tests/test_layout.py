"""The tree is laid out as the architecture page says."""

import ast
import re
from collections import defaultdict

from support.paths import ROOT

SOURCE, TESTS = ROOT / "src" / "footfall", ROOT / "tests"
PACKAGES = sorted(path.parent.relative_to(SOURCE) for path in SOURCE.glob("*/**/__init__.py"))


def test_no_class_name_is_defined_twice():
    places = defaultdict(list)
    for path in SOURCE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ClassDef):
                places[node.name].append(f"{path.relative_to(SOURCE)}:{node.lineno}")
    assert "Result" in places
    assert {name: found for name, found in places.items() if len(found) > 1} == {}


def test_the_architecture_page_names_every_package():
    """A name counts where it is written as code, alone or in a path: `studio`, `api/studio/` or `api.studio`."""
    page = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    code = " ".join(re.findall(r"```.*?```|`[^`]+`", page, re.DOTALL))
    assert PACKAGES
    assert [str(package) for package in PACKAGES if package.name not in re.findall(r"\w+", code)] == []


def test_every_folder_of_tests_mirrors_a_package():
    folders = {path.parent.relative_to(TESTS) for path in TESTS.glob("*/**/*.py")}
    mirrors = [folder for folder in folders if folder.parts[0] not in ("released", "support")]
    assert mirrors
    assert [str(folder) for folder in mirrors if folder not in PACKAGES] == []
