"""A site's styles and scripts, with the project's overrides."""

import re
from dataclasses import dataclass
from pathlib import Path

from signlab.cache import cached_json
from signlab.files import Files
from signlab.project.project import BUILT_IN, Project
from signlab.site.styles import Sheet, marks_in, read_sheets
from signlab.text import read_text

ENTRY, HEAD_START = "main.js", "head-start.js"
SCRIPTS = (".js", ".mjs")
VIEW = re.compile(r'data-view="([\w-]+)"')
OWN_SCRIPT = re.compile(r'<script(?! type="application/json")', re.IGNORECASE)


@dataclass(frozen=True)
class Theme:
    script: str
    head_start: str | None  # the part of it that can run before the page has been read
    preloads: list[str]  # what the script imports, so that it all loads in one round trip
    sources: list[Path]
    sheets: list[Sheet]
    string_keys: dict[str, list[str]]  # for a script and its imports: how their keys start
    foreseeable: bool  # whether an article's HTML says all that its page needs
    files: Files

    @property
    def stylesheet(self) -> str:
        """All the styles."""
        return self._add(self.sheets)

    def stylesheet_for(self, html: str) -> str:
        """Without the sheets of widgets that this article does not have."""
        if not self._foresees(html):
            return self.stylesheet
        marks = marks_in(html)
        return self._add([sheet for sheet in self.sheets if sheet.applies_to(marks)])

    def strings_for(self, html: str, strings: dict[str, str]) -> dict[str, str]:
        """Those that the scripts of this article's page can ask for."""
        if not self._foresees(html):
            return strings
        scripts = [ENTRY, *(f"views/{view}.js" for view in ("offline", *VIEW.findall(html)))]
        starts = tuple({start for name in scripts for start in self.string_keys.get(name, ())})
        return {key: text for key, text in strings.items() if key.startswith(starts)}

    def _foresees(self, html: str) -> bool:
        return self.foreseeable and not OWN_SCRIPT.search(html)

    def _add(self, sheets: list[Sheet]) -> str:
        return self.files.add("style.css", "\n".join(sheet.css for sheet in sheets).encode())


def add_theme(project: Project, files: Files) -> Theme:
    sheets = {name: path for name, path in project.theme("css").items() if name.endswith(".css")}
    paths = project.theme("js")
    texts = {name: read_text(path) for name, path in paths.items() if name.endswith(SCRIPTS)}
    own = [name for name in texts if not paths[name].is_relative_to(BUILT_IN)]
    scripts, preloads, keys = cached_json("scripts", [texts, own], lambda: _prepare(texts, own))
    data = [name for name in paths if name.endswith((".json", ".wasm"))]
    contents = {name: text.encode() for name, text in scripts.items()}
    folder = files.add_folder("js", contents | {name: paths[name].read_bytes() for name in data})
    layout = project.theme("templates")["page.html"]
    own_layout = read_text(layout) != read_text(BUILT_IN / "templates" / layout.name)
    return Theme(
        script=f"{folder}/{ENTRY}",
        head_start=None if own else f"{folder}/{HEAD_START}",  # theirs might not take it over
        preloads=[f"{folder}/{name}" for name in preloads],
        sources=[*sheets.values(), *(paths[name] for name in [*texts, *data])],
        sheets=read_sheets(sheets),
        string_keys=keys,
        foreseeable=not own and not own_layout,
        files=files,
    )


def _prepare(
    texts: dict[str, str], own: list[str]
) -> tuple[dict[str, str], list[str], dict[str, list[str]]]:
    """The scripts as they are published, those that the first one imports, and `string_keys`."""
    from rjsmin import jsmin

    from signlab.site.javascript import dotted_words, with_imports

    scripts = {name: text if name in own else jsmin(text) for name, text in texts.items()}
    needs, words = with_imports(texts), {name: dotted_words(text) for name, text in texts.items()}
    keys = {name: sorted({word for each in needs[name] for word in words[each]}) for name in texts}
    return scripts, needs[ENTRY][1:], keys
