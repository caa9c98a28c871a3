"""What the command is given, in every check."""

import os
import shutil
from pathlib import Path

KEY = "dummy-key-0123456789"


def environment(home: Path) -> dict[str, str]:
    """One in which no real key, proxy or profile can be found."""
    kept = {name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH") if name in os.environ}
    return kept | {"HOME": str(home), "SETTLE_API_KEY": KEY}


def program(name: str) -> Path:
    """The type of an argument that names a program, which may then be run from any folder."""
    found = shutil.which(name)
    if not found:
        raise ValueError(name)
    return Path(found).resolve()
