"""Runs an ONNX file in ONNX Runtime. README.md has the interface."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

# Python does this itself, unless PYTHONSAFEPATH is set.
sys.path.insert(0, str(Path(__file__).parent))
from exchange import serve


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


def run(runtime: Any, model: str, _signature: str, inputs: dict[str, Any]) -> dict[str, Any]:
    session = open_session(runtime, model)
    names = [output.name for output in session.get_outputs()]
    return dict(zip(names, session.run(names, inputs)))  # noqa: B905 (for older Pythons)


if __name__ == "__main__":
    serve(["onnxruntime"], run)
