"""Known answers from the schemes' reference code, which are kept outside the repository."""

import json
from functools import cache
from pathlib import Path

import pytest

FOLDER = Path(__file__).resolve().parents[3] / "shared" / "vectors"


@cache
def vectors(name):
    """The parsed file; skips the test where it is absent."""
    if not (FOLDER / name).exists():
        pytest.skip(f"the reference vectors {name} are not beside the repository")
    return json.loads((FOLDER / name).read_text())
