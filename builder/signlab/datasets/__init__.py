"""Data sets."""

import csv
import io
import zipfile
from pathlib import Path

import numpy as np
from PIL import Image

from signlab.cache import cached, digest
from signlab.datasets.dataset import Split
from signlab.datasets.gtsrb import validation_tracks
from signlab_assets import class_names


class Dataset:
    kind, title, credit, notes, presplit = "gtsrb", "GTSRB", "Stallkamp et al.", (), True

    def __init__(self, path: Path, size: int) -> None:
        self.path, self.size, self.classes = path, size, class_names()

    def has(self, split: str) -> bool:
        return True

    def counts(self, split: str) -> np.ndarray:
        return np.bincount(self.split(split).labels, minlength=len(self.classes))

    def split(self, split: str) -> Split:
        part = "Test" if split == "test" else "Training"
        archive = zipfile.ZipFile(self.path / f"GTSRB_Final_{part}_Images.zip")
        names = sorted(name for name in archive.namelist() if name.endswith(".ppm"))
        if split == "test":
            text = zipfile.ZipFile(self.path / "GTSRB_Final_Test_GT.zip").read("GT-final_test.csv")
            truth = {r[0]: r[-1] for r in csv.reader(text.decode().splitlines(), delimiter=";")}
            labels = [int(truth[Path(name).name]) for name in names]
            groups = list(range(len(names)))
        else:
            tracks = {n: (int(n.split("/")[-2]), int(n.split("/")[-1][:5])) for n in names}
            held = validation_tracks(tracks.values())
            names = [n for n in names if (tracks[n] in held) == (split == "validation")]
            labels = [tracks[n][0] for n in names]
            groups = [tracks[n][0] * 100_000 + tracks[n][1] for n in names]
        shape = (self.size, self.size)
        pixels = cached(
            "pictures",
            [str(self.path.resolve()), split, self.size],
            lambda: b"".join(
                Image.open(io.BytesIO(archive.read(n)))
                .resize(shape, Image.Resampling.BILINEAR)
                .tobytes()
                for n in names
            ),
        )
        images = np.frombuffer(pixels, np.uint8).reshape(-1, *shape, 3)
        ids = np.array(labels, np.int64)
        return Split(images, ids, np.array(groups), tuple(names), digest(pixels + ids.tobytes()))


def open_dataset(
    path: Path,
    *,
    size: int = 32,
    download: bool = False,
    need_training: bool = False,
    seed: int = 0,
) -> Dataset:
    return Dataset(Path(path), size)
