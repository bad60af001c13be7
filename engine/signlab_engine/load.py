"""From a model file's bytes to a model."""

from importlib import import_module

import numpy as np

from .errors import SignlabError
from .models import model_file
from .models.model import Model
from .pictures.preprocess import RESIZES

# A kind's module is imported when its first model arrives, to keep the browser's start short.
KINDS = {
    "network": (".network.fast.network", "FastNetwork"),
    "hog-svm": (".classical.svm", "HogSvm"),
}
LARGEST_SIZE = 512


def load_model(content: bytes, tried: bool = False) -> Model:
    """The model in a file. Unless it was `tried` before, a wrong file fails here and not later."""
    try:
        spec = model_file.loads(content)
        if spec["kind"] == "finder":
            raise SignlabError("this model finds signs and names none; `signlab find` uses it")
        if not 0 < spec["size"] <= LARGEST_SIZE:
            raise ValueError(f"pictures of {spec['size']} pixels")
        module, name = KINDS[spec["kind"]]
        model: Model = getattr(import_module(module, __package__), name)(spec)
        if not tried:
            _try_out(model)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise SignlabError(f"the model file describes no working model ({error!r})") from error
    return model


def _try_out(model: Model) -> None:
    if model.fit.resize not in RESIZES or not 0.5 <= (model.fit.crop or 1) <= 1:
        raise ValueError(f"pictures fitted by {model.fit}")
    scores = model.predict(np.zeros((1, model.size, model.size, 3), np.uint8)).scores
    if scores.shape[1:] != model.outputs.shape or not np.isfinite(scores).all():
        raise ValueError("not one finite score for each output")
    model.knows(scores)
    if model.outputs.min() < 0 or model.outputs.max() >= len(model.classes):
        raise ValueError("an output without a class")
