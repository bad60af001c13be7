"""What the build needs to know about a script, from a real parser."""

import posixpath
import re

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser, Query, QueryCursor

JAVASCRIPT = Language(tree_sitter_javascript.language())
IMPORTS = Query(JAVASCRIPT, "(_ source: (string (string_fragment) @found))")
TEXTS = Query(JAVASCRIPT, "(string_fragment) @found")


def with_imports(scripts: dict[str, str]) -> dict[str, list[str]]:
    """For each script: itself, and all that it imports, directly or not."""
    direct = {
        name: [
            posixpath.normpath(posixpath.join(posixpath.dirname(name), target))
            for target in _texts(IMPORTS, script)
        ]
        for name, script in scripts.items()
    }
    whole = {name: [name] for name in scripts}
    for needed in whole.values():
        for name in needed:
            needed += [n for n in dict.fromkeys(direct[name]) if n in scripts and n not in needed]
    return whole


def dotted_words(script: str) -> list[str]:
    """Texts such as "demo.reset", and the "mark." of `mark.${kind}`."""
    return [text for text in _texts(TEXTS, script) if re.fullmatch(r"\w+\.[\w.]*", text)]


def _texts(query: Query, script: str) -> list[str]:
    return [(node.text or b"").decode() for node in _find(query, script.encode())]


def _find(query: Query, code: bytes) -> list[Node]:
    found = QueryCursor(query).captures(Parser(JAVASCRIPT).parse(code).root_node)
    return sorted(found.get("found", []), key=lambda node: node.start_byte)
