"""The preset to-tflite, against tf.lite.TFLiteConverter and TensorFlow's own results."""

import unittest

import numpy as np
from commands import NO_FIXES, SAMPLES
from diagnoses import DiagnosisTest
from saved_models import save_function
from tflite_files import tf

TO_TFLITE = ("--preset", "to-tflite")


class ConverterTest(DiagnosisTest):
    def save(self, function, state=None):
        save_function(self.folder / "model", function, state=state, x=tf.TensorSpec([3]))
        return self.folder / "model"

    def export(self, model, *options):
        self.stepwell("run", model, *options, "-o", self.folder / "out.tflite")
        return self.folder / "out.tflite"

    def operators(self, path):
        rows = self.report("inspect", path)["tflite"]["operators"]
        return sorted((row["op"], row["version"], row["count"]) for row in rows)

    def assert_converts_alike(self, model, path, settings=""):
        """The real converter, given these settings, chooses the same operators."""
        names = {"tf": tf, "path": str(model)}
        exec("converter = tf.lite.TFLiteConverter.from_saved_model(path)\n" + settings, names)
        real = self.write("real.tflite", names["converter"].convert())
        self.assertEqual(self.operators(path), self.operators(real))

    def assert_computes_alike(self, model, path, calls=2, **shapes):
        loaded = tf.saved_model.load(str(model))
        run = tf.lite.Interpreter(str(path)).get_signature_runner("serving_default")
        random = np.random.default_rng(0)
        for _ in range(calls):
            inputs = {name: random.standard_normal(shape, "f4") for name, shape in shapes.items()}
            got, want = run(**inputs), loaded.signatures["serving_default"](**inputs)
            self.assertEqual(set(got), set(want))
            for name in want:
                np.testing.assert_allclose(got[name], want[name], 1e-4, 1e-5)

    def test_the_batch_stays_open(self):
        for name, shapes in [("dense", {"x": (3, 8)}), ("convnet", {"image": (2, 16, 16, 3)})]:
            path = self.export(SAMPLES / name)
            self.assert_converts_alike(SAMPLES / name, path)
            self.assert_computes_alike(SAMPLES / name, path, **shapes)

    def test_a_written_variable(self):
        total = tf.Variable([1.0, 2, 3])
        model = self.save(lambda x: {"y": total.assign_add(x) * 2}, total)
        self.assert_computes_alike(model, self.export(model), x=(3,))

    def test_an_lstm_with_an_open_batch(self):
        model = SAMPLES / "lstm"
        with self.assertRaisesRegex(Exception, "TensorListReserve"):
            tf.lite.TFLiteConverter.from_saved_model(str(model)).convert()
        self.stepwell("run", model, NO_FIXES, "-o", self.folder / "out.tflite", code=1)
        self.assertFalse((self.folder / "out.tflite").exists())

        report = self.diagnose(model, *TO_TFLITE, kinds=["tflite-tensor-list"])
        self.assertIn("tf.TensorListReserve", self.blockers(report))
        fixed, flex = report["fixes"]
        self.assertIn("keeps its state", fixed["caveat"])
        for fix, batch in [(fixed, 1), (flex, 3)]:
            path = self.export(model, *fix["args"])
            self.assertEqual("FlexTensorListReserve" in str(self.operators(path)), fix is flex)
            self.assert_computes_alike(model, path, calls=1, sequence=(batch, 6, 4))
            self.assert_converts_alike(model, path, fix["converter_settings"])

    def test_flex_and_custom_ops_are_told_apart(self):
        model = self.save(lambda x: {"y": tf.math.erf(x), "z": tf.math.bessel_i0e(x)})
        report = self.diagnose(model, *TO_TFLITE, kinds=["tflite-custom", "tflite-flex"])
        kinds = {blocker["op"]: blocker["kind"] for blocker in report["blockers"]}
        self.assertEqual(kinds, {"tf.Erf": "tflite-flex", "tf.BesselI0e": "tflite-custom"})
        (fix,) = report["fixes"]
        self.assert_converts_alike(
            model, self.export(model, *fix["args"]), fix["converter_settings"]
        )

    def test_only_the_tfl_dialect_is_exported(self):
        out = self.folder / "out.tflite"
        result = self.stepwell("run", SAMPLES / "dense", "--target", "hlo", "-o", out, code=1)
        self.assertIn("to-tflite", result.stderr)
        self.assertFalse(out.exists())


if __name__ == "__main__":
    unittest.main()
