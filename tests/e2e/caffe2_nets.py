"""Writes Caffe2 models, as text or in protobuf's wire format, from the format's field numbers."""

import json
import struct
from pathlib import Path
from typing import Any

import numpy as np

# A message is a list of fields: name, number and value.
Message = list[tuple[str, int, Any]]
FILLS = {"float32": "", "int32": "Int", "int64": "Int64", "float64": "Double", "bool": "Bool"}
DATA_TYPES = {"float32": 1, "int32": 2, "int64": 10}


def varint(number: int) -> bytes:
    number %= 1 << 64
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + varint(number >> 7)


def binary(message: Message) -> bytes:
    parts = []
    for _, number, value in message:
        if isinstance(value, float):
            parts.append(varint(number * 8 + 5) + struct.pack("<f", value))
        elif isinstance(value, int):
            parts.append(varint(number * 8) + varint(value))
        else:
            payload = value.encode() if isinstance(value, str) else binary(value)
            parts.append(varint(number * 8 + 2) + varint(len(payload)) + payload)
    return b"".join(parts)


def text(message: Message) -> str:
    return "".join(
        f"{name} {{\n{text(value)}}}\n"
        if isinstance(value, list)
        else f"{name}: {json.dumps(int(value) if isinstance(value, bool) else value)}\n"
        for name, _, value in message
    )


def argument(name: str, value: Any) -> Message:
    if isinstance(value, list):
        field = ("floats", 5) if isinstance(value[0], float) else ("ints", 6)
        return [("name", 1, name), *((*field, item) for item in value)]
    field = {float: ("f", 2), int: ("i", 3), str: ("s", 4)}[type(value)]
    return [("name", 1, name), (*field, value)]


def op(kind: str, inputs: str, outputs: str, **arguments: Any) -> Message:
    """The names of the blobs are apart by spaces."""
    return [
        *(("input", 1, name) for name in inputs.split()),
        *(("output", 2, name) for name in outputs.split()),
        ("type", 4, kind),
        *(("arg", 5, argument(*pair)) for pair in arguments.items()),
    ]


def fill(name: str, array: np.ndarray) -> Message:
    shape = {"shape": list(array.shape)} if array.ndim else {}
    kind = f"GivenTensor{FILLS[array.dtype.name]}Fill"
    return op(kind, "", name, **shape, values=array.ravel().tolist())


def net(ops: list[Message], inputs: str = "", outputs: str = "") -> Message:
    return [
        *(("op", 2, one) for one in ops),
        *(("external_input", 7, name) for name in inputs.split()),
        *(("external_output", 8, name) for name in outputs.split()),
    ]


def declare(folder: Path, inputs: dict[str, np.ndarray]) -> None:
    info = {name: [DATA_TYPES[x.dtype.name], x.shape] for name, x in inputs.items()}
    (folder / "value_info.json").write_text(json.dumps(info))
