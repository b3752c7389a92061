"""Where things are, whichever folder a test is in."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
RELEASED = ROOT / "tests" / "released"
SHARED_DATA = ROOT.parent / "shared" / "data"
