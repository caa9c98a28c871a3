"""Other people's recordings and suites, which are no part of the project."""

import os
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[3]
RECORDINGS = Path(os.environ.get("SETTLE_RECORDINGS") or CHECKOUT.parent / "shared").resolve()


def find_or_skip(name: str, work: str) -> Path | None:
    """The folder of that name. If it is absent, says that the work is skipped."""
    folder = RECORDINGS / name
    if folder.is_dir():
        return folder
    print(f"Skipped {work}: there is no {folder} (see SETTLE_RECORDINGS)", flush=True)
    return None
