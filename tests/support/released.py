"""Files that a release wrote in format 1, and what it made of them. Never write them again."""

import json
from pathlib import Path

DATA = Path(__file__).parents[1] / "released" / "data"
EXPECTED = json.loads((DATA / "expected.json").read_text())
