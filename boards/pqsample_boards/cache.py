"""Where compiled simulations and installed tools are kept."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """``PQSAMPLE_CACHE`` if set, else the user's cache folder. It may not exist yet."""
    return Path(os.environ.get("PQSAMPLE_CACHE") or platformdirs.user_cache_dir("pqsample")).absolute()
