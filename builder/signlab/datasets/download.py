"""The official GTSRB archives, fetched once into the user's cache."""

import os
from pathlib import Path

from signlab.cache import cache_dir
from signlab_engine.errors import SignlabError

OFFICIAL_URL = "https://sid.erda.dk/public/archives/daaeac0d7ce1152aea9b61d9f1e19370/"
TRAINING_ARCHIVE = "GTSRB_Final_Training_Images.zip"
ARCHIVES = {  # name -> SHA-256
    "GTSRB_Final_Test_GT.zip": "f94e5a7614d75845c74c04ddb26b8796b9e483f43541dd95dd5b726504e16d6d",
    "GTSRB_Final_Test_Images.zip": (
        "48ba6fab7e877eb64eaf8de99035b0aaecfbc279bee23e35deca4ac1d0a837fa"
    ),
    TRAINING_ARCHIVE: "d32ac4b5fa9a1cbd1994768413902e8193599d9434cf0a8eb9cfd00a6d3a290c",
}


def download_folder() -> Path:
    return cache_dir() / "gtsrb"


def is_downloaded() -> bool:
    """Whether the cache holds what a build needs. A file appears there only once verified."""
    return all((download_folder() / name).is_file() for name in _wanted(need_training=False))


def download_gtsrb(need_training: bool) -> Path:
    """Fetch the archives that are missing or damaged, and give their folder."""
    import pooch

    url = (os.environ.get("SIGNLAB_GTSRB_URL") or OFFICIAL_URL).rstrip("/") + "/"
    for name in _wanted(need_training):
        try:
            pooch.retrieve(url + name, ARCHIVES[name], name, download_folder(), progressbar=True)
        except (OSError, ValueError) as error:
            cause = " ".join(str(error).split()).rstrip(".")
            raise SignlabError(
                f"Could not download {url}{name}: {cause}. "
                "Try again, or fetch the archives yourself and pass their folder as --data."
            ) from error
    return download_folder()


def _wanted(need_training: bool) -> list[str]:
    return [name for name in ARCHIVES if need_training or name != TRAINING_ARCHIVE]
