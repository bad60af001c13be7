"""The engine's own source, highlighted for the page."""

from importlib.resources import files

from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from signlab.cache import cached
from signlab.config import suggest
from signlab_engine.errors import SignlabError


def listing(module: str) -> Markup:
    """An engine module as spans of Pygments' classes, which css/lab.css colours."""
    sources = {path.name: path for path in files("signlab_engine").iterdir() if path.is_file()}
    if module not in sources:
        raise SignlabError(f"the engine has no file {module!r}; {suggest(module, sorted(sources))}")
    source = sources[module].read_text(encoding="utf-8")

    def render() -> bytes:
        return highlight(source, PythonLexer(), HtmlFormatter(nowrap=True)).encode()

    return Markup(cached("listings", source, render).decode())
