"""Each page gets the styles and strings that it can use, and scripts lose only their spaces."""

import re

import pytest
from tree_sitter import Parser

from signlab.cache import write_atomic
from signlab.files import Files
from signlab.project.project import BUILT_IN, open_project
from signlab.site.javascript import JAVASCRIPT
from signlab.site.strings import load_strings
from signlab.site.theme import add_theme

STREET = '<figure class="lab wide street" data-view="street"></figure>'


def theme_of(root):
    return add_theme(open_project(root), Files())


def styles(theme, html):
    return theme.files[theme.stylesheet_for(html)].decode()


def tokens(node):
    if node.type == "comment":
        return []
    return [token for child in node.children for token in tokens(child)] or [node.text]


def test_published_scripts_have_the_same_tokens_as_their_sources(tmp_path):
    theme, parser = theme_of(tmp_path), Parser(JAVASCRIPT)
    for path in sorted((BUILT_IN / "js").rglob("*.js")):
        name = path.relative_to(BUILT_IN / "js").as_posix()
        source, published = path.read_bytes(), theme.files[theme.script.replace("main.js", name)]
        assert len(published) < len(source)
        expected, found = (tokens(parser.parse(code).root_node) for code in (source, published))
        assert found == expected, name


def test_a_page_gets_the_styles_and_strings_of_its_own_widgets(tmp_path):
    theme, strings = theme_of(tmp_path), load_strings(open_project(tmp_path), signs=True)
    assert ".street-stage" in styles(theme, STREET) and ".train" not in styles(theme, STREET)
    assert ".street-stage" not in styles(theme, "<p>a street</p>")
    assert {"street.play", "camera.denied", "engine.offline"} <= {
        *theme.strings_for(STREET, strings)
    }
    assert "street.play" not in theme.strings_for("", strings)


def test_no_script_builds_a_key_without_naming_its_table(tmp_path):
    """The build could not tell which strings such a script needs."""
    for path in (BUILT_IN / "js").rglob("*.js"):
        assert not re.search(r"(\bt\(|strings\[)\s*`\w*\$", path.read_text()), path


@pytest.mark.parametrize(
    ("override", "html"),
    [
        ("js/mine.js", ""),
        ("templates/page.html", ""),
        ("css/mine.css", '<script type="module">import("./mine.js")</script>'),
    ],
)
def test_a_projects_own_scripts_and_layout_get_everything(tmp_path, override, html):
    write_atomic(tmp_path / "overrides" / override, b"/* mine */")
    theme, strings = theme_of(tmp_path), load_strings(open_project(tmp_path), signs=True)
    assert theme.strings_for(html, strings) == strings
    assert theme.stylesheet_for(html) == theme.stylesheet
    assert ".street-stage" in styles(theme, html) and ".train" in styles(theme, html)
