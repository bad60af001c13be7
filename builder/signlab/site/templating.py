"""The Jinja environment of widgets and pages: what they can call."""

import logging
import re
from collections.abc import Callable, Iterable
from difflib import get_close_matches
from functools import cache, partial
from pathlib import Path
from typing import Any

import jinja2
from jinja2.meta import find_undeclared_variables as undeclared
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.gfm_autolink import gfm_autolink_plugin

from signlab.cache import cache_dir, cached_json, digest
from signlab.evaluation import measures
from signlab.project.project import BUILT_IN
from signlab.project.tables import suggest
from signlab.site.challenges import challenges
from signlab.site.figures import classic, examples, known, training
from signlab.site.figures.atlas import atlas
from signlab.site.figures.chart import chart
from signlab.site.figures.preview import preview_url
from signlab.site.listing import listing
from signlab.site.site import Site
from signlab.site.street import street_chapter
from signlab.site.writing import braces
from signlab.site.writing.dialect import FIGURE_ID, label
from signlab.text import read_text
from signlab_engine.errors import SignlabError


def template_cache(kind: str) -> jinja2.BytecodeCache:
    """Compiling is a third of a rebuild's time. Jinja keys on the source; we add the compiler."""
    folder = cache_dir() / "templates"
    folder.mkdir(parents=True, exist_ok=True)
    here = Path(__file__)
    code = b"".join(
        Path(f).read_bytes() for f in (here, here.with_stem("article"), braces.__file__)
    )
    version = digest(jinja2.__version__.encode() + code)
    return jinja2.FileSystemBytecodeCache(str(folder), f"{kind}-{version}-%s")


def environment(site: Site) -> jinja2.Environment:
    templates = site.project.theme("templates")

    def source(name: str) -> tuple[str, str, None] | None:
        """`built-in/NAME` lets an override extend the template that it replaces."""
        path = templates.get(name, BUILT_IN / "templates" / name.removeprefix("built-in/"))
        return (read_text(path), str(path), None) if path.is_file() else None

    env = jinja2.Environment(
        loader=jinja2.FunctionLoader(source),
        bytecode_cache=template_cache("layout"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        extensions=["jinja2.ext.do"],
    )
    widgets = [Path(name).stem for name in templates if name.startswith("widgets/")]

    @cache
    def options_of(name: str) -> list[str] | None:
        """The names that a built-in widget reads and does not set. None for a project's own."""
        path = templates[f"widgets/{name}.html"]
        if not path.is_relative_to(BUILT_IN):
            return None
        text = read_text(path)
        read = cached_json("options", text, lambda: sorted(undeclared(env.parse(text))))
        return sorted({"id", "caption", *read} - env.globals.keys())

    def widget(name: str, /, **options: Any) -> Markup:
        if name not in widgets:
            raise SignlabError(f"there is no widget {name!r}; {suggest(name, widgets)}")
        if offered := options_of(name):
            _check_options(name, options, offered)
        html = env.get_template(f"widgets/{name}.html").render(options)
        numbered = html.strip() and FIGURE_ID.fullmatch(str(options.get("id")))
        return Markup(_numbered(html, options["id"]) if numbered else html)

    env.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    numerals = site.strings.numerals
    for write in (numerals.number, numerals.decimal, numerals.percent, numerals.bytes):
        env.filters[write.__name__] = _never_compiled_in(write)
    env.filters["translated"] = _never_compiled_in(site.strings.translated)
    env.globals.update(
        site=site,
        credit=_with_links(site.config.credit) or site.strings.translated(site.data.credit),
        t=site.strings.text,
        widget=widget,
        chart=partial(chart, language=site.config.language),
        atlas=atlas,
        examples=examples,
        training=training,
        classic=classic,
        known=known,
        street=cache(partial(street_chapter, site)),
        challenges=challenges,
        listing=listing,
        mistakes=measures.mistakes,
        preview_url=preview_url,
    )
    return env


def _check_options(widget: str, options: Iterable[str], offered: list[str]) -> None:
    """A slip of the pen would show something else than was meant. Other options do no harm."""
    for option in sorted(set(options) - set(offered)):
        fault = f"the widget {widget!r} has no option {option!r}; {suggest(option, offered)}"
        if get_close_matches(option, offered):
            raise SignlabError(fault)
        logging.getLogger(__name__).warning("%s", fault)


def _never_compiled_in(function: Callable[..., str]) -> Callable[..., str]:
    """Jinja would work out `0.5|percent` once, and cache it for sites in other languages too."""
    return jinja2.pass_context(lambda _, /, *values, **options: function(*values, **options))


def _numbered(html: str, name: str) -> str:
    """A widget with the id that references lead to, and with a number before its caption."""
    if "<figcaption>" not in html:
        raise SignlabError(f'{name!r} has no caption to put its number in; add caption="..."')
    html = html.replace("<figcaption>", f"<figcaption>{label(name)}")
    return re.sub(r"<(figure(?![^>]* id=)|figcaption)\b", rf'<\1 id="{name}"', html, count=1)


def _with_links(text: str) -> Markup:
    """Text in which [words](https://...) and bare addresses are links, and nothing else is."""
    md = MarkdownIt("zero").enable(["link", "autolink"]).use(gfm_autolink_plugin)
    return Markup(md.renderInline(text))
