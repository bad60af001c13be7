"""From a Keras model to the engine's list of layers: for our networks and imported ones alike."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from signlab_engine.arrays import Array, Tree
from signlab_engine.errors import SignlabError
from signlab_engine.models.spec import NetworkSpec
from signlab_training.exchange.foreign import first_sentence
from signlab_training.exchange.framework import keras
from signlab_training.exchange.graph import Unsupported
from signlab_training.exchange.keras_layers import Call, convert
from signlab_training.exchange.simplify import entries, simplify
from signlab_training.exchange.tensors import Tensor, Tensors

TOLERANCE = 1e-4


def export_layers(model: Any) -> list[Tree]:
    """The layers of one of our own networks, with its batch norms folded in."""
    graph = Tensors(tuple(model.inputs[0].shape[1:]))
    output = trace(graph, model, [graph.tensor(0)])
    value = graph.picture(output) if len(output.shape) == 4 else graph.vector(output)
    return entries(simplify(graph.layers, value))


def trace(graph: Tensors, operation: Any, inputs: list[Any]) -> Tensor:
    """Add the steps of a model, a layer or an operation to the graph, and give its output."""
    if isinstance(operation, keras.Sequential) or type(operation).__name__ == "Pipeline":
        for layer in operation.layers:
            inputs = [trace(graph, layer, inputs)]
        return inputs[0]
    if isinstance(operation, keras.Function):
        return _trace_graph(graph, operation, inputs)
    graph.step = f"The layer '{operation.name}' ({type(operation).__name__})"
    try:
        return convert(Call(graph, operation, inputs))
    except Unsupported as error:
        raise Unsupported(f"{graph.step} with {error}" if error.args else graph.step) from None
    except (LookupError, TypeError, ValueError) as error:
        raise Unsupported(f"{graph.step} as it is used here ({first_sentence(error)})") from error


def _trace_graph(graph: Tensors, model: Any, inputs: list[Tensor]) -> Tensor:
    """Keras walks a functional model's graph to clone it, and shows us each call on the way."""
    if len(model.inputs) != 1 or len(model.outputs) != 1:
        raise Unsupported(f"The model '{model.name}' with several inputs or outputs")
    known: dict[str, Tensor] = {}
    refusals: list[Unsupported] = []

    def operand(item: Any) -> Any:
        if isinstance(item, keras.KerasTensor):
            return known.get(item.name, inputs[0])
        if isinstance(item, list | tuple) and keras.KerasTensor in map(type, item):
            return [operand(part) for part in item]
        return item if isinstance(item, list | tuple | slice | None) else np.array(item)

    def call(operation: Any, *args: Any, **options: Any) -> Any:
        given = [*args, *[v for key, v in options.items() if key not in ("training", "mask")]]
        operands = [operand(item) for item in given]
        output = operation(*args, **options)
        try:
            if not refusals:
                listed = operands[0] if isinstance(operands[0], list) else operands
                traced = trace(graph, operation, listed)
                known[output.name] = traced
        except Unsupported as error:  # Keras would bury it under its own account of the call
            refusals.append(error)
        return output

    clone = keras.models.clone_model(model, clone_function=lambda same: same, call_function=call)
    if refusals:
        raise refusals[0]
    return known.get(clone.outputs[0].name, inputs[0])


def network_spec(
    layers: list[Tree],
    size: int,
    preprocess: Sequence[str],
    classes: Sequence[str],
    temperature: float | None,
) -> NetworkSpec:
    return {
        "kind": "network",
        "size": size,
        "classes": list(classes),
        "outputs": list(range(len(classes))),
        "temperature": temperature,
        "preprocess": list(preprocess),
        "layers": layers,
    }


def oracle_gap(ours: Array, theirs: Array) -> float:
    """The largest difference from Keras; an error if rounding cannot explain it."""
    gap = float(np.abs(ours - theirs).max())
    # Float32 rounding grows with the numbers, so scores beyond 10 get more room.
    if not gap <= TOLERANCE * max(1, np.abs(theirs).max() / 10):
        raise SignlabError(
            f"The engine's scores differ from Keras's by up to {gap:.2g}: "
            "check that the model is float32 and that no layer is called with training=True."
        )
    return gap
