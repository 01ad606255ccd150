"""ONNX operators whose shape comes at run time: the program is right, or stops and says why."""

import unittest
from typing import Any

import numpy as np
import onnx
import onnxruntime
from commands import expect
from onnx import compose, helper
from onnx_models import OnnxTest, parse
from onnxruntime.capi import onnxruntime_pybind11_state as errors

WEIGHTS: dict[str, Any] = {
    "zero": 0,
    "twelve": 12,
    "ends": [4, 4],
    "both": [0, 3],
    "values": np.array([0, 1], "f4"),
}
WEIGHTS |= {"last": [-1], "back": [-2], "first": [-4], "classes": [0, -1, 1]}

# Each node reads x, of shape 2x1x3x4, and s. The first value of s gives the declared shape.
NODES: dict[str, list[Any]] = {
    "y = Reshape(x, s)": [[2, 12], [0, -1], [-1, 12], [12, 2], [-1, -1]],
    "y = Reshape<allowzero = 1>(x, s)": [[2, 12], [0, 12]],
    "y = Squeeze(x, s)": [[1], [-3], [0]],
    "y = Unsqueeze(x, s)": [[1, 5], [-1, 2], [0, 5]],
    "y = Expand(x, s)": [[5, 1, 1], [5, 3, 4], [4, 3, 4]],
    "y = Tile(x, s)": [[1, 2, 1, 3], [2, 1, 1, 3]],
    "y = Slice(x, s, ends, both)": [[1, 2], [-1, -2], [0, 2]],
    "y = Slice(x, first, s, last)": [[4], [2**62], [3]],
    "y = Slice(x, last, s, last, back)": [[0], [-(2**62)], [1]],
    "y = Slice(x, last, first, last, s)": [[-2], [-1], [0], [2]],
    "y = Slice(x, back, last, s)": [[2], [3]],
    "y = Pad(x, s, , last)": [[1, 2], [4, -1], [1, 1]],
    "y, rest = Split<axis = 3>(x, s)": [[1, 3], [3, 1]],
    "y = ReduceSum(x, s)": [[2], [-2], [3]],
    "y = ReduceMax<keepdims = 0>(x, s)": [[0, 1], [-3, 0], [0, 2]],
    "y, where = TopK(x, s)": [[2], [3]],
    "y = ConstantOfShape(s)": [[2, 3], [3, 2]],
    "y = Range(zero, twelve, s)": [4, 5, 3, 0],
    "y = OneHot(classes, s, values)": [3, 4],
    "y = Resize(x, , , s)": [[2, 1, 6, 2], [2, 1, 2, 6]],
}
REFUSALS = errors.Fail, errors.InvalidArgument, errors.RuntimeException


def model_of(node: str, s: np.ndarray) -> onnx.ModelProto:
    """Every result is an output, of which the model declares nothing."""
    kind = f"int64[{s.size}]" if s.ndim else "int64"
    text = f"g (float[2, 1, 3, 4] x, {kind} s) => ({node.partition(' =')[0]}) {{ {node} }}"
    return parse(text, **{name: value for name, value in WEIGHTS.items() if name in node})


class LateShapesTest(OnnxTest):
    def answers(self, node: str, x: np.ndarray, s: np.ndarray) -> list[np.ndarray]:
        """ONNX Runtime's outputs, or none if it refuses."""
        options = onnxruntime.SessionOptions()
        options.log_severity_level, options.intra_op_num_threads = 4, 1
        session = onnxruntime.InferenceSession(model_of(node, s).SerializeToString(), options)
        try:
            return session.run(None, {"x": x, "s": s})
        except REFUSALS:
            return []

    def assert_stops(self, inputs: list[np.ndarray], mention: str) -> None:
        said = expect(self.program, *self.save(*inputs), "-o", self.folder / "none", code=1).stderr
        self.assertRegex(said, f"^error: .*{mention}.* do not give the shape")
        self.assertEqual(list((self.folder / "none").iterdir()), [])

    def test_each_operator_agrees_with_onnx_runtime_or_stops(self) -> None:
        x, whole = self.floats(2, 1, 3, 4), parse("g () => () {}")
        inputs, outputs = [], []
        for index, (node, values) in enumerate(NODES.items()):
            inputs.append([x, np.array(values[0])])
            outputs.append(self.answers(node, *inputs[-1]))
            graph = model_of(node, inputs[-1][1]).graph
            graph.node[0].name = "node"
            for output, array in zip(graph.output, outputs[-1], strict=True):
                kind = helper.np_dtype_to_tensor_dtype(array.dtype)
                output.type.CopyFrom(helper.make_tensor_type_proto(kind, array.shape))
            whole.graph.MergeFrom(compose.add_prefix_graph(graph, f"n{index}_"))
        self.compile(self.store(whole))

        for index, (node, values) in enumerate(NODES.items()):
            first = np.array(values[0])
            drawn = [np.array(first + self.random.integers(-2, 3, first.shape)) for _ in range(6)]
            for s in [*map(np.array, values), *drawn]:
                with self.subTest(node, s=s.tolist()):
                    given = sum([*inputs[:index], [x, s], *inputs[index + 1 :]], [])
                    own = self.answers(node, x, s)
                    if [y.shape for y in own] == [y.shape for y in outputs[index]]:
                        expected = sum([*outputs[:index], own, *outputs[index + 1 :]], [])
                        self.assert_outputs(self.execute(self.program, *given), expected, 1e-5)
                    else:
                        self.assert_stops(given, f"'n{index}_node'")

    def test_the_check_stays_where_only_the_shape_is_used(self) -> None:
        model = parse(
            """g (float[6] x, int64[2] s) => (int64[2] y) <float[2, 3] r> {
                r = Reshape(x, s)
                y = Shape(r)
            }"""
        )
        x = self.floats(6)
        self.check(model, {"x": x, "s": np.array([2, 3])})
        self.assert_stops([x, np.array([3, 2])], "onnx.Reshape 'r'")


if __name__ == "__main__":
    unittest.main()
