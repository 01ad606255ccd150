"""Runs a TFLite file with the interpreter's reference kernels. README.md has the interface."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

# Python does this itself, unless PYTHONSAFEPATH is set.
sys.path.insert(0, str(Path(__file__).parent))
from exchange import numbered, serve

MODULES = (
    "ai_edge_litert.interpreter",
    "tflite_runtime.interpreter",
    "tensorflow.lite.python.interpreter",
)


def wrong_kernel(interpreter: Any) -> str:
    """What a reference kernel gets wrong in this model. It is empty if none does."""
    types = {detail["index"]: detail["dtype"] for detail in interpreter.get_tensor_details()}
    for op in interpreter._get_ops_details():
        if op["op_name"] == "SUM" and types[op["inputs"][0]].__name__ == "int8":
            return "The reference kernel for an int8 SUM gives wrong sums"
        if op["op_name"] == "LOCAL_RESPONSE_NORMALIZATION":
            return "The reference kernel for LOCAL_RESPONSE_NORMALIZATION leaves out a channel"
    return ""


def load(runtime: Any, model: str) -> Any:
    """Prints which kernels the interpreter has, and why."""

    def with_kernels(kind: str) -> Any:
        kernels = runtime.OpResolverType[kind]
        return runtime.Interpreter(model_path=model, experimental_op_resolver_type=kernels)

    try:
        interpreter = with_kernels("BUILTIN_REF")
        reason = wrong_kernel(interpreter)
        if not reason:
            print("TFLite's reference kernels")
            return interpreter
    except ValueError as error:
        if "Didn't find op" not in str(error):
            raise
        name = str(error).split("'")[2]
        reason = f"The reference kernels lack {name}"
    interpreter = with_kernels("BUILTIN_WITHOUT_DEFAULT_DELEGATES")
    print("TFLite's optimized kernels")
    print(f"{reason}, so the optimized kernels ran, without XNNPACK. They may round differently.")
    return interpreter


def run(runtime: Any, model: str, signature: str, inputs: dict[str, Any]) -> dict[str, Any]:
    """The outputs by the names of their tensors, and by position as #0, #1 and so on."""
    interpreter = load(runtime, model)
    signatures = interpreter.get_signature_list()
    if len(signatures) > 1 and signature in signatures:
        runner = interpreter.get_signature_runner(signature)
        keys = {detail["name"]: key for key, detail in runner.get_input_details().items()}
        results = runner(**{keys[name]: array for name, array in inputs.items()})
        return {detail["name"]: results[key] for key, detail in runner.get_output_details().items()}
    details = interpreter.get_input_details()
    if len(details) != len(inputs):
        raise ValueError("Its interpreter cannot be given state, or an inner tensor.")
    # Inputs that have become constants come last. An exported step may have names of its own.
    names = numbered([detail["name"] or f"arg{at}" for at, detail in enumerate(details)])
    order = names if set(names) == set(inputs) else list(inputs)
    pairs = [(details[at]["index"], inputs[name]) for at, name in enumerate(order)]
    for index, array in pairs:
        interpreter.resize_tensor_input(index, array.shape)
    interpreter.allocate_tensors()
    for index, array in pairs:
        interpreter.set_tensor(index, array)
    interpreter.invoke()
    outputs = interpreter.get_output_details()
    arrays = [interpreter.get_tensor(detail["index"]) for detail in outputs]
    names = numbered([detail["name"] or f"result{at}" for at, detail in enumerate(outputs)])
    return {key: arrays[at] for at, name in enumerate(names) for key in (name, f"#{at}")}


if __name__ == "__main__":
    serve(MODULES, run)
