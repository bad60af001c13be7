"""The per-user cache. Entries carry a checksum, so a damaged one is computed again."""

import hashlib
import json
import os
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path


def cache_dir() -> Path:
    return Path(os.environ.get("SIGNLAB_CACHE") or user_cache_path("signlab"))


def digest(content: bytes | memoryview, length: int = 16) -> str:
    return hashlib.sha256(content).hexdigest()[:length]


def write_atomic(path: Path, *parts: bytes) -> None:
    """Write so that `path` holds the old content or the new, whenever the process dies."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.urandom(4).hex()}.partial")
    try:
        with partial.open("wb") as file:
            file.writelines(parts)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def cached(namespace: str, key: Any, compute: Callable[[], bytes]) -> bytes:
    """What `compute` gave for this JSON-like `key` before, or gives now."""
    path = cache_dir() / namespace / digest(json.dumps(key, sort_keys=True).encode(), 32)
    with suppress(OSError), path.open("rb") as file:
        checksum, content = file.read(4), file.read()
        if checksum == _checksum(content):
            return content
    content = compute()
    write_atomic(path, _checksum(content), content)
    return content


def cached_json(namespace: str, key: Any, compute: Callable[[], Any]) -> Any:
    return json.loads(cached(namespace, key, lambda: json.dumps(compute()).encode()))


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content, 1).to_bytes(4)  # starts at 1, so four zero bytes are not valid
