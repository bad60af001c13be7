"""Pictures that the reader brings."""

import numpy as np

from .arrays import Array, Pictures, Tree
from .preprocess import resize
from .scene import Scene
from .search import Search, answers


def shrink(scene: Scene, pixels: Array) -> Pictures:
    """A canvas's opaque RGBA pixels, resized as the training pictures were."""
    return resize(np.ascontiguousarray(pixels[..., :3]), len(scene.original))


def opinions(scene: Scene, picture: Pictures | None = None) -> Search[Tree]:
    """Every model's answer for the scene's picture, and for another if one is given."""
    before = yield from answers(scene, scene.picture)
    after = None if picture is None else (yield from answers(scene, picture))
    return {"original": scene.picture, "before": before, "after": after}
