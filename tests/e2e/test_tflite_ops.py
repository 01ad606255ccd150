"""Each lowered TFLite operator against the reference kernels, on seeded shapes and options."""

import unittest

import numpy as np
from tflite_files import Model, interpret, tf
from tflite_models import TfliteTest

TYPES = ["f4", "i1", "u1"]
NONE, RELU, RELU_N1_TO_1, RELU6 = range(4)


class OperatorTest(TfliteTest):
    def setUp(self):
        super().setUp()
        self.m = Model()

    def size(self, low=1, high=5):
        return int(self.random.integers(low, high + 1))

    def shape(self, rank):
        return [self.size() for _ in range(rank)]

    def array(self, dtype, shape):
        if dtype == "f4":
            return self.floats(*shape)
        if dtype == "?":
            return self.random.random(shape) < 0.5
        low, high = {"i1": (-127, 128), "u1": (0, 256)}.get(dtype, (-9, 10))
        return self.random.integers(low, high, shape).astype(dtype)

    def scale(self, dtype, around=0.02):
        if dtype not in ("i1", "u1"):
            return None
        middle = 128 if dtype == "u1" else 0
        return around * self.random.uniform(0.6, 1.6), middle + self.size(-40, 40)

    def input(self, dtype, shape, scale=None):
        return self.m.input(self.array(dtype, shape), scale or self.scale(dtype))


class Layers(OperatorTest):
    def weights(self, kind, shape, axis, input_scale):
        """The filter and the bias for "f4", "u1", "i1" or "hybrid", with "/" for per channel."""
        channels = shape[axis]
        if kind == "f4":
            return self.m.constant(self.floats(*shape)), self.m.constant(self.floats(channels))
        dtype = "u1" if kind == "u1" else "i1"
        scales = self.random.uniform(0.002, 0.01, channels if "/" in kind else 1).astype("f4")
        zero_point = self.size(100, 150) if kind == "u1" else 0
        weights = self.m.constant(self.array(dtype, shape), (scales, zero_point, axis))
        if "hybrid" in kind:
            return weights, self.m.constant(self.floats(channels))
        bias = self.random.integers(-3000, 3000, channels).astype("i4")
        return weights, self.m.constant(bias, (scales * np.float32(input_scale[0]), 0))

    def cases(self, *kinds, repeats=3):
        for kind in kinds * repeats:
            dtype = "f4" if "hybrid" in kind else kind.rstrip("/")
            yield kind, dtype, self.scale(dtype), self.scale(dtype, 0.05)

    def window(self, dilated=True):
        fields = {
            "padding": self.size(0, 1),
            "strideH": self.size(1, 3),
            "strideW": self.size(1, 2),
        }
        if dilated:
            fields |= {"dilationHFactor": self.size(1, 2), "dilationWFactor": self.size(1, 2)}
        return fields | {"fusedActivationFunction": self.size(NONE, RELU6)}

    def image(self, dtype, depth, scale):
        return self.input(dtype, [self.size(1, 2), self.size(5, 9), self.size(5, 9), depth], scale)

    def test_convolution(self):
        for kind, dtype, scale, out in self.cases("f4", "u1", "i1", "i1/", "hybrid/"):
            depth, groups = self.size(), 1 if "hybrid" in kind else self.size(1, 2)
            shape = [groups * self.size(2, 3), self.size(1, 3), self.size(1, 3), depth]
            operands = [
                self.image(dtype, depth * groups, scale),
                *self.weights(kind, shape, 0, scale),
            ]
            self.m.add("CONV_2D", operands, dtype, out, "Conv2D", **self.window())
        self.check(self.m)

    def test_depthwise_convolution(self):
        for kind, dtype, scale, out in self.cases("f4", "u1", "i1/", "hybrid/"):
            depth, times = self.size(2, 4), self.size(1, 2)
            shape = [1, self.size(1, 3), self.size(1, 3), depth * times]
            operands = [self.image(dtype, depth, scale), *self.weights(kind, shape, 3, scale)]
            fields = self.window() | {"depthMultiplier": times}
            self.m.add("DEPTHWISE_CONV_2D", operands, dtype, out, "DepthwiseConv2D", **fields)
        self.check(self.m)

    def test_transposed_convolution(self):
        for kind, dtype, scale, out in self.cases("f4", "u1", "i1/"):
            fields, (height, width, depth) = self.window(dilated=False), self.shape(3)
            shape = [self.size(2, 3), self.size(3, 4), self.size(2, 4), depth]
            wanted = [1, height * fields["strideH"], width * fields["strideW"], shape[0]]
            if fields["padding"]:
                wanted[1] += shape[1] - fields["strideH"]
                wanted[2] += shape[2] - fields["strideW"]
            weights, bias = self.weights(kind, shape, 0, scale)
            x = self.input(dtype, [1, height, width, depth], scale)
            operands = [self.m.constant(wanted), weights, x, bias]
            self.m.add("TRANSPOSE_CONV", operands, dtype, out, "TransposeConv", **fields)
        self.check(self.m)

    def test_fully_connected(self):
        kinds = ("f4", "u1", "i1", "i1/", "hybrid", "hybrid/")
        for kind, dtype, scale, out in self.cases(*kinds, repeats=4):
            depth = self.size(4, 30)
            weights, bias = self.weights(kind, [self.size(20, 40), depth], 0, scale)
            x = self.input(dtype, [*self.shape(2), depth], scale)
            fields = {
                "keepNumDims": self.size(0, 1),
                "asymmetricQuantizeInputs": self.size(0, 1),
                "fusedActivationFunction": self.size(NONE, RELU),
            }
            operands = [x, weights, bias if self.size(0, 2) else -1]
            self.m.add("FULLY_CONNECTED", operands, dtype, out, "FullyConnected", **fields)
        self.check(self.m)

    def test_batch_matmul(self):
        for _, dtype, scale, out in self.cases("f4", "i1", repeats=4):
            (rows, depth, columns), x, y = self.shape(3), self.size(0, 1), self.size(0, 1)
            left = self.input(dtype, [2, 1, *[rows, depth][:: 1 - 2 * x]], scale)
            right = self.input(dtype, [3, *[depth, columns][:: 1 - 2 * y]])
            self.m.add("BATCH_MATMUL", [left, right], dtype, out, "BatchMatMul", adjX=x, adjY=y)
        self.check(self.m)

    def test_pooling_and_resizing(self):
        for _, dtype, scale, _ in self.cases(*TYPES):
            x = self.image(dtype, self.size(), scale)
            for name in ("AVERAGE_POOL_2D", "MAX_POOL_2D"):
                fields = {"filterHeight": self.size(1, 4), "filterWidth": self.size(1, 4)}
                self.m.add(name, [x], dtype, scale, "Pool2D", **fields, **self.window(False))
            size, mode = self.m.constant([self.size(1, 12), self.size(2, 12)]), self.size(0, 2)
            fields = {"alignCorners": mode == 1, "halfPixelCenters": mode == 2}
            self.m.add("RESIZE_BILINEAR", [x, size], dtype, scale, "ResizeBilinear", **fields)
            name, options = "RESIZE_NEAREST_NEIGHBOR", "ResizeNearestNeighbor"
            self.m.add(name, [x, size], dtype, scale, options, **fields)
        self.check(self.m)

    def test_reductions(self):
        for _, dtype, scale, out in self.cases(*TYPES, repeats=2):
            x = self.input(dtype, self.shape(4), scale)
            axes = self.m.constant(
                self.random.choice([0, 1, -2, 3], self.size(1, 2), False).tolist()
            )
            for name in ("SUM", "MEAN", "REDUCE_MAX", "REDUCE_MIN")[dtype == "i1" :]:
                result = scale if name.startswith("REDUCE") else out
                self.m.add(name, [x, axes], dtype, result, "Reducer", keepDims=self.size(0, 1))
            axis = self.m.constant(self.size(-4, 3))
            self.m.add("ARG_MAX", [x, axis], "i8", None, "ArgMax", outputType=4)
            self.m.add("ARG_MIN", [x, axis], "i4", None, "ArgMin", outputType=2)
            out = scale and (1 / 256, -128 if dtype == "i1" else 0)
            self.m.add("SOFTMAX", [x], dtype, out, "Softmax", beta=1.5)
        x, truths = self.input("f4", [2, 3, 4]), self.input("?", [6, 2])
        self.m.add("LOG_SOFTMAX", [x], "f4")
        self.m.add("L2_NORMALIZATION", [x], "f4", None, "L2Norm")
        self.m.add("REDUCE_PROD", [x, self.m.constant([1])], "f4", None, "Reducer")
        for name in ("REDUCE_ANY", "REDUCE_ALL"):
            self.m.add(name, [truths, self.m.constant([1])], "?", None, "Reducer")
        self.check(self.m)

    def test_operators_that_the_reference_resolver_lacks(self):
        x = self.input("f4", [2, 3, 4])
        self.m.add("CEIL", [x], "f4")
        self.m.add("ELU", [x], "f4")
        self.m.add("ROUND", [self.m.input(np.float32([-1.5, 0.5, 1.5, 2.5, 2.6]))], "f4")
        # Its kernel for an int8 SUM gives numbers that have nothing to do with the sum.
        self.m.add(
            "SUM", [self.input("i1", [3, 4]), self.m.constant([1])], "i1", (0.05, 7), "Reducer"
        )
        for flags in range(4):
            fields = {"exclusive": flags & 1, "reverse": flags >> 1}
            self.m.add("CUMSUM", [x, self.m.constant(flags % 3)], "f4", None, "Cumsum", **fields)
        self.check(self.m, "BUILTIN_WITHOUT_DEFAULT_DELEGATES")


class Elementwise(OperatorTest):
    def test_arithmetic(self):
        for dtype in [*TYPES, "i4"] * 2:
            shape = [7, *self.shape(2)]
            operands = [self.input(dtype, shape), self.input(dtype, [1, shape[2]])]
            for name in ("Add", "Sub", "Mul"):
                fields = {"fusedActivationFunction": self.size(NONE, RELU6)}
                self.m.add(name.upper(), operands, dtype, self.scale(dtype, 0.04), name, **fields)
            same = self.scale(dtype)
            alike = [self.input(dtype, shape, same), self.input(dtype, shape[1:], same)]
            for name in ("MAXIMUM", "MINIMUM"):
                self.m.add(name, alike, dtype, same)
            for name in ("EQUAL", "NOT_EQUAL", "LESS", "LESS_EQUAL", "GREATER", "GREATER_EQUAL"):
                self.m.add(name, alike, "?")
            self.m.add("SELECT_V2", [self.input("?", shape[2:]), *alike], dtype, same)
        for dtype in ("f4", "i4"):
            x, y = self.input(dtype, [9, 4]), self.m.input(np.array([2, -3, 5, -1], dtype))
            self.m.add("DIV", [x, y], dtype, None, "Div")
            for name in ("FLOOR_DIV", "FLOOR_MOD", "SQUARED_DIFFERENCE"):
                self.m.add(name, [x, y], dtype)
            self.m.add("POW", [x, self.m.input(np.array([2, 3, 0, 1], dtype))], dtype)
            self.m.add("ADD_N", [x, self.input(dtype, [9, 4]), x], dtype)
            self.m.add("SELECT", [self.input("?", [9]), x, self.input(dtype, [9, 4])], dtype)
        self.m.add("ATAN2", [self.input("f4", [9]), self.input("f4", [9])], "f4")
        truths = [self.input("?", [12]), self.input("?", [12])]
        for name in ("LOGICAL_AND", "LOGICAL_OR", "LOGICAL_NOT"):
            self.m.add(name, truths[: 1 if name.endswith("NOT") else 2], "?")
        self.check(self.m)

    def test_functions(self):
        x, positive = self.m.input(self.floats(40) * 4), self.m.input(np.abs(self.floats(9)) + 0.1)
        names = "ABS NEG SQUARE SIGN EXP SIN COS TANH FLOOR LOGISTIC HARD_SWISH RELU"
        for name in [*names.split(), "RELU6", "RELU_N1_TO_1", "RELU_0_TO_1", "ZEROS_LIKE"]:
            self.m.add(name, [x], "f4")
        for name in ("SQRT", "RSQRT", "LOG"):
            self.m.add(name, [positive], "f4")
        for approximate in (False, True):
            self.m.add("GELU", [x], "f4", None, "Gelu", approximate=approximate)
        for source, target in (("f4", "i4"), ("i4", "f4"), ("u1", "i8"), ("?", "f4"), ("i4", "?")):
            self.m.add("CAST", [self.m.input(self.array(source, [9]))], target)
        self.check(self.m)

    def test_activations_and_quantization(self):
        for dtype in TYPES:
            x, middle = self.input(dtype, [3, 4, 5, 6]), 128 * (dtype == "u1")
            self.m.add("LEAKY_RELU", [x], dtype, self.scale(dtype), "LeakyRelu", alpha=0.2)
            slopes = self.m.constant(self.array(dtype, [1, 1, 6]), self.scale(dtype, 0.004))
            self.m.add("PRELU", [x, slopes], dtype, self.scale(dtype))
            if dtype == "f4":
                continue
            for name in ("RELU", "RELU6", "RELU_N1_TO_1", "QUANTIZE"):
                self.m.add(name, [x], dtype, self.scale(dtype))
            self.m.add("LOGISTIC", [x], dtype, (1 / 256, middle - 128))
            self.m.add("TANH", [x], dtype, (1 / 128, middle))
            self.m.add("HARD_SWISH", [x], dtype, self.scale(dtype), slack=1)
            self.m.add("DEQUANTIZE", [x], "f4")
            self.m.add("QUANTIZE", [self.input("f4", [99])], dtype, self.scale(dtype))
        self.m.add("DEQUANTIZE", [self.m.constant(self.floats(30).astype("f2"))], "f4")
        weights = self.m.constant(self.array("i1", [3, 4, 2]), ([0.1, 0.2, 0.3, 0.4], 0, 1))
        self.m.add("DEQUANTIZE", [weights], "f4")
        self.check(self.m)


class Movement(OperatorTest):
    def each_type(self, shape):
        for dtype in TYPES:
            scale = self.scale(dtype)

            def add(name, operands, options=None, dtype=dtype, scale=scale, **fields):
                operands = [o if isinstance(o, Tensor) else self.m.constant(o) for o in operands]
                self.m.add(name, operands, dtype, scale, options, **fields)

            yield (
                add,
                Tensor(self.input(dtype, shape, scale)),
                Tensor(self.input(dtype, shape, scale)),
            )

    def test_shapes(self):
        for add, x, y in self.each_type([4, 6, 2, 8]):
            add("RESHAPE", [x, [3, -1, 4]])
            add("EXPAND_DIMS", [x, self.size(-5, 4)])
            add("TRANSPOSE", [x, self.random.permutation(4).tolist()])
            add("CONCATENATION", [x, y, x], "Concatenation", axis=self.size(-4, 3))
            add("PACK", [x, y], "Pack", valuesCount=2, axis=self.size(0, 4))
            add("UNPACK", [x], "Unpack", count=2, num=2, axis=-2)
            add("SPLIT", [1, x], "Split", count=3, numSplits=3)
            add("SPLIT_V", [x, [2, -1, 1], -1], "SplitV", count=3, numSplits=3)
            add("PAD", [x, self.random.integers(0, 3, (4, 2)).tolist()])
            add("SPACE_TO_DEPTH", [x], "SpaceToDepth", blockSize=2)
            add("DEPTH_TO_SPACE", [x], "DepthToSpace", blockSize=2)
            add("SPACE_TO_BATCH_ND", [x, [3, 2], [[1, 2], [2, 0]]])
            add("BATCH_TO_SPACE_ND", [x, [2, 2], [[1, 2], [0, 1]]])
        x, number = self.input("f4", [1, 3, 1]), self.input("f4", [])
        self.m.add("SQUEEZE", [x], "f4", None, "Squeeze", squeezeDims=[-1])
        self.m.add("SQUEEZE", [x], "f4", None, "Squeeze")
        self.m.add("PADV2", [x, self.m.constant([[1, 0], [0, 2], [1, 1]]), number], "f4")
        self.m.add("BROADCAST_TO", [x, self.m.constant([2, 2, 3, 4])], "f4")
        self.m.model.operatorCodes[-1].version = 2
        self.m.add("FILL", [self.m.constant([2, 3]), number], "f4")
        self.m.add("RANGE", [self.m.constant(n) for n in (9, -2, -3)], "i4")
        for numbers in ((0, 0.3, 0.1), (0.1, 1.1, 0.5)):
            self.m.add("RANGE", [self.m.constant(np.array(n, "f4")) for n in numbers], "f4")
        self.m.add("SHAPE", [x], "i4", None, "Shape", outType=2)
        self.m.add("RANK", [x], "i4")
        self.m.add("BROADCAST_ARGS", [self.m.constant([3, 1]), self.m.constant([2, 1, 4])], "i4")
        self.check(self.m)

    def test_indexing(self):
        for add, x, _ in self.each_type([4, 6, 5]):
            add("SLICE", [x, [1, 0, 2], [2, -1, 3]])
            add("SLICE", [x, Tensor(self.m.input(np.int32([2, 1, 0]))), [2, 3, 4]])
            for _ in range(5):
                steps = self.random.choice([-2, -1, 1, 2], 3)
                ends = np.where(steps > 0, [3, -1, 9], [0, -6, -9]).tolist()
                begins = np.where(steps > 0, [0, -5, 1], [-1, 4, 3]).tolist()
                masks = {"beginMask": self.size(0, 7), "endMask": self.size(0, 7)}
                add("STRIDED_SLICE", [x, begins, ends, steps.tolist()], "StridedSlice", **masks)
            masks = {"ellipsisMask": 1, "newAxisMask": 2, "shrinkAxisMask": 4}
            add("STRIDED_SLICE", [x, [0, 0, -2], [0, 0, -1], [1, 1, 1]], "StridedSlice", **masks)
            positions = Tensor(self.m.input(self.random.integers(0, 4, (4, 2)).astype("i4")))
            add("GATHER", [x, positions], "Gather", axis=self.size(-3, 2))
            add("GATHER", [x, positions], "Gather", axis=2, batchDims=1)
            add("GATHER_ND", [x, positions])
            add("TILE", [x, [2, 1, 3]])
            add("REVERSE_V2", [x, [1]])
            for mode in (0, 1):
                add("MIRROR_PAD", [x, [[1, 2], [0, 3], [2, 0]]], "MirrorPad", mode=mode)
        x, positions = self.input("f4", [5, 4]), self.m.input(np.int32([3, 0, 4]))
        self.m.add("EMBEDDING_LOOKUP", [positions, x], "f4")
        table = self.m.constant(self.array("i1", [5, 4]), (0.1, 0))
        self.m.add("EMBEDDING_LOOKUP", [positions, table], "f4")
        values = [self.input("f4", []), self.input("f4", [])]
        self.m.add(
            "ONE_HOT", [positions, self.m.constant(4), *values], "f4", None, "OneHot", axis=0
        )
        update = [self.input("f4", [2, 3]), self.m.input(np.int32([4, 1]))]
        self.m.add("DYNAMIC_UPDATE_SLICE", [x, *update], "f4")
        self.check(self.m)


class Tensor(int):
    """The index of a tensor, as against a number that is to become a constant."""


class Converted(TfliteTest):
    def convert(self, function, *specs, owner=None):
        concrete = tf.function(function).get_concrete_function(*specs)
        return tf.lite.TFLiteConverter.from_concrete_functions(
            [concrete], owner or tf.Module()
        ).convert()

    def test_a_loop_and_a_branch(self):
        def function(x, count):
            for _ in tf.range(count):
                x = tf.sin(x) * 3 if tf.reduce_sum(x) > 0 else x + 1
            return x

        content = self.convert(function, tf.TensorSpec([3]), tf.TensorSpec([], tf.int32))
        for count in (0, 5):
            inputs = [self.floats(3), np.int32(count)]
            self.assert_outputs(self.run_file(content, inputs), interpret(content, inputs), 1e-5)

    def test_a_variable_that_a_loop_writes_is_state(self):
        owner = tf.Module()
        owner.total = tf.Variable([1.0, 2.0])

        def function(x):
            for _ in tf.range(tf.cast(x[0], tf.int32)):
                owner.total.assign_add(x)
            return owner.total * 2

        content, x = self.convert(function, tf.TensorSpec([2]), owner=owner), np.float32([2, 0.5])
        self.assert_outputs(
            self.run_file(content, [x]), [*interpret(content, [x]), np.float32([5, 3])]
        )

    def test_an_open_batch_is_carried_through_computed_shapes(self):
        def function(x):
            return tf.reshape(x, [tf.shape(x)[0] * 2, -1]) + tf.cast(tf.shape(x)[0], tf.float32)

        content, inputs = (
            self.convert(function, tf.TensorSpec([None, 6], name="x")),
            [self.floats(3, 6)],
        )
        outputs = self.run_file(content, inputs, "--input", "serving_default_x=3x6")
        self.assert_outputs(outputs, interpret(content, inputs))

    def test_a_custom_op_is_named_and_cut_off(self):
        model = Model()
        model.add("RELU", [model.input(np.uint8([1, 2]), (0.5, 3))], "u1", (0.25, 0))
        model.add("CUSTOM", [model.graph.outputs.pop()], "f4")
        model.model.operatorCodes[-1].customCode = "Sharpen"
        model.graph.tensors[1].shape = [2]
        path = self.write("m.tflite", model.content())
        report = self.report("run", path, "--fix-time", 60, code=1)
        self.assertEqual([cause["title"] for cause in report["causes"]], ["Custom op: Sharpen"])
        self.stepwell("compile", path, *report["fixes"][0]["args"], "-o", self.folder / "out")

    def test_a_lowering_that_declines_says_why(self):
        model = Model()
        model.add("TILE", [model.input(self.floats(2)), model.input(np.int32([2]))], "f4")
        model.graph.tensors[-1].shape = [4]
        report = self.report(
            "run", self.write("m.tflite", model.content()), "--fix-time", 0, code=1
        )
        self.assertIn("decides a shape, and is not a constant", str(report["causes"]))

    def test_what_the_kernels_skip_or_refuse_is_declined(self):
        tanh, unsorted = Model(), Model()
        x = tanh.input(self.floats(3))
        tanh.add("ADD", [x, x], "f4", None, "Add", fusedActivationFunction=4)
        ids = unsorted.constant([1, 0, 2])
        unsorted.add("SEGMENT_SUM", [unsorted.input(self.floats(3)), ids], "f4")
        for model, reason in (tanh, "fused activation TANH"), (unsorted, "must be sorted"):
            model.graph.tensors[-1].shape = [3]
            path = self.write("m.tflite", model.content())
            self.assertIn(reason, str(self.report("run", path, "--fix-time", 0, code=1)["causes"]))


if __name__ == "__main__":
    unittest.main()
