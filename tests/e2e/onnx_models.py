"""Builds ONNX models from their text form, and compares the compiled program with ONNX Runtime."""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from commands import NO_FIXES, ROOT
from onnx import numpy_helper, parser
from programs import ProgramTest

sys.path.append(str(ROOT / "resources/references"))
import run_onnx  # noqa: E402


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
        return self.execute(self.compile(path, *options), *inputs.values())

    def reference(self, path: Path, inputs: dict[str, Any]) -> list[np.ndarray]:
        return run_onnx.open_session(onnxruntime, str(path)).run(None, inputs)

    def check(self, model: onnx.ModelProto, inputs: dict[str, Any], *options: str) -> None:
        path = self.store(model)
        expected = self.reference(path, inputs)
        self.assert_outputs(self.run_compiled(path, inputs, *options), expected, 1e-4)

    def causes(self, model: onnx.ModelProto, *options: str) -> list[tuple[str, str]]:
        report = self.report("run", self.store(model), NO_FIXES, *options, code=1)
        return [(cause["kind"], cause["title"]) for cause in report["causes"]]
