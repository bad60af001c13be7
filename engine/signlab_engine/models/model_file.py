"""The `.signlab` model file: a magic word, a version, a checksum and one packed tree."""

import zlib

import numpy as np

from ..arrays import Tree
from ..errors import SignlabError
from ..packing import pack, unpack, with_entries

MAGIC = b"SIGNLAB"
VERSION = 1


def dumps(spec: Tree, record: bytes = b"") -> bytes:
    """`record` tells the builder which pictures the model saw. The engine never reads it."""
    return _sealed(pack(spec) + record)


def amend(content: bytes, **entries: float) -> bytes:
    """The file with these keys set. Its arrays stay as small as they are stored."""
    return _sealed(with_entries(content[16:], entries))


def _sealed(body: bytes) -> bytes:
    return MAGIC + bytes([VERSION]) + zlib.crc32(body).to_bytes(8, "little") + body


def loads(content: bytes) -> Tree:
    """The model's description, with half-precision and quantised arrays widened to float32."""
    if len(content) < 16 or not content.startswith(MAGIC):
        raise SignlabError("this is not a signlab model file")
    if content[7] != VERSION:
        raise SignlabError(
            f"the model file has format {content[7]} and this signlab reads format {VERSION}; "
            "upgrade signlab"
        )
    body = memoryview(content)[16:]  # not a copy
    if zlib.crc32(body) != int.from_bytes(content[8:16], "little"):
        raise SignlabError("the model file is damaged or cut short; copy or train it again")
    return _widen(unpack(body))


def _widen(node: Tree) -> Tree:
    if isinstance(node, dict):
        return {key: _widen(value) for key, value in node.items()}
    if isinstance(node, list):
        return [_widen(value) for value in node]
    if isinstance(node, np.ndarray) and node.dtype == np.float16:
        return node.astype(np.float32)
    return node
