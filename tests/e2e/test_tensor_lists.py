"""A tensor list that grows is given its final size, or refused."""

import unittest

import numpy as np
from programs import ProgramTest
from saved_models import save_function, tf

X = np.array([1, 2, 3], "f4")
ops = tf.raw_ops


def written(x, size, count, index=lambda i: i):
    rows = tf.TensorArray(tf.float32, size, dynamic_size=True, element_shape=[3])
    for i in tf.range(count):
        rows = rows.write(index(i), x * tf.cast(i + 1, tf.float32))
    return rows


def pushed(x, most, count):
    rows = ops.EmptyTensorList(element_shape=[3], max_num_elements=most, element_dtype=tf.float32)
    for i in tf.range(count) if count is not None else []:
        rows = ops.TensorListPushBack(input_handle=rows, tensor=x * tf.cast(i + 1, tf.float32))
    return ops.TensorListStack(input_handle=rows, element_shape=[3], element_dtype=tf.float32)


def stacked(x, most):
    stack = ops.StackV2(max_size=most, elem_type=tf.float32)
    for factor in (1, 2, 3):
        ops.StackPushV2(handle=stack, elem=x * factor)
    return [tf.reshape(ops.StackPopV2(handle=stack, elem_type=tf.float32), [3]) for _ in range(3)]


def scattered(x, size):
    rows = tf.TensorArray(tf.float32, size, dynamic_size=True, element_shape=[3])
    return rows.scatter([4, 1], tf.stack([x, -x])).stack()


def gradient(x):
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = tf.while_loop(lambda y: y[0] < 9, lambda y: [y * x + 1], [x], maximum_iterations=12)[0]
    return tape.gradient(y, x)


def sometimes(x):
    rows = written(x, 1, 2)
    if x[0] > 0:
        rows = rows.write(2, x)
    return tf.reduce_sum(rows.stack(), 0)


def from_data(x):
    return tf.cast(x[2], tf.int32)


class Lists(ProgramTest):
    def test_lists_of_a_known_length_give_tensorflows_results(self):
        def lists(x):
            results = [
                tf.reduce_sum(written(x, 1, 4).stack(), 0),
                written(x, 0, 5).stack(),
                written(x, 6, 2).stack(),
                written(x, 1, 3, lambda i: 2 * i + 1).stack(),
                written(x, 1, 4).read(2),
                written(x, 1, 4).size(),
                pushed(x, -1, 3),
                pushed(x, 8, 3),
                x + tf.reduce_sum(pushed(x, 8, None) + 1),
                scattered(x, 5),
                gradient(x),
            ]
            return {f"r{index:02}": result for index, result in enumerate(results)}

        function = save_function(self.folder / "model", lists, tf.TensorSpec([3]))
        program = self.compile(self.folder / "model")
        self.assert_outputs(self.execute(program, X), tf.nest.flatten(function(X)), 1e-6)

    def test_a_stack_without_a_size(self):
        save_function(self.folder / "model", lambda x: stacked(x, -1), tf.TensorSpec([3]))
        outputs = self.execute(self.compile(self.folder / "model"), X)
        self.assert_outputs(outputs, [3 * X, 2 * X, X])

    def test_other_lists_are_refused(self):
        def from_tensor(x):
            rows = tf.TensorArray(tf.float32, 0, dynamic_size=True).unstack(x)
            return tf.reduce_sum(rows.write(3, 5.0).stack())

        for number, (function, reason) in enumerate(
            [
                (lambda x: written(x, 1, from_data(x)).read(0), "only at run time"),
                (lambda x: written(x, 1, 2, lambda _: from_data(x)).read(0), "only at run time"),
                (lambda x: tf.reduce_sum(pushed(x, 9, from_data(x))), "only at run time"),
                (lambda x: pushed(x, 2, 3), "beyond its greatest size of 2"),
                (lambda x: stacked(x, 2), "beyond its greatest size of 2"),
                (lambda x: scattered(x, 2), "beyond the end"),
                (sometimes, "may be shorter than 3"),
                (from_tensor, "made from a tensor"),
            ]
        ):
            with self.subTest(number):
                model = self.folder / f"model{number}"
                save_function(model, function, tf.TensorSpec([3]))
                said = " ".join(self.compiling(model, code=1).stdout.split())
                self.assertIn(reason, said)
                self.assertIn("needs one fixed size", said)

    def test_no_fix_goes_around_the_refusal(self):
        save_function(self.folder / "model", sometimes, tf.TensorSpec([3]))
        for fix in self.report("run", self.folder / "model", "--fix-time=5", code=1)["fixes"]:
            self.assertIn("stepwell-cut", " ".join(fix["args"]))

    def test_a_growing_array_of_tensorflow_1_is_refused(self):
        with tf.Graph().as_default() as graph:
            x = tf.compat.v1.placeholder(tf.float32, [3], "x")
            array, flow = ops.TensorArrayV3(
                size=1, dtype=tf.float32, element_shape=[3], dynamic_size=True
            )
            flow = ops.TensorArrayWriteV3(handle=array, index=2, value=x, flow_in=flow)
            ops.TensorArrayReadV3(handle=array, index=0, flow_in=flow, dtype=tf.float32)
        model = self.write("graph.pb", graph.as_graph_def().SerializeToString())
        self.assertIn("dynamic", self.compiling(model, code=1).stdout)


if __name__ == "__main__":
    unittest.main()
