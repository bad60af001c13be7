"""Models on disk: a file and its card, in the project's `models/` or shipped with signlab."""

import logging
import shutil
from dataclasses import dataclass
from pathlib import Path

from threadpoolctl import threadpool_limits

import signlab_assets
from signlab.cache import digest, written_aside
from signlab.models.card import Card, card_path, card_text, read_card
from signlab.models.record import split_record
from signlab.simd import lend_to_engine
from signlab_engine.arrays import Array
from signlab_engine.errors import SignlabError
from signlab_engine.load import load_model
from signlab_engine.models.model import Model

SHIPPED = Path(signlab_assets.__file__).parent / "models"
SUFFIX = ".signlab"

lend_to_engine()  # here, so that whatever loads a model has the routines in its cache keys


@dataclass(frozen=True)
class StoredModel:
    path: Path
    digest: str  # of the whole file
    content: bytes  # what a site publishes: the file without its marks
    marks: Array | None  # one for each picture that it saw, if the file has a record of them
    model: Model
    card: Card  # empty if the file came without it

    @property
    def name(self) -> str:
        return self.path.stem


def own_path(root: Path, name: str) -> Path:
    return root / "models" / f"{name}{SUFFIX}"


def locate(root: Path, name: str) -> Path | None:
    """The project's model of this name, or else the shipped one."""
    paths = own_path(root, name), SHIPPED / f"{name}{SUFFIX}"
    return next((path for path in paths if path.is_file()), None)


def read_model(path: Path) -> StoredModel:
    return stored_model(path, path.read_bytes())


def stored_model(path: Path, file: bytes, card: Card | None = None) -> StoredModel:
    """With the card that lies beside `path`, unless another is given."""
    (content, marks), name = split_record(file), digest(file)
    card = read_card(card_path(path), name) if card is None else card
    try:
        # Loading transforms the kernels, and BLAS rounds differently for each number of threads.
        with threadpool_limits(1):
            return StoredModel(path, name, content, marks, load_model(content), card)
    except SignlabError as error:
        raise SignlabError(f"{path}: {error}") from None


def find_model(root: Path, name: str) -> StoredModel:
    """The model with this name, or in this file."""
    path = Path(name) if name.endswith(SUFFIX) else locate(root, name)
    if path is None:
        known = {p.stem for folder in (root / "models", SHIPPED) for p in folder.glob(f"*{SUFFIX}")}
        raise SignlabError(
            f"there is no model {name!r}; choose from {', '.join(sorted(known))}, "
            "or make it with `signlab train`"
        )
    return read_model(path)


def save_model(path: Path, file: bytes, card: Card, attic: Path) -> None:
    """Write a model and its card, both or neither. Those they replace are kept in `attic`."""
    text = card_text(card, digest(file))
    with written_aside(path, file) as new_model, written_aside(card_path(path), text) as new_card:
        earlier = {old: old.read_bytes() for old in (path, card_path(path)) if old.is_file()}
        if earlier and list(earlier.values()) != [file, text]:
            folder = attic / f"{path.stem}-{digest(b''.join(earlier.values()), 8)}"
            folder.mkdir(parents=True, exist_ok=True)
            for old in earlier:
                shutil.copy2(old, folder)
            logging.getLogger(__name__).info("The earlier %s is kept in %s", path.stem, folder)
        new_card.replace(card_path(path))
        new_model.replace(path)


def model_class_ids(stored: StoredModel, classes: tuple[str, ...]) -> list[int]:
    """The model's id for each of the data's classes: by name, or by number if all are numbered."""
    known = {name: index for index, name in enumerate(stored.model.classes)}
    if all(name in known for name in classes):
        return [known[name] for name in classes]
    numbers = [int(name) if name.isdecimal() else -1 for name in classes]
    if numbers == list(range(len(known))):
        return numbers
    raise class_mismatch(stored, classes)


def class_mismatch(stored: StoredModel, classes: tuple[str, ...]) -> SignlabError:
    theirs = stored.model.classes
    detail = "the order differs"
    if extra := [name for name in classes if name not in theirs]:
        detail = f"the model lacks {extra[0]!r}"
    elif lacking := [name for name in theirs if name not in classes]:
        detail = f"the data lacks {lacking[0]!r}"
    fix = "give --data the pictures that it was made for, or move the file away"
    if stored.path.parent == SHIPPED:
        fix = f"run `signlab train {stored.name}` on this data first"
    return SignlabError(
        f"{stored.path}: its {len(theirs)} classes differ from the data's {len(classes)} "
        f"({detail}); {fix}"
    )


def shipped_names() -> list[str]:
    """The shipped models. Each is also the name of the recipe that trains it."""
    return sorted(path.stem for path in SHIPPED.glob(f"*{SUFFIX}"))
