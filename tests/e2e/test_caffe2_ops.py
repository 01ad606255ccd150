"""Compiles Caffe2's ops, many to a net, and compares their results with plain NumPy."""

import itertools
import math
import unittest
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from caffe2_nets import Message, binary, declare, fill, net, op
from programs import ProgramTest

Array = np.ndarray
ORDERS = ("NCHW", "NHWC")


def in_order(order: str, array: Array) -> Array:
    return np.ascontiguousarray(np.moveaxis(array, 1, -1)) if order == "NHWC" else array


def convolve(
    x: Array, w: Array, stride: Sequence[int], pads: Sequence[int], dilation: int = 1
) -> Array:
    """The pads are top, left, bottom and right. The filter's shape tells the groups."""
    x = np.pad(x, [(0, 0), (0, 0), pads[0::2], pads[1::2]])
    reach = [dilation * (size - 1) + 1 for size in w.shape[2:]]
    windows = np.lib.stride_tricks.sliding_window_view(x, reach, (2, 3))
    windows = windows[:, :, :: stride[0], :: stride[1], ::dilation, ::dilation]
    groups = x.shape[1] // w.shape[1]
    pairs = zip(np.split(windows, groups, 1), np.split(w, groups), strict=True)
    return np.concatenate([np.einsum("nchwij,mcij->nmhw", a, b) for a, b in pairs], 1)


def scatter(x: Array, w: Array, stride: int, pad: int, adj: int, groups: int) -> Array:
    """A transposed convolution: each pixel adds its own copy of the filter to the result."""
    (height, width), (_, each, tall, wide) = x.shape[2:], w.shape
    sizes = (height - 1) * stride + tall + adj, (width - 1) * stride + wide + adj
    y = np.zeros((len(x), each * groups, *sizes), "f4")
    for n, c, i, j in np.ndindex(x.shape):
        first, top, left = c // (len(w) // groups) * each, i * stride, j * stride
        y[n, first : first + each, top : top + tall, left : left + wide] += x[n, c, i, j] * w[c]
    return y[:, :, pad : sizes[0] - pad, pad : sizes[1] - pad]


def window_starts(size: int, kernel: int, stride: int, pad: int, legacy: int) -> list[int]:
    count = (size + 2 * pad - kernel) // stride + 1
    if legacy == 2:
        count = math.ceil(size / stride)
        pad = ((count - 1) * stride + kernel - size) // 2
    if legacy == 3:
        count = math.ceil((size + 2 * pad - kernel) / stride) + 1
        count -= pad > 0 and (count - 1) * stride >= size + pad
    return [index * stride - pad for index in range(count)]


def pool(x: Array, reduce: Callable[..., Array], kernel: int, *layout: int) -> Array:
    rows, columns = (window_starts(size, kernel, *layout) for size in x.shape[2:])
    y = np.zeros((*x.shape[:2], len(rows), len(columns)), "f4")
    for (i, top), (j, left) in itertools.product(enumerate(rows), enumerate(columns)):
        window = x[:, :, max(top, 0) : top + kernel, max(left, 0) : left + kernel]
        y[:, :, i, j] = reduce(window, axis=(2, 3))
    return y


def softmax(x: Array, axis: int) -> Array:
    return np.exp(x) / np.exp(x).sum(tuple(range(axis, x.ndim)), keepdims=True)


class Ops(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.inputs: dict[str, Array] = {}
        self.fills: list[Message] = []
        self.ops: list[Message] = []
        self.expected: dict[str, Array] = {}

    def input(self, array: Array) -> str:
        name = f"x{len(self.inputs)}"
        self.inputs[name] = array
        return name

    def weight(self, array: Array) -> str:
        name = f"w{len(self.fills)}"
        self.fills.append(fill(name, array))
        return name

    def case(self, kind: str, inputs: list[str | Array], *results: Any, **arguments: Any) -> str:
        """An array among the inputs is a weight, and a result of None is not checked."""
        names = [f"{kind}_{len(self.ops)}_{index}" for index in range(len(results))]
        blobs = [one if isinstance(one, str) else self.weight(one) for one in inputs]
        self.ops.append(op(kind, " ".join(blobs), " ".join(names), **arguments))
        self.expected |= {n: r for n, r in zip(names, results, strict=True) if r is not None}
        return names[0]

    def check(self) -> None:
        graph = net(self.ops, " ".join(self.inputs), " ".join(self.expected))
        self.write("predict_net.pb", binary(graph))
        self.write("init_net.pb", binary(net(self.fills)))
        declare(self.folder, self.inputs)
        outputs = self.execute(self.compile(self.folder), *self.inputs.values())
        for (name, want), got in zip(self.expected.items(), outputs, strict=True):
            with self.subTest(name):
                self.assert_outputs([got], [want], 1e-4 if want.dtype.kind == "f" else 0)

    def test_a_convolution_with_an_activation(self) -> None:
        x, w = self.floats(1, 2, 4, 4), self.floats(3, 2, 2, 2)
        plain = convolve(x, w, [1, 1], [0] * 4)
        self.case("Conv", [self.input(x), w], np.maximum(plain, 0), activation="Relu")
        self.case("Conv", [self.input(x), w], plain, activation="identity", algo="AUTO")
        self.check()

    def test_convolutions(self) -> None:
        x, b = self.floats(2, 4, 7, 6), self.floats(6)
        full, grouped, up = (
            self.floats(6, 4, 3, 2),
            self.floats(6, 2, 3, 3),
            self.floats(4, 3, 3, 3),
        )
        uneven = {"pad_t": 0, "pad_l": 1, "pad_b": 2, "pad_r": 0, "stride_h": 2, "stride_w": 1}
        bias = b[:, None, None]
        cases: list[tuple[str, Array, Array, dict[str, Any]]] = [
            ("Conv", full, convolve(x, full, (2, 1), (0, 1, 2, 0)), uneven),
            (
                "Conv",
                full,
                convolve(x, full, (1, 2), (2, 0, 1, 1)),
                {"kernels": [3, 2], "strides": [1, 2], "pads": [2, 0, 1, 1]},
            ),
            (
                "Conv",
                full,
                convolve(x, full, (1, 1), (0,) * 4, 2),
                {"dilation": 2, "legacy_pad": 1},
            ),
            (
                "Conv",
                grouped,
                convolve(x, grouped, (2, 2), (1, 0, 1, 1)),
                {"kernel": 3, "stride": 2, "group": 2, "legacy_pad": 2},
            ),
            (
                "ConvTranspose",
                up,
                scatter(x, up, 2, 1, 1, 2),
                {"kernel": 3, "stride": 2, "pad": 1, "adj": 1, "group": 2},
            ),
        ]
        for order in ORDERS:
            image = self.input(in_order(order, x))
            for kind, w, y, arguments in cases:
                want = in_order(order, y + bias)
                self.case(kind, [image, in_order(order, w), b], want, order=order, **arguments)
            want = in_order(order, scatter(x, up, 3, 0, 0, 1))
            self.case("ConvTranspose", [image, in_order(order, up)], want, order=order, stride=3)
            want = in_order(order, convolve(x, full, (1, 1), (0,) * 4).clip(0))
            self.case("ConvRelu", [image, in_order(order, full)], want, order=order)
        line = convolve(x[:, :, :, :1], full[:, :, :, :1], (2, 1), (1, 0, 0, 0))[..., 0]
        operands = [self.input(x[..., 0]), full[..., 0]]
        self.case("Conv", operands, line, kernels=[3], strides=[2], pads=[1, 0])
        self.check()

    def test_pooling(self) -> None:
        x = self.floats(2, 3, 8, 5)
        # Kernel, stride, pad and legacy_pad. With 2, 2, 1, Caffe drops the last window of a row.
        forms = [(3, 2, 1, 0), (3, 2, 0, 1), (3, 2, 0, 2), (3, 2, 0, 3), (3, 2, 1, 3), (2, 2, 1, 3)]
        for order in ORDERS:
            image = self.input(in_order(order, x))
            for kind, reduce in ("MaxPool", np.max), ("AveragePool", np.mean):
                for form in forms:
                    named = dict(zip(("kernel", "stride", "pad", "legacy_pad"), form, strict=True))
                    want = in_order(order, pool(x, reduce, *form))
                    self.case(kind, [image], want, order=order, **named)
                want = in_order(order, reduce(x, axis=(2, 3), keepdims=True))
                self.case(kind, [image], want, order=order, global_pooling=1)
            want = in_order(order, pool(x, np.sum, 3, 2, 1, 3) / 9)
            padded = {"kernel": 3, "stride": 2, "pad": 1, "legacy_pad": 3, "count_include_pad": 1}
            self.case("AveragePool", [image], want, order=order, **padded)
        self.check()

    def test_layers_by_channel(self) -> None:
        x, lists = self.floats(2, 6, 3, 4), [abs(self.floats(6)) + 0.1 for _ in range(4)]
        scale, bias, mean, variance = (values[:, None, None] for values in lists)
        squares = np.pad(x * x, [(0, 0), (1, 1), (0, 0), (0, 0)])
        near = squares[:, :-2] + squares[:, 1:-1] + squares[:, 2:]
        centred = x - x.mean((2, 3), keepdims=True)
        cases: list[tuple[str, int, Array, dict[str, Any]]] = [
            (
                "SpatialBN",
                4,
                (x - mean) / np.sqrt(variance + 0.01) * scale + bias,
                {"is_test": 1, "epsilon": 0.01},
            ),
            (
                "InstanceNorm",
                2,
                centred / np.sqrt(x.var((2, 3), keepdims=True) + 1e-5) * scale + bias,
                {},
            ),
            ("AffineChannel", 2, x * scale + bias, {}),
            ("PRelu", 1, np.where(x > 0, x, x * scale), {}),
            (
                "LRN",
                0,
                x / (2 + 0.3 / 3 * near) ** 0.75,
                {"size": 3, "alpha": 0.3, "beta": 0.75, "bias": 2.0},
            ),
            ("ChannelShuffle", 0, x[:, [0, 3, 1, 4, 2, 5]], {"group": 2}),
            (
                "ResizeNearest",
                0,
                x.repeat(2, 2).repeat(3, 3),
                {"height_scale": 2.0, "width_scale": 3.0},
            ),
            (
                "PadImage",
                0,
                np.pad(x, [(0, 0), (0, 0), (1, 2), (0, 1)], "reflect"),
                {"pads": [1, 0, 2, 1], "mode": "reflect"},
            ),
            (
                "PadImage",
                0,
                np.pad(x, [(0, 0), (0, 0), (1, 1), (1, 1)], constant_values=2),
                {"pad": 1, "value": 2.0},
            ),
        ]
        for order in ORDERS:
            image = self.input(in_order(order, x))
            for kind, count, y, named in cases:
                self.case(kind, [image, *lists[:count]], in_order(order, y), order=order, **named)
            both = in_order(order, np.concatenate([x, x[:, :2]], 1))
            sizes = np.array([6, 2], "i4")
            joined = self.case(
                "Concat", [image, in_order(order, x[:, :2])], both, sizes, order=order
            )
            parts = in_order(order, x), in_order(order, x[:, :2])
            self.case("Split", [joined, sizes], *parts, order=order)
            want = in_order(order, x * scale)
            self.case("Mul", [image, lists[0]], want, broadcast=1, axis_str="C", order=order)
        self.check()

    def test_products(self) -> None:
        x, w, b = self.floats(2, 3, 4), self.floats(5, 3, 4), self.floats(5)
        data, rows = self.input(x), w.reshape(5, 12)
        self.case("FC", [data, w, b], np.einsum("nij,mij->nm", x, w) + b)
        self.case("FC", [data, w[:, 0], b], x @ w[:, 0].T + b, axis=2)
        self.case("FC", [data, w, w[..., 0].ravel()], x @ w.reshape(15, 4).T + w[..., 0].ravel(),
                  axis=-1, axis_w=2)  # fmt: skip
        self.case("FCTransposed", [data, rows.T, b], x.reshape(2, 12) @ rows.T + b)
        self.case("MatMul", [data, w], x.reshape(2, 12) @ rows.T, trans_b=1)
        self.case("MatMul", [data, data], np.einsum("abi,abj->ij", x, x), trans_a=1, axis_a=2,
                  axis_b=2)  # fmt: skip
        self.case("BatchMatMul", [data, w[:2]], x.transpose(0, 2, 1) @ w[:2], trans_a=1)
        self.case("BatchMatMul", [data, w[0]], x @ w[0].T, trans_b=1, broadcast=1)
        self.case("Softmax", [data], softmax(x, 1))
        self.case("Softmax", [data], softmax(x, 2), axis=2)
        self.case("Dropout", [data], x, None, is_test=1, ratio=0.5)
        self.check()

    def test_arithmetic_and_activations(self) -> None:
        x, y = self.floats(3, 3, 3), self.floats(3, 3, 3)
        a, b, positive, v = self.input(x), self.input(y), self.input(abs(x)), y[0, 0]
        self.case("Add", [a, v], x + v, broadcast=1)
        self.case("Sub", [a, v], x - v[:, None, None], broadcast=1, axis=0)
        self.case("Mul", [a, v[:, None]], x * v[:, None], broadcast=1, axis=1)
        self.case("Div", [a, y[0]], x / y[0][..., None], broadcast=1, axis=0)
        self.case("Add", [a, v[:1].reshape(1, 1, 1, 1)], x + v[0], broadcast=1)
        self.case("Sub", [v[:, None], a], v[:, None] - x)
        for kind, compare in ("LT", np.less), ("GE", np.greater_equal), ("EQ", np.equal):
            self.case(kind, [a, x[1]], compare(x, x[1]))
        for kind, reduce in ("Sum", np.sum), ("Mean", np.mean), ("Max", np.max), ("Min", np.min):
            self.case(kind, [a, b, positive], reduce([x, y, abs(x)], axis=0))
        erf = np.vectorize(math.erf, ["f4"])
        for kind, want in {
            "Relu": x.clip(0),
            "Sigmoid": 1 / (1 + np.exp(-x)),
            "Tanh": np.tanh(x),
            "LeakyRelu": np.maximum(x, x / 100),
            "Elu": np.where(x > 0, x, np.expm1(x)),
            "Selu": 1.050701 * np.where(x > 0, x, 1.6732632 * np.expm1(x)),
            "ThresholdedRelu": x * (x > 1),
            "HardSigmoid": (x / 5 + 0.5).clip(0, 1),
            "Softsign": x / (1 + abs(x)),
            "Softplus": np.log1p(np.exp(x)),
            "Swish": x / (1 + np.exp(-x)),
            "Gelu": x / 2 * (1 + erf(x / 2**0.5)),
            "Sqr": x * x,
            "Negative": -x,
        }.items():
            self.case(kind, [a], want)
        self.case("Clip", [a], x.clip(None, 0.5), max=0.5)
        self.case("Scale", [a], 3 * x, scale=3.0)
        self.case("Pow", [positive], abs(x) ** 1.5, exponent=1.5)
        self.case("Cast", [a], x.astype("i4"), to=2)
        self.case("Cast", [a], x.astype("f8"), to="DOUBLE")
        self.check()

    def test_shapes_and_fills(self) -> None:
        x, indices = self.floats(2, 1, 3, 4), np.array([[3, 0], [1, 1]], "i4")
        data, sizes = self.input(x), np.array(x.shape)
        self.case("Reshape", [data], x.reshape(2, 6, 2), sizes, shape=[0, -1, 2])
        self.case("Flatten", [data], x.reshape(6, 4), axis=3)
        self.case("FlattenToVec", [data], x.ravel())
        self.case("Squeeze", [data], x[:, 0], dims=[1])
        self.case("ExpandDims", [data], x[None, ..., None], dims=[5, 0])
        self.case("Transpose", [data], x.T)
        self.case("Transpose", [data], x.transpose(2, 0, 3, 1), axes=[2, 0, 3, 1])
        self.case("NCHW2NHWC", [data], x.transpose(0, 2, 3, 1))
        self.case("NHWC2NCHW", [data], x.transpose(0, 3, 1, 2))
        self.case("Slice", [data], x[..., 1:3], starts=[0, 0, 0, 1], ends=[-1, -1, -1, -2])
        self.case("Split", [data], *np.split(x, 2, 3), axis=-1)
        self.case("Split", [data], x[:, :, :1], x[:, :, 1:], axis=2, split=[1, 2])
        self.case("Split", [data], x[0], x[1], axis=0, add_axis=1)
        self.case("Concat", [data, -x], np.stack([x, -x], 4), None, axis=4, add_axis=1)
        self.case("Tile", [data], np.tile(x, (1, 1, 2, 1)), tiles=2, axis=2)
        self.case("Gather", [data, self.input(indices)], x.take(indices, 3), axis=3)
        shape = self.case("Shape", [data], sizes)
        last = self.case("Gather", [shape, np.array([3])], None)
        middle = self.case("Slice", [shape], None, starts=[2], ends=[3])
        new = self.case("Concat", [last, middle, np.array([-1])], None, None, axis=0)
        self.case("Reshape", [data, new], x.reshape(4, 3, 2), None)
        self.case("ConstantFill", [], np.full((2, 3), 1.5, "f4"), shape=[2, 3], value=1.5)
        self.case("ConstantFill", [data], np.full((*x.shape, 2), 7), value=7, extra_shape=[2])
        self.case("ConstantFill", [shape], np.zeros(x.shape, "i4"), input_as_shape=1, dtype=2)
        for array in x.astype("f8"), x > 0, np.array(2.5, "f4"):
            self.case("Copy", [array], array)
        self.check()


if __name__ == "__main__":
    unittest.main()
