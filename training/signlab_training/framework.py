"""Keras on TensorFlow, imported without their start-up chatter. Other modules get them here."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from signlab_engine.errors import SignlabError

__all__ = ["keras", "tf"]


@contextmanager
def _muted() -> Iterator[None]:
    # TensorFlow's C++ writes its first lines before it reads the log level.
    saved = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)


os.environ["KERAS_BACKEND"] = "tensorflow"
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# Off by default on AMD processors, where it trains these networks a fifth faster.
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")

try:
    with _muted():
        import keras
        import tensorflow as tf
except ImportError as error:
    raise SignlabError(
        f"Training or importing a network needs TensorFlow ({error}): "
        "install the train extra, as in pip install '.[train]' in signlab's folder."
    ) from error

tf.get_logger().setLevel("ERROR")
