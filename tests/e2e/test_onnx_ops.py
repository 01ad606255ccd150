"""ONNX's operators against ONNX Runtime, and a sample of the onnx package's node tests."""

import random
import sys
import unittest
from typing import Any

import numpy as np
from commands import NO_FIXES, ROOT, STEPWELL
from onnx import helper, numpy_helper
from onnx_models import OnnxTest, parse

sys.path.append(str(ROOT / "tests/conformance"))
import onnx_nodes  # noqa: E402


class NodeTestsTest(unittest.TestCase):
    def test_a_seeded_sample(self) -> None:
        folders = random.Random(7).sample(onnx_nodes.folders_of("node"), 60)
        verdicts = onnx_nodes.judge(STEPWELL, "to-cpu", map(onnx_nodes.load, folders))
        self.assertEqual({n: v for n, v in verdicts.items() if v.kind in ("wrong", "broke")}, {})
        self.assertGreater(sum(v.kind == "passed" for v in verdicts.values()), 35)


class DrawnLayersTest(OnnxTest):
    """Each test draws many layers, which go into one model."""

    def setUp(self) -> None:
        super().setUp()
        self.draw = random.Random(7)
        self.graph = helper.make_graph([], "drawn", [], [])
        self.inputs: dict[str, Any] = {}

    def add(self, op: str, x: Any, *weights: Any, outputs: int = 1, **attributes: Any) -> None:
        name = f"{op}{len(self.inputs)}"
        self.inputs[name] = x
        kind = helper.np_dtype_to_tensor_dtype(x.dtype)
        self.graph.input.append(helper.make_tensor_value_info(name, kind, x.shape))
        names = ["" if weight is None else f"{name}_w{i}" for i, weight in enumerate(weights)]
        self.graph.initializer.extend(
            numpy_helper.from_array(np.asarray(weight), own)
            for own, weight in zip(names, weights, strict=True)
            if own
        )
        results = [f"{name}_y{index}" for index in range(outputs)]
        self.graph.node.append(helper.make_node(op, [name, *names], results, **attributes))
        self.graph.output.extend(map(helper.make_empty_tensor_value_info, results))

    def check_all(self) -> None:
        imports = [helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)]
        self.check(helper.make_model(self.graph, opset_imports=imports, ir_version=10), self.inputs)

    def some(self, count: int, low: int, high: int) -> list[int]:
        return [self.draw.randint(low, high) for _ in range(count)]

    def test_convolutions(self) -> None:
        for op in ("Conv", "ConvTranspose") * 8:
            axes, groups = self.draw.choice([1, 2, 2, 3]), self.draw.choice([1, 1, 2, 3])
            inputs, outputs = self.some(2, 1, 3)
            channels = (groups * outputs, inputs) if op == "Conv" else (groups * inputs, outputs)
            padding: Any = self.draw.choice(
                [
                    {"auto_pad": self.draw.choice(["SAME_UPPER", "SAME_LOWER", "VALID"])},
                    {"pads": self.some(2 * axes, 0, 2), "dilations": self.some(axes, 1, 2)},
                ]
            )
            x = self.floats(2, groups * inputs, *self.some(axes, 5, 7))
            weights = self.floats(*channels, *self.some(axes, 2, 3)), self.floats(groups * outputs)
            self.add(op, x, *weights, group=groups, strides=self.some(axes, 1, 2), **padding)
        self.check_all()

    def test_poolings(self) -> None:
        for op in ("MaxPool", "AveragePool") * 10:
            axes = self.draw.choice([1, 2, 2, 3])
            more: Any = {"count_include_pad": self.draw.randint(0, 1)}
            # In counting the padding, ONNX Runtime mixes up the pads of the axes.
            pads = (
                self.some(1, 0, 1) * 2 * axes if all(more.values()) else self.some(2 * axes, 0, 1)
            )
            self.add(
                op,
                self.floats(2, 3, *self.some(axes, 5, 8)),
                kernel_shape=self.some(axes, 2, 3),
                strides=self.some(axes, 1, 3),
                pads=pads,
                ceil_mode=self.draw.randint(0, 1),
                **(more if op == "AveragePool" else {"outputs": 2}),
            )
        self.check_all()

    def test_normalizations_over_several_axes(self) -> None:
        for shape in ((2, 3, 4, 5), (1, 9, 3, 3), (3, 2, 8, 8)):
            x, channels = self.floats(*shape), shape[1]
            self.add("InstanceNormalization", x, self.floats(channels), self.floats(channels))
            self.add("LayerNormalization", x, self.floats(*shape[1:]), axis=1, outputs=3)
        self.check_all()

    def test_a_vector_of_zeros_is_normalized_to_zeros(self) -> None:
        for p in (1, 2):
            self.add("LpNormalization", np.array([[0, 0, 0], [1, -2, 2]], "f4"), p=p)
        self.check_all()

    def test_resizing(self) -> None:
        for way in ("half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric"):
            for mode in ("nearest", "linear", "cubic"):
                x = self.floats(1, 2, 5, 6)
                options: Any = {"mode": mode, "coordinate_transformation_mode": way}
                self.add("Resize", x, None, None, [1, 2, *self.some(2, 1, 11)], **options)
                scales = np.array([1, 1, *self.draw.sample([0.5, 0.75, 1.5, 2], 2)], "f4")
                self.add("Resize", x, None, scales, **options)
                too_slight = np.array([1, 1, 1.1, 1.1], "f4")
                self.add("Resize", x, None, too_slight, **options)
        self.check_all()

    def test_recurrent_layers(self) -> None:
        for op, gates, states in (("RNN", 1, 1), ("GRU", 3, 1), ("LSTM", 4, 2)):
            for index, direction in enumerate(("forward", "reverse", "bidirectional")):
                ways = 1 + (direction == "bidirectional")
                shapes = (ways, gates * 3, 2), (ways, gates * 3, 3), (ways, gates * 6)
                weights = [self.floats(*shape) for shape in shapes] + [np.array([4, 2], "i4")]
                weights += [self.floats(ways, 2, 3) for _ in range(states)]
                more: Any = {"linear_before_reset": index % 2} if op == "GRU" else {}
                if op == "LSTM":
                    weights.append(self.floats(ways, 9))
                    more = {"clip": 1.5} if index else {"input_forget": 1}
                options = {"hidden_size": 3, "direction": direction, "outputs": 1 + states, **more}
                self.add(op, self.floats(4, 2, 2), *weights, **options)
        self.check_all()

    def test_slices_and_pads(self) -> None:
        bounds = [*range(-7, 8), -(2**62), 2**62]
        for _ in range(12):
            starts, ends = self.draw.sample(bounds, 2), self.draw.sample(bounds, 2)
            steps = self.draw.choices([-2, -1, 1, 2, 2**40], k=2)
            self.add("Slice", self.floats(5, 2, 6), starts, ends, [-1, 0], steps)
        for mode in ("constant", "edge", "reflect", "wrap"):
            self.add("Pad", self.floats(4, 5), self.some(4, 0, 3), mode=mode)
        self.add("Pad", self.floats(4, 5), [-1, 2, 1, -2], np.float32(7))
        self.check_all()

    def test_quantized_layers(self) -> None:
        def bytes_of(kind: str, *shape: int) -> Any:
            return self.random.integers(0, 256, shape).astype(kind)

        given = np.float32(0.02), np.uint8(120)
        made = np.float32(0.3), np.uint8(100)
        scales = self.random.uniform(0.01, 0.02, 4).astype("f4")
        weights: Any = bytes_of("i1", 4, 3, 3, 3), scales, np.zeros(4, "i1")
        bias = self.random.integers(-999, 999, 4).astype("i4")
        x = bytes_of("u1", 1, 3, 6, 6)
        self.add("QLinearConv", x, *given, *weights, *made, bias, pads=[1, 1, 1, 1])
        # With signed weights, ONNX Runtime's kernel saturates on some processors.
        matrix = bytes_of("u1", 6, 4), scales, bytes_of("u1", 4)
        self.add("QLinearMatMul", x, *given, *matrix, *made)
        for op in ("QLinearAdd", "QLinearMul"):
            other = bytes_of("u1", 6), np.float32(0.0317), np.uint8(9)
            self.add(op, x, *given, *other, *made, domain="com.microsoft")
        self.check_all()

    def test_zero_points_of_few_bits_are_packed_only_as_bytes(self) -> None:
        stored = self.random.integers(0, 256, (3, 2, 8)).astype("u1")
        fields: Any = {"domain": "com.microsoft", "K": 32, "N": 3, "bits": 4, "block_size": 16}
        for zeros in (np.array([0x78, 0x96, 0x59], "u1"), np.linspace(6, 9, 6, dtype="f4")):
            scales = self.random.uniform(0.01, 0.1, 6).astype("f4")
            self.add("MatMulNBits", self.floats(2, 32), stored, scales, zeros, **fields)
        self.check_all()

    def test_a_packed_table_to_gather_from_is_a_blocker(self) -> None:
        model = parse(
            """g (int64[2] x) => (float[2, 16] y) {
                y = com.microsoft.GatherBlockQuantized<block_size = 16>(table, x, scales)
            }""",
            table=np.ones((4, 8), "u1"),
            scales=self.floats(4, 1),
        )
        report = self.report("run", self.store(model), NO_FIXES, code=1)
        ops = [blocker["op"] for blocker in report["blockers"]]
        self.assertIn("onnx.com.microsoft.GatherBlockQuantized", ops)


class GraphsTest(OnnxTest):
    def test_shapes_that_are_computed_fold(self) -> None:
        model = parse(
            """g (int64[batch, length] ids) => (y) {
                e = Gather(table, ids)
                s = Shape<end = 2>(e)
                wanted = Concat<axis = 0>(s, tail)
                heads = Reshape(e, wanted)
                length = Gather(s, one)
                steps = Range(zero, length, one)
                r = Cast<to = 1>(steps)
                t = Transpose<perm = [0, 2, 3, 1]>(heads)
                y = Add(t, r)
            }""",
            table=self.floats(9, 6),
            tail=[2, -1],
            zero=0,
            one=1,
        )
        self.check(model, {"ids": self.random.integers(-9, 9, (2, 5))}, "--input", "ids=2x5")

    def test_a_range_of_floats_ends_where_the_runtime_ends_it(self) -> None:
        start, limit, step = np.array([0.1, 1.1, 0.5], "f4")
        model = parse(
            """g (float late) => (fixed, float[2] checked) {
                fixed = Range(start, limit, step)
                checked = Range(start, late, step)
            }""",
            start=start,
            limit=limit,
            step=step,
        )
        self.check(model, {"late": np.array(limit)})

    def test_a_long_graph_on_plain_loops(self) -> None:
        # A product is two loop nests. Past 300 of them, each gets a function.
        layers = "\n".join(f"v{i + 1} = MatMul(v{i}, w)" for i in range(160))
        text = f"g (float[2, 3] v0) => (float[2, 3] v160) {{ {layers} }}"
        rotation = np.linalg.qr(self.floats(3, 3))[0]
        self.check(parse(text, w=rotation), {"v0": self.floats(2, 3)}, "--preset", "to-llvm")
        self.assertGreaterEqual(self.program.read_bytes().count(b"model.loops_"), 320)

    def test_branches_and_loops(self) -> None:
        model = parse(
            """g (float[3] x, bool flag, int64 limit) => (float[3] a, float[3] b, float[4, 3] all) {
                a = If(flag) <
                    then_branch = yes () => (float[3] p) { p = Neg(x) },
                    else_branch = no () => (float[3] q) { q = Exp(x) }>
                b = Loop(limit, flag, x) <body = doubling (int64 i, bool go, float[3] v)
                        => (bool more, float[3] w) {
                    w = Add(v, v)
                    top = ReduceMax<keepdims = 0>(w)
                    more = Less(top, ten)
                }>
                last, all = Loop(four, , x) <body = counting (int64 j, bool on, float[3] u)
                        => (bool still, float[3] next, float[3] kept) {
                    still = Identity(on)
                    step = Cast<to = 1>(j)
                    next = Add(u, step)
                    kept = Mul(next, x)
                }>
            }""",
            ten=np.float32(10),
            four=4,
        )
        path = self.store(model)
        program = self.compile(path)
        for flag, limit in ((True, 2), (True, 9), (False, 9)):
            inputs = {"x": np.array([1, -2, 0.5], "f4"), "flag": np.array(flag)}
            inputs["limit"] = np.array(limit)
            outputs = self.execute(program, *inputs.values())
            self.assert_outputs(outputs, self.reference(path, inputs), 1e-5)


if __name__ == "__main__":
    unittest.main()
