"""Style sheets, and which of them an article needs.

A *mark* is a class or a `data-` attribute. A selector can only match a page that has all its marks.
"""

import re
from pathlib import Path
from typing import NamedTuple

import rcssmin

from signlab.project.project import BUILT_IN
from signlab.text import read_text

MARK = re.compile(r"\.([a-z][\w-]*)|\[(data-[\w-]+)")
SELECTORS = re.compile(r"(?<=[{}])([^{}@;]+)\{")
CHOICE = re.compile(r"\([^()]*\)")  # as in :is(a, b) and :not(a), whose marks need not be there


class Sheet(NamedTuple):
    css: str
    selectors: list[set[str]] | None = None  # the marks of each; None if every page gets it

    def applies_to(self, marks: set[str]) -> bool:
        return self.selectors is None or any(selector <= marks for selector in self.selectors)


def read_sheets(paths: dict[str, Path]) -> list[Sheet]:
    """The built-in ones, or what replaces them, and then the project's others."""
    order = sorted(paths, key=lambda name: (not (BUILT_IN / "css" / name).exists(), name))
    return [_read(paths[name]) for name in order]


def _read(path: Path) -> Sheet:
    if not path.is_relative_to(BUILT_IN):
        return Sheet(read_text(path))
    css = rcssmin.cssmin(read_text(path))
    if path.name[0].isdigit():  # the numbered sheets style the layout too
        return Sheet(css)
    lists = ",".join(SELECTORS.findall("}" + css))
    while CHOICE.search(lists):
        lists = CHOICE.sub("", lists)
    return Sheet(css, [set(map("".join, MARK.findall(each))) for each in lists.split(",")])


def marks_in(html: str) -> set[str]:
    classes = re.findall(r"""class=(?:"([^"]*)|'([^']*)|([\w-]+))""", html)
    return {*" ".join(map("".join, set(classes))).split(), *re.findall(r"data-[\w-]+", html)}
