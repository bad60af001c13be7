"""Trained models with their cards, and the drawn signs."""

from functools import cache
from pathlib import Path

_FOLDER = Path(__file__).parent


@cache
def class_names() -> tuple[str, ...]:
    """The names of GTSRB's classes; a name's index is its class id."""
    return tuple((_FOLDER / "classes.txt").read_text(encoding="utf-8").splitlines())


def sign_svg(class_id: int) -> str:
    """The drawing of one class, as an SVG document."""
    return (_FOLDER / "signs" / f"{class_id:02d}.svg").read_text(encoding="utf-8")
