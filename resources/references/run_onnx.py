"""Runs an ONNX file in ONNX Runtime. README.md has the interface."""

from __future__ import annotations

import importlib
import sys
from pathlib import Path
from typing import Any


def open_session(runtime: Any, model: str) -> Any:
    """Prints the runtime's name, and a note if it cannot run as it should."""
    print("ONNX Runtime")
    options = runtime.SessionOptions()
    # Without VNNI, its fast 8-bit products saturate. The cure works from this level on.
    options.graph_optimization_level = runtime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.add_session_config_entry("session.x64quantprecision", "1")
    # It would fuse quantizing operators into kernels that round differently.
    options.add_session_config_entry("session.disable_quant_qdq", "1")
    options.log_severity_level = 4
    try:
        return runtime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    except Exception:  # The cure fails on some models, with an error of no particular kind.
        options.graph_optimization_level = runtime.GraphOptimizationLevel.ORT_DISABLE_ALL
        print("Its optimizer fails on this model, and is off. 8-bit products may then saturate.")
        return runtime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def main(model: str, _signature: str, folder: str, *ports: str) -> None:
    try:
        runtime = importlib.import_module("onnxruntime")
    except ImportError:
        sys.exit(3)
    import numpy as np  # noqa: PLC0415 (a Python without the runtime may lack it too)

    input_names = [port[3:] for port in ports if port.startswith("in:")]
    output_names = [port[4:] for port in ports if port.startswith("out:")]
    inputs = {name: np.load(Path(folder, f"in{at}.npy")) for at, name in enumerate(input_names)}
    try:
        session = open_session(runtime, model)
        names = [output.name for output in session.get_outputs()]
        outputs = dict(zip(names, session.run(names, inputs)))  # noqa: B905 (for older Pythons)
    except Exception as error:  # Its errors share no other base.
        sys.exit(" ".join(str(error).split()))
    for at, name in enumerate(output_names):
        if name in outputs:
            np.save(Path(folder, f"out{at}.npy"), outputs[name])
        else:
            print(f"ONNX Runtime does not show '{name}'.")


if __name__ == "__main__":
    main(*sys.argv[1:])
