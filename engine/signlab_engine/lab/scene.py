"""The picture on the page, with its damage, and what the models make of it."""

from collections.abc import Generator
from functools import cached_property
from time import perf_counter
from typing import Literal, TypedDict

from ..arrays import Array, Pictures
from ..models.model import Model, Prediction
from ..pictures.distort import Damage, distort
from .jobs import Job

TOP = 5


class Scene:
    def __init__(
        self, original: Pictures, damage: Damage, models: dict[str, Model], model: str
    ) -> None:
        self.original = original
        self.damage = damage
        self.models = models
        self.model_name = model

    @property
    def model(self) -> Model:
        return self.models[self.model_name]

    @cached_property
    def picture(self) -> Pictures:
        return distort(self.original[None], self.damage)[0]


# "unknown": the picture has no stated class. "outside": the model never learnt that class.
Verdict = Literal["unknown", "outside", "right", "wrong"]


class Answer(TypedDict):
    top: list[int]  # the likeliest class ids, best first
    values: list[float]  # their confidences or, if the model has none, their scores
    known: bool | None  # False: probably none of its classes. None: the model cannot tell.
    verdict: Verdict


class Opinions(TypedDict):
    before: dict[str, Answer]  # by model
    after: dict[str, Answer]


class Look(TypedDict):
    picture: Pictures
    answer: Answer


def describe(
    model: Model, prediction: Prediction, row: int = 0, truth: int | None = None
) -> Answer:
    """One picture's answer, judged against its true class if that is given."""
    scores = prediction.scores[row].tolist()  # NumPy's sort takes long to compile in a browser
    best = sorted(range(len(scores)), key=scores.__getitem__, reverse=True)[:TOP]
    values = prediction.scores if prediction.confidences is None else prediction.confidences
    return Answer(
        top=model.outputs[best].tolist(),
        values=[round(value, 6) for value in values[row, best].tolist()],
        known=model.knows(prediction.scores[row][None])[0],
        verdict=_verdict(model, int(model.outputs[best[0]]), truth),
    )


def _verdict(model: Model, class_id: int, truth: int | None) -> Verdict:
    if truth is None:
        return "unknown"
    if truth not in model.outputs:
        return "outside"
    return "right" if class_id == truth else "wrong"


def answer(scene: Scene, truth: int | None = None) -> Answer:
    return describe(scene.model, scene.model.predict(scene.picture[None]), truth=truth)


def compare(scene: Scene, changed: Pictures) -> Job[Opinions]:
    """What every model makes of the scene's picture, and of a changed one."""
    found = Opinions(before={}, after={})
    for name, model in list(scene.models.items()):
        for answers, picture in (found["before"], scene.picture), (found["after"], changed):
            answers[name] = describe(model, model.predict(picture[None]))
            yield 1
    return found


def look(scene: Scene, truth: int | None = None) -> Look:
    return Look(picture=scene.picture, answer=answer(scene, truth))


def stages(scene: Scene) -> list[tuple[str, Array]]:
    return [("picture", scene.picture), *scene.model.stages(scene.picture)]


def stopwatch(scene: Scene, runs: int = 15) -> Generator[dict[str, float], None, dict[str, float]]:
    """Each model's median milliseconds for one picture, on this device."""
    medians: dict[str, float] = {}
    for name, model in list(scene.models.items()):
        times = []
        for _ in range(runs):
            start = perf_counter()
            model.predict(scene.picture[None])
            times.append(1000 * (perf_counter() - start))
            yield medians
        medians[name] = sorted(times)[runs // 2]
    return medians
