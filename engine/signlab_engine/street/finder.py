"""The finder: a network that says where signs may be, and knows nothing of what they mean."""

import numpy as np

from ..arrays import Array, Pictures
from ..errors import SignlabError
from ..models import model_file
from ..network.fast.network import FastNetwork
from ..pictures.look_up import look_up
from . import grid
from .boxes import around, centres_and_sides
from .pyramid import cut_out

WINDOW = grid.BLOCK + 2 * grid.MARGIN  # the pixels that give one block of answers
PIXELS_AT_ONCE = 320_000  # a larger picture is searched in bands, to save memory


class Finder:
    def __init__(self, content: bytes) -> None:
        spec = model_file.loads(content)
        try:
            if spec["kind"] != "finder":
                raise SignlabError("this model names pictures, and is no finder")
            self.network = FastNetwork(spec)
            self.reader: str = spec["reader"]  # the model that `min_score` was chosen with
            self.min_score = float(spec["min_score"])
            if self.network.shapes[-1] != (1, 1, 4 * grid.NUMBERS):
                raise ValueError("not one block of answers")
        except (LookupError, TypeError, ValueError) as error:
            raise SignlabError(f"the model file describes no working finder ({error!r})") from error

    def bands(self, picture: Pictures) -> list[Pictures]:
        """The picture with its margin, in overlapping bands whose answers join without a seam."""
        framed = grid.with_margin(picture)
        rows = max(PIXELS_AT_ONCE // framed.shape[1] // grid.BLOCK, 8) * grid.BLOCK
        tops = range(0, len(picture), rows)
        return [framed[top : top + rows + 2 * grid.MARGIN] for top in tops]

    def cells(self, pictures: Pictures) -> Array:
        """(N, H, W, 3), margins included, to (N, rows, columns, 5)."""
        return grid.cells(self.network.logits(look_up(grid.LEVELS, pictures)))

    def look_again(self, levels: list[Pictures], boxes: Array) -> tuple[Array, Array]:
        """Better boxes, and new log-odds, from a close-up of each box and its mirror image.

        In a close-up every sign has the size that the network knows best, and a distant one
        keeps the detail that halving the photo lost.
        """
        centres, sides = centres_and_sides(boxes)
        zoom = grid.CLOSE_SIDE / sides.max(axis=1, keepdims=True)
        windows = around(centres, WINDOW / zoom)
        close = np.stack([cut_out(levels, window, WINDOW, framed=True) for window in windows])
        cells = self.cells(np.concatenate([close, close[:, :, ::-1]])).reshape(2, -1, 4, 5)
        said = grid.cell_boxes(cells, np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1])).mean(axis=2)
        said -= grid.BLOCK / 2  # from the close-up's middle
        mirrored = said[1][:, [2, 1, 0, 3]] * (-1, 1, -1, 1)
        better = (said[0] + mirrored) / 2 / zoom + np.tile(centres, 2)
        return better, cells[..., 0].max(axis=2).mean(axis=0, dtype=np.float64)
