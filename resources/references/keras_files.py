"""Loads a .keras or .h5 file, once its configuration is known to name no code but Keras's own."""

from __future__ import annotations

import json
import os
import re
import zipfile
from collections.abc import Iterator
from typing import Any

from exchange import import_first

os.environ["KERAS_BACKEND"] = "tensorflow"
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")

PARTS = ("layers", "models", "initializers", "regularizers", "constraints", "activations")
MODELS = ("Sequential", "Functional", "Model")
OWN_MODULE = re.compile(
    rf"(tf_)?keras(\.src)?(\.({'|'.join(PARTS)}|ops|engine|legacy\.layers|mixed_precision|dtype_policies)(\.\w+)*)?"
)
# These are Keras's own, but hold code, or read or write a file that the configuration names.
HOLDS_CODE = re.compile(
    r"Lambda|__lambda__|TFSMLayer|TensorFlowOpLayer|TorchModuleWrapper|JaxLayer|FlaxLayer"
)
PLAIN_VALUE = re.compile(
    r"__(keras_tensor|tensor|numpy|tuple|slice|ellipsis|bytes)__|TensorShape|\w*Policy"
)
PURE_FUNCTION = re.compile(
    r"(compat\.v1\.)?((math|nn|linalg|signal|__operators__)\.[\w.]+|image\.resize|cast|concat|stack|"
    r"unstack|split|reshape|transpose|squeeze|expand_dims|pad|tile|shape|gather|where|identity|"
    r"clip_by_value|convert_to_tensor|broadcast_to|einsum|roll|reverse|(zeros|ones)(_like)?)"
)


class Refusal(Exception):
    """Its text is a whole message for the user."""


def read_configuration(path: str, h5py: Any) -> tuple[Any, str]:
    """The model's configuration, and the version of Keras that wrote it."""
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive, archive.open("model.weights.h5") as weights:
            with h5py.File(weights, "r") as file:
                refuse_links(file, h5py)
            version = json.loads(archive.read("metadata.json"))["keras_version"]
            return json.loads(archive.read("config.json")), version
    with h5py.File(path, "r") as file:
        refuse_links(file, h5py)
        if "model_config" not in file.attrs:
            raise Refusal(
                "It holds no model, and perhaps weights alone. In Python, build the model, load "
                "them, call model.export(FOLDER), and open that folder."
            )
        version = file.attrs.get("keras_version", "2")
        text = version.decode() if isinstance(version, bytes) else str(version)
        return json.loads(file.attrs["model_config"]), text


def refuse_links(group: Any, h5py: Any, depth: int = 0) -> None:
    for name in group:
        own = isinstance(group.get(name, getlink=True), h5py.HardLink) and depth < 200
        if own and isinstance(group[name], h5py.Group):
            refuse_links(group[name], h5py, depth + 1)
        elif not own or group[name].external or group[name].is_virtual:
            raise Refusal(f"Its entry '{name}' links elsewhere, and Stepwell follows no link.")


def objects_in(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        if "class_name" in value:
            yield value
        # load() keeps Keras from reading how a model was compiled.
        is_model = "config" in value and value.get("class_name") in MODELS
        value = [inner for key, inner in value.items() if key != "compile_config" or not is_model]
    if isinstance(value, list):
        for inner in value:
            yield from objects_in(inner)


def is_own(entry: dict[str, Any], keras: Any) -> bool:
    kind, module, config = str(entry["class_name"]), entry.get("module"), entry.get("config")
    if HOLDS_CODE.fullmatch(kind) or (module and not OWN_MODULE.fullmatch(str(module))):
        return False
    if kind == "function":
        return hasattr(keras.activations, str(config))
    settings = config if isinstance(config, dict) else {}
    if isinstance(settings.get("vocabulary"), str):
        return False
    if kind in ("TFOpLambda", "SlicingOpLambda"):
        return bool(PURE_FUNCTION.fullmatch(str(settings.get("function"))))
    if PLAIN_VALUE.fullmatch(kind) or kind == "Functional":
        return True
    # A name that starts in lower case would be a function, which Keras would call.
    listed = any(hasattr(getattr(keras, part), kind) for part in PARTS)
    return kind[:1].isupper() and (listed or ".ops." in str(module))


def load(path: str) -> tuple[Any, Any]:
    """The Keras that fits the file, and the model."""
    h5py = import_first(["h5py"])
    import_first(["tensorflow"])
    configuration, version = read_configuration(path, h5py)
    keras = import_first(["tf_keras", "keras"] if version < "3" else ["keras"])
    for entry in objects_in(configuration):
        if not is_own(entry, keras):
            config = entry.get("config")
            name = config.get("name", "") if isinstance(config, dict) else config
            raise Refusal(
                f"Its {entry['class_name']} '{name}' is code that is not Keras's own, or names a "
                "file, and Stepwell runs no code from a model. If you trust it, run "
                f"{keras.__name__}.models.load_model(FILE, compile=False, safe_mode=False, "
                "custom_objects={...}).export(FOLDER) in your own Python, and open that folder."
            )
    # compile=False holds for the outermost model alone. One within it would still make the objects
    # that its loss, metrics and optimizer name.
    keras.Model.compile_from_config = lambda _model, _config: None
    return keras, keras.models.load_model(path, compile=False)


def input_names(model: Any) -> list[str]:
    return [re.sub(r"\W", "_", tensor.name.split(":")[0]) for tensor in model.inputs]


def call(model: Any, inputs: list[Any], tf: Any) -> dict[str, Any]:
    """The outputs by name, for inputs in the order of model.inputs."""
    nested = getattr(model, "input", None)
    if isinstance(nested, dict):
        places = {id(tensor): value for tensor, value in zip(model.inputs, inputs)}  # noqa: B905
        given = tf.nest.map_structure(lambda tensor: places[id(tensor)], nested)
    else:
        given = inputs[0] if len(inputs) == 1 else inputs
    outputs = model(given, training=False)
    if isinstance(outputs, dict) and not any(map(tf.nest.is_nested, outputs.values())):
        return dict(outputs)
    flat = tf.nest.flatten(outputs)
    names = getattr(model, "output_names", None) or []
    if len(set(names)) != len(flat):
        names = [f"output_{at}" for at in range(len(flat))]
    return dict(zip(names, flat))  # noqa: B905 (for older Pythons)
