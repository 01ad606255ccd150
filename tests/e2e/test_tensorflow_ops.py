"""Many of TensorFlow's ops, and some gradients, compiled and compared with TensorFlow."""

import os
import unittest

# Only oneDNN has the gradient of a dilated convolution, and only some CPUs get it by default.
os.environ["TF_ENABLE_ONEDNN_OPTS"] = "1"

import numpy as np
from programs import ProgramTest
from saved_models import save_function, tf

FILTER, DEPTHWISE, TRANSPOSED, CUBE, GROUPED = (
    tf.constant(np.random.default_rng(0).standard_normal(shape, "f4"))
    for shape in ((3, 3, 4, 5), (3, 3, 4, 2), (3, 3, 5, 4), (2, 2, 2, 4, 3), (3, 2, 2, 6))
)


def whole(x):
    return tf.cast(x * 3, tf.int32)


FUNCTIONS = {
    "dilated_convolution": lambda x: tf.nn.conv2d(x, FILTER, 1, "SAME", dilations=2),
    "grouped_convolution": lambda x: tf.nn.conv2d(x, GROUPED, 2, "SAME"),
    "depthwise": lambda x: tf.nn.depthwise_conv2d(x, DEPTHWISE, [1, 2, 2, 1], "SAME"),
    "transposed_convolution": lambda x: tf.nn.conv2d_transpose(x, TRANSPOSED, [2, 12, 16, 5], 2),
    "convolution_3d": lambda x: tf.nn.conv3d(x[None], CUBE, [1] * 5, "SAME"),
    "average_pool": lambda x: tf.nn.avg_pool2d(x, 3, 2, "SAME"),
    "max_pool": lambda x: tf.nn.max_pool2d(x, 3, 2, "SAME"),
    "lrn": lambda x: tf.nn.local_response_normalization(x, 1),
    "resize_nearest": lambda x: tf.image.resize(x, (9, 5), "nearest"),
    "resize_up": lambda x: tf.image.resize(x, (12, 13)),
    "resize_aligned": lambda x: tf.compat.v1.image.resize_bilinear(x, (11, 15), align_corners=True),
    "depth_to_space": lambda x: tf.nn.depth_to_space(x, 2),
    "mirror_pad": lambda x: tf.pad(x, [[0, 0], [1, 2], [2, 1], [0, 0]], "REFLECT"),
    "roll": lambda x: tf.roll(x, 2, 1),
    "reversed_slice": lambda x: x[:, ::-2, 1:, ::-1],
    "cumsum": lambda x: tf.cumsum(x, 2, exclusive=True, reverse=True),
    "cumprod": lambda x: tf.math.cumprod(x, 1),
    "top_values": lambda x: tf.math.top_k(x, 2).values,
    "top_indices": lambda x: tf.math.top_k(x, 3).indices,
    "sort": lambda x: tf.sort(x, 1),
    "argmin": lambda x: tf.argmin(x, 2),
    "einsum": lambda x: tf.einsum("abcd,aecd->bed", x, x),
    "outer": lambda x: tf.einsum("a,b->ab", x[0, 0, :, 0], x[1, :, 0, 0]) @ x[0, :, 0],
    "band": lambda x: tf.linalg.band_part(x, 1, 0),
    "diag": lambda x: tf.linalg.diag_part(x),
    "gather_nd": lambda x: tf.gather_nd(x, tf.abs(whole(x[0, :, 0, :2])) % 2),
    "batched_gather": lambda x: tf.gather(
        x, tf.abs(whole(x[:, 0, :3, 0])) % 6, axis=1, batch_dims=1
    ),
    "onehot": lambda x: tf.one_hot(whole(x[0, 0]), 4),
    "segment_sum": lambda x: tf.math.unsorted_segment_sum(
        x[0], tf.abs(whole(x[1, :, 0, 0])) % 3, 3
    ),
    "scatter": lambda x: tf.tensor_scatter_nd_add(x, [[0, 1], [1, 2], [0, 1]], x[0, :3]),
    "floor_mod": lambda x: whole(x) % -3,
    "floor_div": lambda x: whole(x) // 2,
    "integer_power": lambda x: tf.pow(whole(x), 3),
    "round": lambda x: tf.round(x * 2),
    "unsigned_division": lambda x: tf.cast(tf.cast(tf.abs(x) * 60, tf.uint8) // 3, tf.float32),
    "softplus": tf.nn.softplus,
    "selu": tf.nn.selu,
    "erf": tf.math.erf,
    "lgamma": lambda x: tf.math.lgamma(tf.abs(x) + 0.1),
    "log_softmax": tf.nn.log_softmax,
    "atan": lambda x: tf.atan2(x, x[::-1]),
    "divide_no_nan": lambda x: tf.math.divide_no_nan(x, tf.round(x)),
    "logsumexp": lambda x: tf.reduce_logsumexp(x, [1, 3]),
    "tile": lambda x: tf.tile(x, [1, 2, 1, 2]),
    "space_to_batch": lambda x: tf.space_to_batch(x, [2, 2], [[0, 0], [1, 1]]),
    "patches": lambda x: tf.image.extract_patches(
        x, [1, 2, 2, 1], [1, 2, 1, 1], [1, 1, 2, 1], "SAME"
    ),
    "fake_quant": lambda x: tf.quantization.fake_quant_with_min_max_args(x, -1, 2),
    "half": lambda x: tf.cast(tf.cast(x, tf.float16) * 2, tf.float32),
    "complex_abs": lambda x: tf.abs(tf.complex(x, x[::-1])),
    "searchsorted": lambda x: tf.searchsorted(tf.sort(x[0, 0]), x[1, 0]),
    "reverse_sequence": lambda x: tf.reverse_sequence(x, [3, 5], 1, 0),
    "batch_norm": lambda x: tf.compat.v1.nn.fused_batch_norm(
        x, FILTER[0, 0, :, 0], FILTER[0, 0, :, 1]
    )[0],
    "shift": lambda x: tf.bitwise.right_shift(whole(x), 1),
}


def gradient(function):
    def compute(x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            loss = tf.reduce_sum(function(x) ** 2)
        return tape.gradient(loss, x)

    return compute


class Ops(ProgramTest):
    def check(self, functions):
        x = self.floats(2, 6, 8, 4)
        model = self.folder / "model"

        def every(x):
            return {name: function(x) for name, function in functions.items()}

        expected = save_function(model, every, tf.TensorSpec(x.shape), autograph=False)(x)
        for name, got in zip(sorted(expected), self.execute(self.compile(model), x), strict=True):
            with self.subTest(name):
                self.assert_outputs([got], [expected[name]], 1e-4)

    def test_functions(self):
        self.check(FUNCTIONS)

    def test_gradients(self):
        names = ("dilated_convolution", "depthwise", "average_pool", "max_pool", "resize_up")
        self.check({name: gradient(FUNCTIONS[name]) for name in names})


if __name__ == "__main__":
    unittest.main()
