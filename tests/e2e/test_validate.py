"""stepwell validate, and the cost that stepwell inspect reports, against TensorFlow and NumPy."""

import unittest

import numpy as np
from commands import SAMPLES, CommandTest
from saved_models import save_function
from tflite_files import Model, interpret, tf

IDENTITY = "func.func @main(%x: {0}) -> {0} {{ return %x : {0} }}"


def dense(weights):
    model = Model()
    x = model.input(np.linspace(-1, 1, 16, dtype="f4").reshape(2, 8))
    model.add("FULLY_CONNECTED", [x, model.constant(weights), -1], "f4", None, "FullyConnected")
    model.graph.tensors[-1].shape = (2, len(weights))
    return model


class ValidateTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.random = np.random.default_rng(3)

    def save(self, name, array):
        np.save(self.folder / name, array)
        return self.folder / name

    def identity(self, mlir_type):
        return self.write("identity.mlir", IDENTITY.format(mlir_type))

    def saved_model(self, function, *specs, variables):
        saved = self.folder / "saved"
        return saved, save_function(saved, function, *specs, state=variables)

    def test_fails_when_one_weight_is_changed(self):
        weights = self.random.standard_normal((5, 8)).astype("f4")
        model = dense(weights)
        data = self.folder / "data.npz"
        (expected,) = interpret(model.content(), model.inputs)
        np.savez_compressed(data, in0=model.inputs[0], out0=expected)
        words = ["validate", self.write("m.tflite", model.content()), "--data", data]
        self.assertEqual(self.report(*words)["reference"], "TFLite's reference kernels")
        self.assertEqual(self.report(*words, "--expect", data)["verdict"], "pass")
        weights[3, 0] += 0.01
        self.write("m.tflite", dense(weights).content())
        report = self.report(*words, "--expect", data, code=1)
        self.assertEqual(report["verdict"], "fail")
        self.assertAlmostEqual(report["outputs"][0]["agreement"]["max_error"], 0.01, 5)
        self.stepwell(*words, "--expect", data, "--atol", 0.011)

    def test_figures_are_numpys(self):
        got = self.random.standard_normal((20, 6))
        want = got + self.random.standard_normal(got.shape) * 0.6
        data = self.save("got.npy", np.asfortranarray(got).astype(">f8"))
        words = ["--data", data, "--expect", f"output0={self.save('want.npy', want)}"]
        report = self.report("validate", self.identity("tensor<20x6xf64>"), *words, code=1)
        norm = np.linalg.norm
        bounds = 1e-4 * np.maximum(np.abs(want), np.median(np.sort(np.abs(want), None)[:-1]))
        for name, value in {
            "max_error": np.abs(got - want).max(),
            "worst_index": np.argmax(np.abs(got - want) / bounds),
            "allowed_error": bounds.flat[np.argmax(np.abs(got - want) / bounds)],
            "rmse": np.sqrt(np.mean((got - want) ** 2)),
            "relative_l2": norm(got - want) / norm(want),
            "cosine": np.vdot(got, want) / norm(got) / norm(want),
            "top1": np.mean(got.argmax(1) == want.argmax(1)),
        }.items():
            self.assertAlmostEqual(report["outputs"][0]["agreement"][name], value, 12, name)

    def test_nans_shapes_and_the_last_bit_of_an_integer_count(self):
        for mlir_type, got, want, code in [
            ("f16", np.array([1, np.nan], "f2"), [1, np.nan], 0),
            ("f32", np.array([1, np.nan], "f4"), [1, 2], 1),
            ("f32", np.array([np.nan, np.nan], "f4"), [np.nan, np.nan], 1),
            ("f32", np.array([1, 2], "f4"), [[1, 2]], 1),
            ("i64", np.array([0, 2**62]), [0, 2**62 + 1], 1),
        ]:
            words = ["--data", self.save("a.npy", got), "--expect", self.save("b.npy", want)]
            self.stepwell("validate", self.identity(f"tensor<2x{mlir_type}>"), *words, code=code)

    def test_without_a_reference_it_runs_and_does_not_pass(self):
        report = self.report("validate", SAMPLES / "matmul.mlir", "--pipeline", "", code=1)
        self.assertEqual((report["ok"], report["verdict"]), (False, "unchecked"))
        self.assertIn("--expect", report["notes"][0])

    def test_indices_stay_within_their_table_and_state_is_compared(self):
        table = tf.Variable(self.random.standard_normal((4, 3)).astype("f4"))
        total = tf.Variable([1.0, 2, 3], name="total")

        def lookup(ids):
            rows = tf.gather(table, tf.reshape(ids, [-1]))
            total.assign_add(tf.reduce_sum(rows, 0))
            return rows

        spec = tf.TensorSpec([5, 8], tf.int32)
        model, _ = self.saved_model(lookup, spec, variables=[table, total])
        report = self.report("validate", model)
        self.assertIn("from 0 to 3", report["inputs"][0]["source"])
        self.assertEqual([output["agreement"]["ok"] for output in report["outputs"]], [True, True])
        state = self.save("total.npy", np.array([7, 8, 9], "f4"))
        self.assertEqual(self.report("validate", model, "--data", f"total={state}")["ok"], True)

    def test_indices_fit_their_table_whatever_the_input_is_called(self):
        model = self.write(
            "gather.mlir",
            """func.func @main(%t: tensor<3x2xf32>, %i: tensor<40xi32> {stepwell.name = "größe"})
                -> tensor<40x2xf32> {
              %0 = "mhlo.torch_index_select"(%t, %i) {dim = 0 : i64, batch_dims = 0 : i64}
                : (tensor<3x2xf32>, tensor<40xi32>) -> tensor<40x2xf32>
              return %0 : tensor<40x2xf32>
            }""",
        )
        indices = self.report("validate", model)["inputs"][1]
        self.assertEqual(indices["name"], "größe")
        self.assertIn("from 0 to 2", indices["source"])

    def test_random_numbers_are_those_of_xla_and_a_note_says_so(self):
        def noisy(x):
            return x + tf.random.stateless_uniform([4], [1, 2])

        x = np.arange(4, dtype="f4")
        model = self.folder / "model"
        save_function(model, noisy, x=tf.TensorSpec([4], name="x"))
        self.assertIn("jit_compile=True", " ".join(self.report("validate", model, code=1)["notes"]))
        np.savez(self.folder / "xla.npz", in0=x, out0=tf.function(noisy, jit_compile=True)(x))
        both = [f"--{option}={self.folder / 'xla.npz'}" for option in ("data", "expect")]
        self.assertEqual(self.report("validate", model, *both)["verdict"], "pass")

    def test_a_graph_runs_in_a_session(self):
        x = tf.TensorSpec([None, 3], name="x")
        graph = tf.function(lambda x: tf.tanh(x) * 3).get_concrete_function(x).graph
        model = self.write("graph.pb", graph.as_graph_def().SerializeToString())
        report = self.report("validate", model, "--input", "x=4x3")
        self.assertEqual((report["verdict"], report["reference"]), ("pass", "TensorFlow"))

    def test_falls_back_where_the_reference_kernels_lack_an_op(self):
        model = Model()
        model.add("CEIL", [model.input(np.zeros(9, "f4"))], "f4")
        model.graph.tensors[-1].shape = (9,)
        path = self.write("m.tflite", model.content())
        report = self.report("validate", path)
        self.assertEqual(report["verdict"], "pass")
        self.assertIn("lack CEIL", report["notes"][0])
        self.assert_refused(["validate", path, "--python", self.folder / "none"], "does not start")

    def test_refuses_bad_data(self):
        words = ["validate", self.identity("tensor<2xf32>"), "--data"]
        good = self.save("good.npy", np.zeros(2, "f4"))
        np.savez_compressed(self.folder / "a.npz", other=np.zeros(2, "f4"))
        archive = (self.folder / "a.npz").read_bytes()
        for file, mention in [
            (self.save("wide.npy", np.zeros(2)), "is 2 f64"),
            (self.save("text.npy", np.array(["a"])), "not plain numbers"),
            (self.write("cut.npy", good.read_bytes()[:-1]), "cut off"),
            (self.write("cut.npz", archive[:-30]), "damaged"),
            (self.write("bent.npz", archive[:70] + b"xx" + archive[72:]), "damaged"),
            (self.write("words.txt", "1 2"), "neither"),
            (self.folder / "a.npz", "input0"),
        ]:
            self.assert_refused([*words, file], file.name, mention)
        self.assert_refused([*words, good, "--rtol", "-1"], "tolerance")

    def test_cost_is_what_tensorflows_profiler_counts_in_each_format(self):
        shapes = [(3, 2, 3, 4), (3, 3, 4, 2), (8, 5)]
        weights = [tf.Variable(self.random.standard_normal(s).astype("f4")) for s in shapes]

        def layers(x):
            x = tf.nn.conv2d(x, weights[0], 2, "SAME")
            x = tf.nn.depthwise_conv2d(x, weights[1], [1, 1, 1, 1], "VALID")
            return tf.matmul(tf.reshape(x, [-1, 8]), weights[2])

        model, function = self.saved_model(layers, tf.TensorSpec([2, 9, 11, 3]), variables=weights)
        profiler = tf.compat.v1.profiler
        options = profiler.ProfileOptionBuilder.float_operation() | {"output": "none"}
        flops = profiler.profile(function.graph, options=options).total_float_ops
        converted = tf.lite.TFLiteConverter.from_saved_model(str(model)).convert()
        cost = self.report("inspect", model)["cost"]
        self.assertEqual(cost["macs"], {"value": flops / 2, "exact": True})
        # The shape that reshape takes is a constant too.
        self.assertEqual(cost["weight_bytes"]["value"], 4 * sum(map(np.prod, shapes)) + 8)
        lite = self.report("inspect", self.write("m.tflite", converted))["cost"]
        self.assertEqual(lite["macs"], cost["macs"])


if __name__ == "__main__":
    unittest.main()
