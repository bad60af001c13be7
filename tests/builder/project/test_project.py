import json
import re
import shutil
import subprocess
import sys
import time
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import numpy as np
import pytest
from bs4 import BeautifulSoup
from click.testing import CliRunner
from PIL import Image

import signlab
from signlab.cache import write_atomic
from signlab.cli import main
from signlab.datasets.images import set_up_pillow
from signlab.models.stored import SHIPPED


def text_of(page):
    soup = BeautifulSoup(page.read_text(), "html.parser")
    return " ".join(soup.find("body").get_text(" ").split())


def prepend(path, text):
    path.write_text(text + "\n" + path.read_text())


def test_a_new_project_learns_and_speaks_only_of_its_own_data(own_project):
    assert signlab.evaluate(project=own_project)["accuracy"] >= 0.9
    for page in (own_project / "dist").glob("*.html"):
        if page.name != "notices.html":
            assert not re.findall(r"(?i)German|GTSRB|43 classes|traffic|\broad", text_of(page))
    published = (own_project / ".signlab/published.txt").read_text().split()
    assert published and all((own_project.parent / "digits" / n).is_file() for n in published)
    everything = b"".join(p.read_bytes() for p in (own_project / "dist").rglob("*") if p.is_file())
    assert published[0].encode() not in everything
    assert str(own_project.parent).encode() not in everything


def test_new_replaces_nothing(project):
    (project / "pages/index.md").write_text("# Mine")
    (project / "signlab.toml").unlink()
    result = CliRunner().invoke(main, ["new", str(project), "--data", str(project / "../digits")])
    assert result.exit_code == 1 and "exists already" in result.stderr
    assert (project / "pages/index.md").read_text() == "# Mine"


def test_class_names_stay_text_in_prose(project):
    page = "# T\n\n{% for c in site.classes %}\n{{ c.label }}\n{% endfor %}"
    (project / "pages/names.md").write_text(page)
    built = signlab.build(project)
    main = BeautifulSoup((built.out / "names.html").read_text(), "html.parser").find("main")
    assert [p.text for p in main.find_all("p")] == signlab.load_model("hog-svm", project).classes


def test_strings_styles_and_templates_can_be_overridden(project):
    write_atomic(project / "overrides/strings.toml", '[control]\nrotate = "Drehen ü"'.encode())
    write_atomic(project / "overrides/css/0-mine.css", b":root{--accent:teal}")
    layout = b'{% extends "built-in/page.html" %}{% block footer %}My footer{% endblock %}'
    write_atomic(project / "overrides/templates/page.html", layout)
    out = signlab.build(project).out
    assert "Drehen ü" in text_of(out / "index.html") and "My footer" in text_of(out / "index.html")
    assert next(out.glob("assets/style-*.css")).read_text().endswith("teal}")


def test_a_projects_own_widget_takes_any_option(project):
    write_atomic(project / "overrides/templates/part.html", b"<p>{{ colour|default }}</p>")
    write_atomic(
        project / "overrides/templates/widgets/matrix.html", b'{% include ["part.html"] %}'
    )
    write_atomic(project / "pages/own.md", b'{{ widget("matrix", colour="Teal", unused=1) }}')
    assert "Teal" in text_of(signlab.build(project).out / "own.html")


def test_an_option_that_does_nothing_is_pointed_out(project, caplog):
    write_atomic(
        project / "pages/own.md", b'{{ widget("demo") }}\n\n{{ widget("matrix", count=3) }}'
    )
    assert (signlab.build(project).out / "own.html").exists()
    assert "the widget 'matrix' has no option 'count'; choose from 'caption', 'id'" in caplog.text


def test_files_as_windows_saves_them_give_the_same_site(project):
    before = (project / "dist/index.html").read_bytes()
    for path in (project / "signlab.toml", project / "pages/index.md"):
        path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
    (project / "pages/._index.md").write_bytes(b"\0\5\26\7\xff")
    assert (signlab.build(project).out / "index.html").read_bytes() == before


@pytest.mark.parametrize(("name", "kind"), [("photo.JPG", "JPEG"), ("photo.heic", "HEIF")])
def test_a_photo_beside_the_pages_loses_its_metadata(project, name, kind):
    set_up_pillow()
    exif = Image.Exif()
    exif[0x010F], exif[0x0112] = "Secret camera", 6
    Image.new("RGB", (40, 20)).save(project / "pages" / name, kind, exif=exif.tobytes())
    (project / "pages/a.md").write_text(f"![A photo]({name})")
    published = signlab.build(project).out / name
    assert b"Secret" not in published.read_bytes()
    assert Image.open(published).size == (20, 40)


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("signlab.toml", 'titel = "x"', "unknown key 'titel'; did you mean 'title'"),
        ("signlab.toml", 'size = "big"', "key 'size' is 'big'; it should be a valid integer"),
        ("signlab.toml", "\nsize = big", "line 2"),
        ("signlab.toml", 'first_class = "Uberholen"', "'first_class'.*did you mean 'Überholen'"),
        ("signlab.toml", 'nav = ["indx.md"]', "'nav'.*did you mean 'index.md'"),
        ("pages/index.md", '\n\n{{ widget("matrx") }}', "line 3: .*did you mean 'matrix'"),
        ("pages/index.md", '{{ widget("demo", model="a") }}', "line 1: .*did you mean 'models'"),
        ("pages/index.md", '\n{{ widget("mistakes", cuont=3) }}', "line 2: .*did you mean 'count'"),
        ("pages/index.md", "\n{{ site.nothing }}", "line 2: .*nothing"),
        ("pages/index.md", "\n{{ 1 + }}", "line 2: "),
        ("pages/index.md", "\n[x](labb.md)\n", "line 2: .*did you mean 'lab.md'"),
        ("overrides/strings.toml", 'demo.rest = "x"', "did you mean 'demo.reset'"),
        ("overrides/strings.toml", 'unit.blur = "{vlue}"', "did you mean 'value'"),
    ],
)
def test_a_mistake_names_its_file_and_fix_and_keeps_the_site(project, file, text, message):
    before = (project / "dist/index.html").read_bytes()
    (project / "overrides").mkdir()
    (project / file).touch()
    prepend(project / file, text)
    with pytest.raises(signlab.SignlabError, match=f"{file}.*{message}"):
        signlab.build(project)
    assert (project / "dist/index.html").read_bytes() == before


def test_a_model_of_other_classes_is_an_error(project):
    with pytest.raises(signlab.SignlabError, match="differ from the data's"):
        signlab.evaluate("lenet", project=project)
    shutil.copy(SHIPPED / "lenet.signlab", project / "models/hog-svm.signlab")
    with pytest.raises(signlab.SignlabError, match="differ from the data's"):
        signlab.build(project)


def test_an_untrained_project_does_not_borrow_the_sign_model(project):
    shutil.rmtree(project / "models")
    with pytest.raises(signlab.SignlabError, match="run `signlab train hog-svm`"):
        next(signlab.predict(project / "../digits", project=project))


@pytest.mark.slow
def test_a_model_smaller_than_the_pictures_is_still_tested_on_held_out_ones(project):
    before = signlab.evaluate(project=project)["images"]
    prepend(project / "signlab.toml", "size = 64")
    signlab.build(project, train=["hog-svm"])
    assert signlab.evaluate(project=project)["images"] == before


def test_a_new_split_never_tests_on_old_training_pictures(project):
    from signlab.project.project import open_project

    old = open_project(project).dataset().split("test").names
    prepend(project / "signlab.toml", "seed = 1")
    new = open_project(project).dataset().split("test").names
    assert len(set(old) & set(new)) < len(new)
    assert 0.8 * len(old) < signlab.evaluate(project=project)["images"] <= len(old)
    assert np.isin(signlab.build(project).published, old).all()


def test_serve_rebuilds_shows_errors_and_keeps_going(project):
    command = [sys.executable, "-u", "-m", "signlab", "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=project, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = next(m[0] for line in server.stdout if (m := re.search(r"http://\S+", line)))
            assert url.startswith("http://127.0.0.1:")

            def wait_for(text):
                for _ in range(600):
                    page = urlopen(Request(url, headers={"Accept": "text/html"})).read().decode()
                    if text in page:
                        return page
                    time.sleep(0.1)
                pytest.fail(f"the page never showed {text!r}")

            (project / "pages/index.md").write_text('# Hello\n{{ widget("<b>") }}')
            assert "&lt;b&gt;" in wait_for("index.md, line 2")
            (project / "pages/index.md").write_text("# Mended")
            assert "reloadOnChange" in wait_for("Mended")
            assert "showFileNames" in wait_for("Mended")
            names = json.load(urlopen(f"{url}.signlab/file-names")).values()
            assert names and all((project / "../digits" / name).is_file() for name in names)
            published = b"".join(p.read_bytes() for p in project.glob("dist/**/*.*") if p.is_file())
            assert not any(f'"{name}"'.encode() in published for name in names)
            with pytest.raises(HTTPError, match="403"):
                urlopen(Request(url, headers={"Host": "example.org"}))
        finally:
            server.kill()
