import io
import zipfile
import zlib

import numpy as np
import pytest
from PIL import Image

HEADER = "Filename;Width;Height;Roi.X1;Roi.Y1;Roi.X2;Roi.Y2;ClassId\n"


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SIGNLAB_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def picture():
    """A file of noise that depends only on `key`."""

    def make(key, file_format="PNG"):
        pixels = np.random.default_rng(zlib.crc32(repr(key).encode())).integers(0, 256, (9, 12, 3))
        file = io.BytesIO()
        Image.fromarray(pixels.astype(np.uint8)).save(file, file_format)
        return file.getvalue()

    return make


@pytest.fixture(scope="session")
def zipped():
    def make(files):
        file = io.BytesIO()
        with zipfile.ZipFile(file, "w") as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        return file.getvalue()

    return make


@pytest.fixture
def write(tmp_path, zipped):
    """Save {name: content} as a folder, or as a zip if the target's name says so."""

    def save(target, files):
        path = tmp_path / target
        if path.suffix == ".zip":
            path.write_bytes(zipped(files))
            return path
        for name, content in files.items():
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            if name.endswith("/"):
                (path / name).mkdir()
            else:
                (path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture(scope="session")
def gtsrb_parts(picture):
    """A miniature of GTSRB: archive name -> its files."""
    training = {}
    for label in (2, 10, 14):
        folder = f"GTSRB/Final_Training/Images/{label:05d}"
        frames = [f"{track:05d}_{frame:05d}.ppm" for track in range(20, 25) for frame in range(3)]
        training |= {f"{folder}/{name}": picture((label, name[:-4]), "PPM") for name in frames}
        rows = "".join(f"{name};12;9;1;2;10;8;{label}\n" for name in frames)
        training[f"{folder}/GT-{label:05d}.csv"] = HEADER + rows
    test = {f"GTSRB/Final_Test/Images/{n:05d}.ppm": picture(n, "PPM") for n in range(4)}
    rows = "".join(f"{n:05d}.ppm;12;9;1;2;10;8;{label}\n" for n, label in enumerate([14, 2, 10, 2]))
    return {
        "GTSRB_Final_Training_Images.zip": training,
        "GTSRB_Final_Test_Images.zip": test,
        "GTSRB_Final_Test_GT.zip": {"GT-final_test.csv": HEADER + rows},
    }


@pytest.fixture(scope="session")
def gtsrb_archives(gtsrb_parts, zipped):
    return {name: zipped(files) for name, files in gtsrb_parts.items()}


@pytest.fixture(scope="session")
def contents():
    """What must be equal when two layouts hold the same data."""

    def describe(dataset):
        splits = [dataset.split(name) for name in ("train", "validation", "test")]
        return dataset.kind, dataset.classes, [split.fingerprint for split in splits]

    return describe
