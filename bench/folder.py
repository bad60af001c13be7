"""MobileNetV2 on a folder of photos in CPython, beside Keras. Both use every core."""

import numpy as np
from PIL import Image

import signlab
from signlab_engine.load import load_model
from signlab_engine.network.layers import NAMES
from signlab_engine.network.network import Network
from signlab_training.exchange.framework import keras
from signlab_training.pretrained.architectures import imagenet_model

from .harness import Bench, Row, check_equal, interleave, seconds
from .photos import sample_photos

PHOTOS, BATCH_SIZES = 256, (8, 32)


def run(bench: Bench) -> list[Row]:
    folder, file = bench.scratch / "photos", bench.scratch / "mobilenetv2.signlab"
    folder.mkdir()
    photos = [Image.fromarray(photo) for photo in sample_photos()]
    for number in range(PHOTOS):
        photo = photos[number % len(photos)].rotate(number / 20)
        photo.resize((500, 375)).save(folder / f"{number}.jpg", quality=90)
    file.write_bytes(imagenet_model("mobilenetv2"))
    network = load_model(file.read_bytes())
    twin, sample = _twin(network), network.fit_size(sample_photos())
    check_equal("Keras", twin.predict(np.float32(sample), verbose=0), network.scores(sample))

    def theirs(batch: int) -> None:
        options = {"labels": None, "image_size": (224, 224), "shuffle": False, "verbose": False}
        pictures = keras.utils.image_dataset_from_directory(folder, batch_size=batch, **options)
        twin.predict(pictures, verbose=0)

    trials = {batch: lambda batch=batch: seconds(lambda: theirs(batch)) for batch in BATCH_SIZES}
    trials["ours"] = lambda: seconds(lambda: list(signlab.predict(folder, file)))
    interleave(trials, 1)  # Keras traces each new shape once
    times = interleave(trials, 7)
    best = min(BATCH_SIZES, key=times.get)
    what = f"MobileNetV2 on a folder of {PHOTOS} photos, CPython"
    peer = f"Keras `predict`, batches of {best}"
    return [Row("folder_vs_keras", what, times["ours"], "s", peer, times[best], 1, 0.5)]


def _twin(network: Network) -> keras.Model:
    """The same weights in Keras, with batch normalisation folded in as ours is."""
    kinds = keras.layers

    def weighted(made: keras.Layer, x: object, kernel: object, bias: object) -> object:
        y = made(x)
        made.set_weights([kernel, bias])
        return y

    def conv(layer: object, x: object) -> object:
        size, kernel, same = layer.kernel.shape[:2], layer.kernel, layer.stride == (1, 1)
        x = x if same else kinds.ZeroPadding2D(layer.padding)(x)
        window = size, layer.stride, "same" if same else "valid"
        if layer.groups > 1:
            return weighted(kinds.DepthwiseConv2D(*window), x, kernel.swapaxes(2, 3), layer.bias)
        return weighted(kinds.Conv2D(len(layer.bias), *window), x, kernel, layer.bias)

    operations = {
        "affine": lambda a, x: kinds.Rescaling(a.scale / 255, a.offset)(x),
        "conv": conv,
        "add": lambda a, *xs: kinds.Add()(xs),
        "global_avg_pool": lambda a, x: kinds.GlobalAveragePooling2D()(x),
        "dense": lambda a, x: weighted(kinds.Dense(len(a.bias)), x, a.kernel, a.bias),
    }
    values = [keras.Input(network.shapes[0])]
    for layer in network.layers:
        y = operations[NAMES[type(layer)]](layer, *[values[i] for i in layer.inputs])
        values.append(y if layer.activation == "linear" else kinds.Activation(layer.activation)(y))
    return keras.Model(values[0], values[-1])
