"""The licences of what the runtime contains."""

from pathlib import Path


def read_notices(stock: Path) -> list[tuple[str, str]]:
    return []
