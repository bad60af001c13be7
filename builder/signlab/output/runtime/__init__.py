"""The Python runtime that the site ships: Pyodide, a trimmed library, NumPy and the engine."""

import gzip
import json
from pathlib import Path
from typing import Any, NamedTuple

import deflate
import numpy as np
from filelock import FileLock

import signlab_engine
from signlab.cache import cache_dir, cached, digest
from signlab.simd.catalogue import build_routines
from signlab_engine.packing import pack

from .library import PACKAGES, Layer, build_library, module_name, unzip, zip_up
from .notices import read_notices
from .precompile import Module, precompile
from .stock import place, stock_folder

_ENGINE = Path(signlab_engine.__file__).parent


class Runtime(NamedTuple):
    files: dict[str, Path]  # by path in the site
    config: dict[str, Any]  # for js/python.js: part -> {"url", "bytes"}
    notices: list[tuple[str, str]]  # title, licence text


def prepare_runtime() -> Runtime:
    """The runtime's files, from the per-user cache. Only the first call needs the network."""
    builder = _fingerprint(Path(__file__).parent)
    with FileLock(cache_dir() / "locks" / "runtime"):  # a second build waits, and reuses the work
        parts = unzip(cached("runtime", builder, _build_runtime))
        key = [builder, _fingerprint(_ENGINE)]
        engine = cached("runtime", key, lambda: _build_engine(parts["standard"]))
    notices = [(title, text) for title, text in json.loads(parts.pop("notices"))]
    folder = f"assets/runtime-{parts.pop('version').decode()}"
    urls = {name: f"{folder}/{name}.bin" for name in parts}
    parts["engine"], urls["engine"] = engine, f"assets/engine-{digest(engine, 10)}.bin"

    files = place(cache_dir() / "runtime" / "site", {urls[name]: parts[name] for name in parts})
    config = {name: {"url": urls[name], "bytes": len(parts[name])} for name in parts}
    return Runtime(files, config, notices)


def _fingerprint(package: Path) -> list[tuple[str, str]]:
    return [
        (path.relative_to(package).as_posix(), digest(path.read_bytes()))
        for path in sorted(package.rglob("*"))
        if path.suffix in (".py", ".mjs", ".patch", ".txt")
    ]


def _build_runtime() -> bytes:
    stock = stock_folder()
    library = build_library(stock)
    lock = json.loads((stock / "pyodide-lock.json").read_bytes())
    scripts = {
        "loader": _leaf((stock / "pyodide.mjs").read_bytes()),
        "module": _leaf((stock / "pyodide.asm.mjs").read_bytes()),
        "lock": {"info": lock["info"], "packages": {}},  # so it can fetch no package
    }
    parts = {
        "wasm": _squeeze((stock / "pyodide.asm.wasm").read_bytes()),
        "scripts": _squeeze(pack(scripts)),
        "standard": _squeeze(library.standard),
        "numpy": _pack_layer(library.numpy),
        "rest": _pack_layer(library.rest),
    }
    parts["version"] = digest(b"".join(parts.values()), 10).encode()
    parts["notices"] = json.dumps(read_notices(stock)).encode()
    return zip_up(parts)


def _build_engine(standard: bytes) -> bytes:
    modules = {}
    for path in sorted(_ENGINE.rglob("*.py")):
        inside = f"{PACKAGES}/{path.relative_to(_ENGINE.parent).as_posix()}"
        modules[module_name(inside)] = Module(inside, path.read_text("utf-8"))
    compiled = precompile({"engine": modules}, gzip.decompress(standard))
    routines = [_leaf(module) for module in build_routines()]
    return _pack_layer(Layer(compiled["engine"], {}), routines=routines)


def _pack_layer(layer: Layer, **more: Any) -> bytes:
    files = {path: _leaf(content) for path, content in layer.files.items()}
    return _squeeze(pack({"bundle": _leaf(layer.bundle), "files": files, **more}))


def _leaf(content: bytes) -> Any:
    return np.frombuffer(content, np.uint8)


def _squeeze(content: bytes) -> bytes:
    """Compressed by us, since a host may not do it. The checksum also exposes a bad download."""
    return bytes(deflate.gzip_compress(content, 10))  # 4% smaller than zlib's best
