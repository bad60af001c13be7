"""The page's one door to the engine: packed requests in, packed replies out.

A request names one of the `HANDLERS`, which gets the scene, if the request has one, and the other
arguments. A handler that is a generator becomes a job, which the page steps through between slider
moves.
"""

from collections.abc import Callable, Generator
from importlib import import_module
from itertools import count
from time import perf_counter

from ..errors import SignlabError
from ..load import load_model
from ..models.model import Model
from ..packing import pack, unpack
from ..pictures.distort import Damage
from .scene import Scene

# The page asks for "module.function". A module is imported when it is first asked for, so that the
# page starts without the chapters that the reader may never open.
HANDLERS = {
    "added": ("describe",),
    "atlas": ("most_alike", "on_the_way", "place"),
    "attack": ("run", "weakest"),
    "challenge": ("check", "check_attack"),
    "classic_view": ("pipeline",),
    "experiments": ("run",),
    "explain": ("filters", "inside", "saliency"),
    "overview": ("look",),
    "photo": ("opinions", "shrink"),
    "scene": ("answer", "look", "stages", "stopwatch"),
    "search": ("breaking_point",),
    "street": ("look", "sign"),
    "sweep": ("sticker_map", "strip"),
    "train": ("advance", "begin", "file", "has_pictures", "take_pictures", "test"),
}
LONGEST_TURN = 0.008  # seconds for which a job may keep a slider waiting

Reply = dict[str, object]  # one key: "result", "job", "progress" or "error"

_models: dict[str, Model] = {}
_jobs: dict[int, Generator[object, None, object]] = {}
_job_ids = count(1)
_last_question = 0.0  # when the page last asked for something other than a job's next turn


def add_model(name: str, content: bytes) -> None:
    """The build has tried the site's models, and `added.describe` a reader's."""
    _models[name] = load_model(bytes(content), tried=True)


def remove_model(name: str) -> None:
    _models.pop(name, None)


def call(request: bytes) -> bytes:
    try:
        message = unpack(bytes(request))
        name, args = message["name"], message["args"]
        if name == "step":
            return pack(_take_turn(args["job"]))
        if name == "cancel":
            _jobs.pop(args["job"], None)
            return pack({"result": None})
        shown = args.pop("scene", None)
        if shown is None:
            return pack(_reply(_handler(name)(**args)))
        scene = Scene(shown["original"], Damage(**shown["damage"]), _models, shown["model"])
        return pack(_reply(_handler(name)(scene, **args)))
    except Exception as error:  # the page shows it; the engine must stay usable
        return pack({"error": f"{type(error).__name__}: {error}"})


def _handler(name: str) -> Callable[..., object]:
    module, _, function = name.rpartition(".")
    if function not in HANDLERS.get(module, ()):
        raise SignlabError(f"the engine has no handler {name!r}")
    return getattr(import_module(f".{module}", __package__), function)


def _reply(result: object) -> Reply:
    global _last_question
    _last_question = perf_counter()
    if not isinstance(result, Generator):
        return {"result": result}
    job = next(_job_ids)
    _jobs[job] = result
    return {"job": job}


def _take_turn(job: int) -> Reply:
    """Advance a job: by one step while a slider moves, and by more once the reader is still."""
    steps, start = _jobs.pop(job), perf_counter()  # a job that ends or fails is forgotten
    end = start + min(LONGEST_TURN, (start - _last_question) / 10)
    try:
        progress = next(steps)
        while perf_counter() < end:
            progress = next(steps)
    except StopIteration as stop:
        return {"result": stop.value}
    _jobs[job] = steps
    return {"progress": progress}
