"""`site`: the one object that pages and templates read."""

import base64
import json
import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import quote

import signlab_assets
from signlab.datasets import Dataset
from signlab.datasets.generated import DrawnDataset
from signlab.evaluation.measures import Summary, mistakes, per_class
from signlab.evaluation.results import Result
from signlab.files import Files, png
from signlab.project.config import Config, suggest
from signlab.project.project import Project
from signlab.site import picture_files
from signlab.site.gallery import Gallery
from signlab.site.strings import Strings
from signlab.site.training_pictures import TrainingPictures
from signlab_engine.arrays import Array, Tree
from signlab_engine.errors import SignlabError
from signlab_engine.pictures.distort import CONTROLS, SIDE, Damage

HEAVY_MODEL = 3_000_000  # bytes; a larger model is downloaded only by a page that needs it
CONTROL_FIELDS = ("low", "high", "step", "kind", "first")
DEMO_EXTRAS = ("strips", "switches")


@dataclass(frozen=True)
class ClassInfo:
    id: int
    name: str  # as the data has it; links use this
    label: str  # as the page shows it
    icon: str | None
    pack: str | None  # of the picker's pictures; None if no test picture has this class
    mistakes: str | None  # the pack of its other published pictures


@dataclass(frozen=True)
class Site:
    project: Project
    data: Dataset
    gallery: Gallery
    strings: Strings
    files: Files

    @property
    def config(self) -> Config:
        return self.project.config

    @property
    def url(self) -> str:
        """Where the site is published, with a final slash; empty if that is not known."""
        url = self.config.url or os.environ.get("SIGNLAB_URL", "")
        return url and url.rstrip("/") + "/"

    @cached_property
    def models(self) -> dict[str, Result]:
        return {result.name: result for result in self.gallery.results}

    @cached_property
    def training(self) -> TrainingPictures:
        return TrainingPictures(self.project, self.training_data, self.files)

    @cached_property
    def training_data(self) -> Dataset:
        """GTSRB's test pictures may have come without the others. Readers then get drawings."""
        if self.data.has_signs and not self.data.has("train"):
            return DrawnDataset(self.data.fit, self.config.seed)
        return self.data

    @property
    def main(self) -> Result:
        """The first model, which the article is about."""
        return self.gallery.results[0]

    def choose_models(self, wanted: Iterable[str | Result]) -> list[Result]:
        """The models that a page names for a widget."""
        if isinstance(wanted, str | Result):
            wanted = [wanted]
        names = [each if isinstance(each, str) else each.name for each in wanted]
        for name in names:
            if name not in self.models:
                raise SignlabError(f"the site has no model {name!r}; {suggest(name, self.models)}")
        return [self.models[name] for name in dict.fromkeys(names)] or [self.main]

    def check_extras(self, extras: str | list[str]) -> list[str]:
        names = [extras] if isinstance(extras, str) else extras
        for name in names:
            if name not in DEMO_EXTRAS:
                raise SignlabError(f"the demo has no extra {name!r}; {suggest(name, DEMO_EXTRAS)}")
        return names

    def class_named(self, name: str) -> ClassInfo:
        names = self.data.classes
        if name not in names:
            raise SignlabError(f"the data has no class {name!r}; {suggest(name, names)}")
        return self.classes[names.index(name)]

    def as_shown(self, control: str, values: list[float]) -> list[float]:
        """A control's values in its unit. Lengths are kept in 32nds of the picture's side."""
        scale = CONTROLS[control].scale(self.gallery.test.images.shape[1])
        return values if scale == 1 else [round(value * scale, 1) for value in values]

    def per_class(self, summary: Summary) -> list[Summary]:
        return per_class(summary, len(self.classes))

    @property
    def model_credits(self) -> list[str]:
        """For models that hold somebody else's weights."""
        lines = (r.card.get("credit") or r.model.spec.get("credit") for r in self.gallery.results)
        return [line for line in dict.fromkeys(lines) if line]

    @property
    def recorded(self) -> bool:
        """Whether the quoted figures come from the cards, and not from the site's pictures."""
        return self.main.recorded is not None

    @cached_property
    def counts(self) -> dict[str, list[int]]:
        """Pictures a class, for each split of the data that the quoted figures are about."""
        return self.main.counts

    @cached_property
    def classes(self) -> list[ClassInfo]:
        infos = []
        for class_id, name in enumerate(self.data.classes):
            pack, others = (
                picture_files.pack_url(self.files, self.gallery, groups[class_id])
                for groups in (self.gallery.samples, self.gallery.mistakes)
            )
            label = self.config.class_names.get(name) or self.data.class_names.get(name, name)
            infos.append(ClassInfo(class_id, name, label, self._icon_url(class_id), pack, others))
        return infos

    def _icon_url(self, class_id: int) -> str | None:
        if self.data.has_signs:
            drawing = signlab_assets.sign_svg(class_id).encode()
            return self.files.add(f"icons/{class_id}.svg", drawing)
        if (index := self.gallery.icons[class_id]) is None:
            return None
        original = self.data.original(self.gallery.test.names[index], 4 * picture_files.TILE)
        is_sharper = max(original.shape[:2]) > picture_files.LARGEST_PACKED
        return picture_files.tile_url(self.files, original if is_sharper else self.picture(index))

    def inline_icon(self, info: ClassInfo) -> str | None:
        """Inside the page, drawings compress together and need no request each."""
        if not (info.icon and info.icon.endswith(".svg")):
            return info.icon
        drawing = self.files[info.icon].decode().replace('"', "'").strip()
        return "data:image/svg+xml," + quote(drawing, safe=" '/<>=:,()")

    @cached_property
    def by_frequency(self) -> list[tuple[ClassInfo, int]]:
        """Each class with its number of training pictures, the most common first."""
        counts = next(iter(self.counts.values()))
        return sorted(zip(self.classes, counts, strict=True), key=lambda pair: -pair[1])

    @cached_property
    def first(self) -> int:
        """The test picture that a visit starts with."""
        name = self.config.first_class
        return self.gallery.opening(None if name is None else self.data.classes.index(name))

    def picture(self, index: int) -> Array:
        return self.gallery.test.images[index]

    def class_of(self, index: int) -> ClassInfo:
        return self.classes[self.gallery.test.labels[index]]

    def image_url(self, picture: Array) -> str:
        return picture_files.image_url(self.files, picture)

    def picture_url(self, index: int) -> str:
        heavy = not picture_files.is_packed(self.gallery)
        return picture_files.image_url(self.files, self.picture(index), heavy)

    def tile_url(self, index: int) -> str:
        return picture_files.tile_url(self.files, self.picture(index))

    @property
    def first_url(self) -> str:
        """The first picture, inside the page if it is small."""
        if picture_files.is_packed(self.gallery):
            return self.inline_url(self.picture(self.first))
        return self.picture_url(self.first)

    def inline_url(self, picture: Array) -> str:
        return "data:image/png;base64," + base64.b64encode(png(picture)).decode()

    def common_mistakes(self, result: Result, limit: int) -> list[dict[str, Any]]:
        """The most common mistakes on the site's own pictures, each with one example."""
        return [
            {"truth": self.classes[truth], "answer": self.classes[answer], "count": n, "index": i}
            for truth, answer, n in mistakes(result.measured)[:limit]
            if (i := self.gallery.example(result, truth, answer)) is not None
        ]

    def model_file(self, result: Result) -> Tree:
        """Where a model is. A heavy one is gzipped, since a host may not do that for us."""
        heavy = result.bytes > HEAVY_MODEL
        content = picture_files.gzipped(result.stored.content) if heavy else result.stored.content
        url = self.files.add(f"models/{result.name}.bin", content, heavy)
        return {"url": url, "bytes": len(content), "heavy": heavy, "zipped": heavy}

    def matrix_url(self, result: Result) -> str:
        matrices = {"measured": result.measured, "recorded": result.recorded}
        cells = {name: summary["confusion"] for name, summary in matrices.items() if summary}
        return self.files.add("matrix.json", json.dumps(cells, separators=(",", ":")).encode())

    @cached_property
    def script_data(self) -> Tree:
        """What the scripts know about the site: `SiteData` in js/types.js."""
        picture = self.picture(self.first)
        first = picture_files.listing(self.files, self.gallery, self.first)
        first |= {"sign": self.class_of(self.first).id, "shape": picture.shape}
        if picture_files.is_packed(self.gallery):
            first["pixels"] = base64.b64encode(picture.tobytes()).decode()
        return {
            "classes": [vars(info) for info in self.classes],
            "models": [
                {
                    "name": result.name,
                    **self.model_file(result),
                    "kind": result.model.spec["kind"],
                    "outputs": result.model.outputs.tolist(),
                    "calibrated": result.model.temperature is not None,
                    "matrix": self.matrix_url(result),
                }
                for result in self.gallery.results
            ],
            "controls": {
                name: {key: getattr(control, key) for key in CONTROL_FIELDS}
                | {"scale": control.scale(len(picture))}
                for name, control in CONTROLS.items()
            },
            "undamaged": Damage().settings,
            "side": SIDE,
            "smooth": len(picture) > picture_files.LARGEST_PIXELATED,
            "first": first,
            "strings": self.strings,
            "numerals": self.strings.numerals.symbols,
        }


def check_class_keys(project: Project, classes: tuple[str, ...]) -> None:
    config = project.config
    named = [("class_names", name) for name in config.class_names]
    for key, name in [*named, ("first_class", config.first_class)]:
        if name is not None and name not in classes:
            raise SignlabError(
                f"{project.config_path}: key '{key}': the data has no class {name!r}; "
                f"{suggest(name, classes)}"
            )
