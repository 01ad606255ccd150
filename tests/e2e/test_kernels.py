"""The fast route against the plain one, on layers of random shapes."""

import json
import unittest

import numpy as np
from programs import ProgramTest, constant, tensor

# Vector bits and registers of AVX-512, AVX2, NEON and a CPU without vectors. Tiles are cut for
# these, and the code is still generated for this machine.
MACHINES = [(512, 32), (256, 16), (128, 32), (0, 16)]


class Module:
    """Writes StableHLO. A value is a pair of its name and its shape."""

    def __init__(self, random):
        self.random, self.lines, self.inputs, self.results = random, [], [], []

    def pick(self, *choices):
        return choices[self.random.integers(len(choices))]

    def size(self, low, high):
        return int(self.random.integers(low, high + 1))

    def numbers(self, shape):
        return self.random.standard_normal(shape).astype("f4")

    def op(self, name, operands, shape, attributes="", region=""):
        names = ", ".join(name for name, _ in operands)
        types = ", ".join(tensor(shape) for _, shape in operands)
        result = f"%v{len(self.lines)}"
        self.lines.append(
            f'{result} = "stablehlo.{name}"({names}) {region} {{{attributes}}}'
            f" : ({types}) -> {tensor(shape)}"
        )
        return result, list(shape)

    def input(self, shape):
        self.inputs.append(self.numbers(shape))
        return f"%in{len(self.inputs) - 1}", list(shape)

    def constant(self, array):
        array = np.asarray(array, "f4")
        return self.op("constant", [], array.shape, "value = " + constant(array))

    def spread(self, value, axes, shape):
        return self.op("broadcast_in_dim", [value], shape, "broadcast_dimensions = " + listed(axes))

    def transpose(self, value, order):
        shape = [value[1][axis] for axis in order]
        return self.op("transpose", [value], shape, "permutation = " + listed(order))

    def finish(self, x):
        """A random chain of what follows a layer."""
        for _ in range(self.size(0, 4)):
            shape = x[1]
            axis = self.pick(len(shape) - 1, len(shape) - 1, self.size(0, len(shape) - 1))
            vector = self.spread(
                self.constant(1.5 + self.random.random(shape[axis])), [axis], shape
            )
            kind = self.pick(
                "scale", "scale", "relu", "residual", "tanh", "transpose", "pad", "reshape"
            )
            if kind == "scale":
                for name in self.random.choice(["add", "subtract", "multiply", "divide"], 2):
                    x = self.op(name, [x, vector], shape)
            elif kind == "relu":
                x = self.op("maximum", [x, self.constant(np.zeros(shape))], shape)
            elif kind == "residual":
                x = self.op("subtract", [self.input(shape), x], shape)
            elif kind == "tanh":
                x = self.op("tanh", [x], shape)
            elif kind == "transpose":
                x = self.transpose(x, self.random.permutation(len(shape)))
            elif kind == "reshape":
                x = self.op("reshape", [x], [1, int(np.prod(shape[:-1])), shape[-1]])
            else:
                low, high = self.random.integers(0, 3, (2, len(shape)))
                edges = f"edge_padding_low = {listed(low)}, edge_padding_high = {listed(high)}"
                edges += f", interior_padding = {listed(low * 0)}"
                x = self.op("pad", [x, self.constant(0.25)], low + shape + high, edges)
        self.results.append(x)

    def window(self, taps, strides, dilations):
        padding = self.random.integers(0, 3, (2, 2))
        spans = (np.array(taps) - 1) * dilations + 1
        image = spans + self.random.integers(0, 14, 2)
        return image, padding, (image + padding.sum(1) - spans) // strides + 1

    def convolve(
        self, image, channels, groups, taps, result, padding, strides=(1, 1), dilations=(1, 1)
    ):
        batch, (depth, outputs) = self.pick(1, 1, 2), channels
        if self.pick(True, False):
            x = self.input([batch, *image, depth * groups])
        else:
            x = self.transpose(self.input([batch, depth * groups, *image]), [0, 2, 3, 1])
        shape = [*taps, depth, outputs * groups]
        weights = self.pick(self.constant, self.constant, lambda _: self.input(shape))(
            self.numbers(shape)
        )
        attributes = (
            "dimension_numbers = #stablehlo.conv<[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]>, "
            f"feature_group_count = {groups}, batch_group_count = 1, "
            f"window_strides = {listed(strides)}, rhs_dilation = {listed(dilations)}, "
            f"padding = dense<{np.asarray(padding).tolist()}> : tensor<2x2xi64>"
        )
        self.finish(
            self.op("convolution", [x, weights], [batch, *result, outputs * groups], attributes)
        )

    def convolution(self):
        taps, strides, dilations = (self.random.integers(1, top, 2) for top in (5, 4, 3))
        image, padding, result = self.window(taps, strides, dilations)
        groups, channels = self.pick(
            (1, (self.size(1, 20), self.size(1, 70))),
            (self.size(2, 4), (self.size(2, 6), self.size(1, 20))),
            (self.size(2, 40), (1, self.pick(1, 1, 2))),
        )
        self.convolve(image, channels, groups, taps, result, padding, strides, dilations)

    def large_convolution(self):
        """Large enough for Winograd's method."""
        image = [self.pick(24, 28, 14), self.pick(24, 28, 26)]
        self.convolve(
            image, (self.size(48, 60), self.size(48, 60)), 1, [3, 3], image, [[1, 1], [1, 1]]
        )

    def product(self):
        batch, rows, terms, columns = (self.size(1, top) for top in (3, 20, 70, 70))
        sides = []
        for free in self.pick(rows, 1), self.pick(columns, columns, 1):
            axis = self.size(1, 2)
            shape = [batch, terms, free] if axis == 1 else [batch, free, terms]
            fixed = sides and self.pick(True, False)
            sides.append(
                (self.constant(self.numbers(shape)) if fixed else self.input(shape), axis, free)
            )
        (left, first, rows), (right, second, columns) = sides
        numbers = (
            "dot_dimension_numbers = #stablehlo.dot<lhs_batching_dimensions = [0], "
            f"rhs_batching_dimensions = [0], lhs_contracting_dimensions = [{first}], "
            f"rhs_contracting_dimensions = [{second}]>"
        )
        self.finish(self.op("dot_general", [left, right], [batch, rows, columns], numbers))

    def combining(self):
        name, start = self.pick(("add", 0), ("maximum", -np.inf))
        scalar = "tensor<f32>"
        body = f"%r = stablehlo.{name} %a, %b : {scalar}\n stablehlo.return %r : {scalar}"
        return self.constant(start), f"({{ ^bb0(%a: {scalar}, %b: {scalar}): {body} }})"

    def pooling(self):
        taps, strides = self.random.integers(1, 4, (2, 2))
        image, _, _ = self.window(taps, strides, [1, 1])
        channels, (start, region) = self.size(1, 40), self.combining()
        attributes = f"window_dimensions = {listed([1, *taps, 1])}, "
        attributes += f"window_strides = {listed([1, *strides, 1])}"
        shape = [1, *((image - taps) // strides + 1), channels]
        self.finish(
            self.op(
                "reduce_window",
                [self.input([1, *image, channels]), start],
                shape,
                attributes,
                region,
            )
        )

    def reduction(self):
        shape = [self.size(1, 9), self.size(1, 9), self.size(1, 70)]
        axes = self.pick([2], [2], [0], [1], [0, 2], [1, 2])
        kept = [size for axis, size in enumerate(shape) if axis not in axes]
        start, region = self.combining()
        # As in a variance, the terms depend on something that the sum keeps as axes of size 1.
        ones = [1 if axis in axes else size for axis, size in enumerate(shape)]
        mean = self.spread(self.input(ones), [0, 1, 2], shape)
        terms = self.op("subtract", [self.input(shape), mean], shape)
        squashed = self.op("exponential", [terms], shape)
        self.finish(
            self.op("reduce", [squashed, start], kept, "dimensions = " + listed(axes), region)
        )

    def text(self):
        arguments = ", ".join(f"%in{i}: {tensor(x.shape)}" for i, x in enumerate(self.inputs))
        names = ", ".join(name for name, _ in self.results)
        types = ", ".join(tensor(shape) for _, shape in self.results)
        body = "\n".join(self.lines)
        return f"func.func @main({arguments}) -> ({types}) {{\n{body}\nreturn {names} : {types}\n}}"


def listed(numbers):
    return "array<i64: " + ", ".join(map(str, numbers)) + ">"


class KernelTest(ProgramTest):
    def assert_as_plain(self, module, machine=None, winograd=False):
        text = module.text()
        expected = self.execute(self.compile(text, "--preset", "to-llvm"), *module.inputs)
        steps = json.loads(self.compiling(text, "--json").stdout)["steps"]
        passes = [step["pipeline"] for step in steps if step["pipeline"]]
        if winograd:
            before = next(at for at, name in enumerate(passes) if "fuse-elementwise" in name)
            passes.insert(before, "stepwell-winograd")
            ended = self.compiling(text, "--json", "--pipeline", ",".join(passes))
            steps = json.loads(ended.stdout)["steps"]
        if machine:
            passes.remove("stepwell-choose-cpu")
            facts = "vector_bits = {}, registers = {}, fma = true".format(*machine)
            text = f"module attributes {{stepwell.machine = {{{facts}}}}} {{\n{text}\n}}"
            self.compile(text, "--pipeline", ",".join(passes))
        outputs = self.execute(self.program, *module.inputs)
        self.assertEqual(len(outputs), len(expected))
        for index, (got, want) in enumerate(zip(outputs, expected, strict=True)):
            np.testing.assert_allclose(
                got, want, 0, 2e-4 * max(np.abs(want).max(), 1), err_msg=f"layer {index}"
            )
        return {step["pass"] for step in steps if step["status"] == "changed"}

    def layers(self, seed, count):
        module = Module(np.random.default_rng(seed))
        for _ in range(count):
            module.pick(
                module.convolution,
                module.convolution,
                module.product,
                module.pooling,
                module.reduction,
            )()
        return module

    def test_random_layers(self):
        changed = self.assert_as_plain(self.layers(0, 40))
        self.assertLessEqual(
            {"stepwell-pack-weights", "stepwell-fold-scales", "stepwell-vectorize-kernels"}, changed
        )

    def test_tiles_of_other_machines(self):
        for seed, machine in enumerate(MACHINES, 1):
            with self.subTest(machine):
                self.assert_as_plain(self.layers(seed, 12), machine)

    def test_an_axis_of_size_one_is_no_panel(self):
        text = """func.func @main(%x: tensor<3x20xf32>, %m: tensor<3x1xf32>) -> tensor<3xf32> {
          %zero = arith.constant dense<0.0> : tensor<3xf32>
          %sum = linalg.generic {iterator_types = ["parallel", "reduction"], indexing_maps = [
              affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, 0)>,
              affine_map<(i, j) -> (i)>]}
              ins(%x, %m : tensor<3x20xf32>, tensor<3x1xf32>) outs(%zero : tensor<3xf32>) {
            ^bb0(%a: f32, %b: f32, %total: f32):
              %term = arith.subf %a, %b : f32
              %next = arith.addf %total, %term : f32
              linalg.yield %next : f32
          } -> tensor<3xf32>
          return %sum : tensor<3xf32>
        }"""
        x, mean = self.floats(3, 20), self.floats(3, 1)
        self.assert_outputs(self.execute(self.compile(text), x, mean), [(x - mean).sum(1)], 1e-5)

    def test_winograd_on_request(self):
        module = Module(np.random.default_rng(5))
        for _ in range(5):
            module.large_convolution()
        self.assertIn("stepwell-winograd", self.assert_as_plain(module, winograd=True))

    def test_a_long_chain_merges_into_bodies_of_bounded_length(self):
        """Each merge copies the body, so one without a bound would take quadratic time."""
        module = Module(self.random)
        total = term = module.input([20])
        for _ in range(400):
            total = module.op("add", [total, term], [20])
        module.results = [total]
        (x,) = module.inputs
        self.assert_outputs(self.execute(self.compile(module.text()), x), [401 * x], 1e-4)
        lowered, fused = self.folder / "linalg.mlir", self.folder / "fused.mlir"
        self.stepwell("run", self.folder / "source.mlir", "--preset", "to-linalg", "-o", lowered)
        self.stepwell("run", lowered, "--pipeline", "stepwell-fuse-elementwise", "-o", fused)
        bodies = [part.count("arith.addf") for part in fused.read_text().split("linalg.generic")]
        self.assertEqual(sum(bodies), 400)
        self.assertIn(max(bodies), range(32, 129))

    def test_infinities_and_nan_go_through_activations(self):
        x = np.resize(np.array([np.nan, np.inf, -np.inf, 0, -200, 200, 1e-20], "f4"), 35)
        module = Module(self.random)
        value = module.input(x.shape)
        module.results = [
            module.op(name, [value], x.shape) for name in ("exponential", "tanh", "logistic")
        ]
        module.results.append(module.op("maximum", [value, module.constant(np.zeros(35))], x.shape))
        with np.errstate(all="ignore"):
            expected = [np.exp(x), np.tanh(x), 1 / (1 + np.exp(-x)), np.maximum(x, 0)]
        self.assert_outputs(self.execute(self.compile(module.text()), x), expected, 1e-6)


if __name__ == "__main__":
    unittest.main()
