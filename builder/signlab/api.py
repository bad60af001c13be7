"""signlab from Python. The command line is a thin layer over these functions."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from signlab.models.stored import SHIPPED, StoredModel, find_model, model_class_ids
from signlab_engine.errors import SignlabError
from signlab_engine.models.model import Model

if TYPE_CHECKING:
    from signlab.building import Built

Place = str | os.PathLike[str]
FILES_AT_A_TIME = 2048


def load_model(model: Place, project: Place = ".") -> Model:
    """A model by name or file. Its `predict` takes uint8 RGB arrays of any size."""
    return _choose(model, Path(project))[0].model


def predict(
    paths: Place | Iterable[Place], model: Place | None = None, project: Place = "."
) -> Iterator[dict[str, Any]]:
    """One answer for each picture in the given files and folders."""
    from signlab.datasets.images import read_images
    from signlab.datasets.picture_files import find_images
    from signlab.evaluation.measures import predict_as_read

    stored, labels = _choose(model, Path(project))
    labels = stored.card.get("data", {}).get("class_names", {}) | labels
    files = find_images(_paths(paths))

    def read(batch: list[Path], chunk: slice) -> Any:
        return read_images(batch[chunk], stored.model.fit)

    for start in range(0, len(files), FILES_AT_A_TIME):
        batch = files[start : start + FILES_AT_A_TIME]
        class_ids, scores, shares = predict_as_read(stored.model, partial(read, batch), len(batch))
        known = stored.model.knows(scores)
        for row, file in enumerate(batch):
            name = stored.model.classes[class_ids[row]]
            yield {
                "file": str(file),
                "model": stored.name,
                "class_id": int(class_ids[row]),
                "class": labels.get(name, name),
                "confidence": None if shares is None else float(shares[row].max()),
                "score": float(scores[row].max()),
                "known": known[row],
            }


def find(
    paths: Place | Iterable[Place],
    model: Place | None = None,
    project: Place = ".",
    *,
    min_score: float | None = None,
    draw: Place | None = None,
) -> Iterator[dict[str, Any]]:
    """The signs in each photo, best first. `draw` is a folder for copies with the boxes on."""
    from signlab.street.finding import find_in_files
    from signlab.street.stored import read_finder

    finder = read_finder(Path(project)).finder
    reader, labels = _reader(model, Path(project), finder.reader)
    lowest = finder.min_score if min_score is None else min_score
    folder = None if draw is None else Path(draw)
    return find_in_files(_paths(paths), finder, reader.model, labels, lowest, folder)


def evaluate(
    model: Place | Sequence[Place] | None = None,
    data: Place | None = None,
    project: Place = ".",
    *,
    download: bool = False,
    by: str | Iterable[str] = (),
    csv: Place | None = None,
    everything: bool = False,
    scenes: Place | None = None,
) -> dict[str, Any]:
    """A model's results on the held-out pictures of a data set; for a list, a comparison.

    With `scenes`, the finder's results on them, with the model as its reader.
    """
    from signlab.evaluation.checking import Request, check_models
    from signlab.project.project import open_project

    names = [model] if isinstance(model, str | os.PathLike | None) else model
    if scenes is not None:
        if by or csv or everything:
            raise SignlabError("--by, --csv and --all are for single pictures, not for --scenes")
        return _evaluate_finder(names, Path(scenes), Path(project))
    opened = open_project(Path(project), _data(data))
    chosen = [_choose(name, Path(project), _data(data)) for name in names or [None]]
    columns = [by] if isinstance(by, str) else list(by)
    request = Request(columns, None if csv is None else Path(csv), everything)
    report = check_models(opened, [stored for stored, _ in chosen], download, request)
    return report if names is model else report["models"][0]


def build(
    project: Place = ".",
    data: Place | None = None,
    out: Place | None = None,
    *,
    download: bool = False,
    train: Iterable[str] = (),
    scenes: Place | None = None,
) -> "Built":
    """Build the site into `out`, by default the project's `dist/`."""
    from signlab.building import build_site
    from signlab.project.project import open_project

    folder = Path(project) / "dist" if out is None else Path(out)
    streets = None if scenes is None else Path(scenes).expanduser()
    return build_site(
        open_project(Path(project), _data(data), streets), folder, download, list(train)
    )


def _evaluate_finder(models: Sequence[Place | None], scenes: Path, root: Path) -> dict[str, Any]:
    from signlab.street.scenes import open_scenes
    from signlab.street.stored import NAME, read_finder
    from signlab.street.testing import evaluate_finder

    readers = [model for model in models if model != NAME] or [None]
    if len(readers) > 1:
        raise SignlabError("with --scenes, give one --model at a time: the finder's reader")
    stored = read_finder(root)
    reader, _ = _reader(readers[0], root, stored.finder.reader)
    return evaluate_finder(open_scenes(scenes), stored, reader)


def _reader(model: Place | None, root: Path, usual: str) -> tuple[StoredModel, dict[str, str]]:
    """The model that names the finder's boxes, with the project's names for its classes."""
    from signlab.street.stored import usual_reader

    if model is not None:
        return _choose(model, root)
    if not (root / "signlab.toml").exists():
        return usual_reader(root, usual), {}
    from signlab.project.config import read_config

    return usual_reader(root, usual), read_config(root / "signlab.toml").class_names


def _paths(places: Place | Iterable[Place]) -> list[Path]:
    return [Path(places)] if isinstance(places, str | os.PathLike) else [*map(Path, places)]


def _data(data: Place | None) -> Path | None:
    place = data or os.environ.get("SIGNLAB_DATA")
    return Path(place) if place else None


def _choose(
    model: Place | None, root: Path, data: Path | None = None
) -> tuple[StoredModel, dict[str, str]]:
    """The named model, or the project's first, with the project's names for its classes."""
    if model is not None and not (root / "signlab.toml").exists():
        return find_model(root, str(model)), {}  # starts faster without the settings' reader
    from signlab.project.config import read_config
    from signlab.project.project import BUILT_IN, CONFIG, open_project

    config = read_config(root / CONFIG if (root / CONFIG).exists() else BUILT_IN / CONFIG)
    name = str(model or config.models[0])
    if name in config.imported:
        from signlab.evaluation.site_models import current_import

        return current_import(root, name, data or _data(None)), config.class_names
    stored = find_model(root, name)
    # Until a project's own `robust` is trained, the shipped one must not answer in its place.
    if config.data and stored.path.parent == SHIPPED and stored.name in config.models:
        model_class_ids(stored, open_project(root).dataset().classes)
    return stored, config.class_names
