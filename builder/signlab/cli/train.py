from pathlib import Path

import click
import numpy as np

from signlab.cache import digest
from signlab.cards import complete_card
from signlab.cli import options
from signlab.config import KerasImport, suggest
from signlab.datasets import Dataset
from signlab.evaluation import predict_all
from signlab.models import own_path, save_model
from signlab.project import Project, open_project
from signlab.roster import import_source
from signlab_engine import model_file
from signlab_engine.errors import SignlabError
from signlab_engine.load import load_model
from signlab_training import recipes
from signlab_training.job import Trained, TrainingData


@click.command()
@click.argument("model")
@options.data
@options.download
def train(model: str, data: Path | None, download: bool) -> None:
    """Train MODEL, or import it from Keras, into the project's models/ folder."""
    project = open_project(Path(), data)
    if model in project.config.keras:
        trained, dataset = _import(project, model, download)
    elif model in recipes.RECIPES:
        dataset = project.dataset(download=download, need_training=True)
        trained = _fit(project, model, dataset)
    else:
        known = [*recipes.RECIPES, *project.config.keras]
        raise SignlabError(f"there is no recipe {model!r}; {suggest(model, known)}")
    path = own_path(project.root, model)
    card = complete_card(path, trained.model, trained.card, dataset)
    save_model(path, trained.model, card)
    test = card.get("test")
    result = f": {test['accuracy']:.2%} right on {test['images']:,} test pictures" if test else ""
    click.echo(f"Wrote {path}{result}", err=True)


def _fit(project: Project, recipe: str, dataset: Dataset) -> Trained:
    for note in dataset.notes:
        click.echo(note, err=True)
    if dataset.kind == "drawn":
        click.echo("Training on drawn signs. For the photos, add --download or --data.", err=True)
    learn, check = dataset.split("train"), dataset.split("validation")
    data = TrainingData(
        dataset.classes, learn.images, learn.labels, learn.groups, check.images, check.labels
    )
    workdir = project.root / ".signlab" / "training" / recipe
    return recipes.train(recipe, data, workdir=workdir, seed=project.config.seed)


def _import(project: Project, name: str, download: bool) -> tuple[Trained, Dataset]:
    from signlab_training.keras_import import import_keras

    declared = project.config.keras[name]
    source = import_source(project, name)
    dataset = project.dataset(download=download)
    where = f"{project.config_path}: key 'keras.{name}.classes'"
    if declared.classes is not None and sorted(declared.classes) != sorted(dataset.classes):
        odd = sorted(set(declared.classes) ^ set(dataset.classes)) or ["a repeated name"]
        raise SignlabError(
            f"{where}: the model's classes differ from the data's ({odd[0]!r}); "
            "list each of the data's classes once, in the order of the model's outputs"
        )
    trained = import_keras(project.root / declared.file, dataset.classes, declared.preprocess)
    spec = model_file.loads(trained.model)
    dataset = project.dataset(spec["size"])
    spec["outputs"] = _output_order(trained.model, declared, dataset)
    return Trained(model_file.dumps(spec), trained.card | {"imported": digest(source)}), dataset


def _output_order(content: bytes, declared: KerasImport, dataset: Dataset) -> list[int]:
    """The class id of each output. Keras sorts folder `10` before `2`, and we after it."""
    ids = {name: index for index, name in enumerate(dataset.classes)}
    if declared.classes is not None:
        return [ids[name] for name in declared.classes]
    ours, alphabetical = list(ids.values()), [ids[name] for name in sorted(ids)]
    if ours == alphabetical or dataset.kind != "custom":
        return ours
    check = dataset.split("validation")
    answers = predict_all(load_model(content), check.images).class_ids
    as_ours, as_keras = (np.take(order, answers) == check.labels for order in (ours, alphabetical))
    return alphabetical if as_keras.sum() > as_ours.sum() else ours
