"""Builds ONNX models from their text form, and compares the compiled program with ONNX Runtime."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import numpy_helper, parser
from programs import ProgramTest


def parse(text: str, opset: int = 21, **weights: Any) -> onnx.ModelProto:
    imports = f'"": {opset}, "com.microsoft": 1, "local": 1'
    model = parser.parse_model(f"<ir_version: 10, opset_import: [{imports}]>\n{text}")
    for name, value in weights.items():
        model.graph.initializer.append(numpy_helper.from_array(np.asarray(value), name))
    return model


class OnnxTest(ProgramTest):
    def store(self, model: onnx.ModelProto) -> Path:
        return self.write("model.onnx", model.SerializeToString())

    def run_compiled(self, path: Path, inputs: dict[str, Any], *options: str) -> list[np.ndarray]:
        self.stepwell("compile", path, "-o", self.folder / "out", "--fix-time=0", *options)
        return self.execute(self.folder / "out/model", *inputs.values())

    def reference(self, path: Path, inputs: dict[str, Any]) -> list[np.ndarray]:
        options = onnxruntime.SessionOptions()
        # As in run_onnx.py, which says why.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
        options.add_session_config_entry("session.disable_quant_qdq", "1")
        options.add_session_config_entry("session.x64quantprecision", "1")
        options.log_severity_level = 3
        return onnxruntime.InferenceSession(path, options).run(None, inputs)

    def check(self, model: onnx.ModelProto, inputs: dict[str, Any], *options: str) -> None:
        path = self.store(model)
        expected = self.reference(path, inputs)
        self.assert_outputs(self.run_compiled(path, inputs, *options), expected, 1e-4)

    def causes(self, model: onnx.ModelProto, *options: str) -> list[tuple[str, str]]:
        report = self.report("run", self.store(model), "--fix-time=0", *options, code=1)
        return [(cause["kind"], cause["title"]) for cause in report["causes"]]
