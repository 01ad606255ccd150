"""`inspect` on TFLite files: versions, runtimes, remedies and damaged files."""

import ctypes
import io
import random
import sys
import unittest
import zipfile

import numpy as np
from commands import NO_FIXES, SAMPLES, STEPWELL, CommandTest, call
from tflite_files import Model, schema, tf

HYBRID = SAMPLES / "hybrid.tflite"
OPS = {n: c for n, c in vars(schema.BuiltinOperator).items() if n.isupper() and n != "CUSTOM"}


def model_of(versions, custom=None):
    """One operator for each name and version, whatever its operands should be."""
    model = Model()
    x = model.input(np.zeros(2, "f4"))
    for name, version in versions:
        model.add(name, [x], "f4")
        model.model.operatorCodes[-1].version = version
        model.model.operatorCodes[-1].customCode = custom
    return model


def tensorflows_table(name, version):
    library = ctypes.CDLL(f"{sys.prefix}/lib/libtensorflow_cc.so.2")
    find = library._ZN6tflite30FindMinimumRuntimeVersionForOpB5cxx11ENS_15BuiltinOperatorEi
    string = ctypes.create_string_buffer(32)
    find(string, OPS[name], version)
    return ctypes.string_at(int.from_bytes(string.raw[:8], "little")).decode().rpartition(".")[0]


class RuntimesTest(CommandTest):
    def check(self, content, *options, code=0):
        return self.report("inspect", self.write("m.tflite", content), *options, code=code)

    def test_the_hybrid_layer_is_explained(self):
        text = self.stepwell("inspect", HYBRID).stdout
        self.assertIn("needs TFLite 2.4 or later, for FULLY_CONNECTED version 9", text)
        self.assertIn("OPTIMIZE_FOR_SIZE", text)
        for runtime, refused in [("2.3.1", 2), ("2.4", 0), ("2.10", 0), ("micro", 1)]:
            report = self.report("inspect", HYBRID, "--runtime", runtime, code=int(refused > 0))
            ops = report["tflite"]["operators"]
            self.assertEqual(sum(op["count"] for op in ops if op["refusal"]), refused, runtime)

    def test_per_channel_dense_weights_need_more_than_their_version(self):
        for scales, code in [([0.5, 0.25], 1), (0.5, 0)]:
            model = Model()
            x = model.input(np.zeros((1, 3), "i1"), (1.0, 0))
            weights = model.constant(np.ones((2, 3), "i1"), (scales, 0))
            model.add("FULLY_CONNECTED", [x, weights, -1], "i1", (1.0, 0))
            model.model.operatorCodes[-1].version = 4
            report = self.check(model.content(), "--runtime", "2.8", code=code)
            self.assertNotIn("refuses", str(report))

    def test_micro_checks_element_types_and_gives_its_resolver(self):
        for indices, code in [("i8", 1), ("i4", 0)]:
            model = Model()
            model.add("ARG_MAX", [model.input(np.zeros(3, "f4")), model.constant(0)], indices)
            report = self.check(model.content(), "--runtime", "micro", code=code)
            self.assertIn("resolver.AddArgMax();", report["tflite"]["resolver"])

    def test_variables_that_never_get_a_value(self):
        report = self.check(model_of([("READ_VARIABLE", 1)]).content())
        self.assertIn("model.export", " ".join(report["warnings"]))

    def test_rows_that_differ_from_tensorflows_name_a_source(self):
        model = model_of([(name, version) for name in OPS for version in range(1, 15)])
        rows = self.check(model.content())["tflite"]["operators"]
        self.assertEqual(len(rows), 14 * len(OPS))
        for row in rows:
            differs = row["oldest_runtime"] != tensorflows_table(row["op"], row["version"])
            self.assertEqual(bool(row["source"]), differs, row)

    def test_the_installed_interpreter_agrees(self):
        draw = random.Random(0)
        versions = {(draw.choice(sorted(OPS)), draw.randint(1, 5)) for _ in range(300)}
        report = self.check(model_of(versions).content(), "--runtime", "2.19", code=1)
        for row in report["tflite"]["operators"]:
            # With no operator to prepare, the interpreter only looks the code up.
            model = model_of([(row["op"], row["version"])])
            model.graph.operators = []
            try:
                tf.lite.Interpreter(model_content=model.content())
                missing = False
            except ValueError as error:
                missing = "Didn't find op" in str(error) or "out of range" in str(error)
            self.assertEqual(bool(row["refusal"]), missing, row)

    def test_the_remedies_work_in_the_converter(self):
        weights = np.random.default_rng(0).standard_normal((64, 32), "f4")
        layer = tf.function(lambda x: tf.matmul(x, weights) + weights[0])
        function = layer.get_concrete_function(tf.TensorSpec([1, 64]))

        def convert(*settings):
            converter = tf.lite.TFLiteConverter.from_concrete_functions([function], layer)
            for code in settings:
                exec(code, {"tf": tf, "converter": converter, "samples": [weights.T[:1]]})
            return converter.convert()

        hybrid = "converter.optimizations = [tf.lite.Optimize.OPTIMIZE_FOR_SIZE]"
        half = hybrid + "; converter.target_spec.supported_types = [tf.float16]"
        for start, kind, runtime, count in [
            (hybrid, "hybrid", "2.3", 2),
            (hybrid, "hybrid", "2.10", 3),
            (hybrid, "hybrid", "micro", 2),
            (half, "fp16", "micro", 1),
        ]:
            op = self.check(convert(start), "--runtime", runtime, code=1)["tflite"]["operators"][0]
            self.assertEqual(op["quantization"], kind)
            settings = [r["converter_settings"] for r in op["remedies"] if r["converter_settings"]]
            self.assertGreaterEqual(len(settings), count)
            for code in settings:
                with self.subTest(code, runtime=runtime):
                    self.check(convert(start, code), "--runtime", runtime)

    def test_custom_and_flex_ops(self):
        for name, kind, stock, micro in [
            ("FlexErf", "flex", 1, 1),
            ("Mine", "custom", 1, 1),
            ("SignalWindow", "custom", 1, 0),
            ("TFLite_Detection_PostProcess", "custom", 0, 0),
        ]:
            content = model_of([("CUSTOM", 1)], name).content()
            op = self.check(content, "--runtime", "2.19", code=stock)["tflite"]["operators"][0]
            self.assertEqual((op["op"], op["kind"]), (name, kind))
            self.check(content, "--runtime", "micro", code=micro)

    def test_a_file_that_the_importer_refuses_is_described(self):
        model = Model()
        model.add("CONV_2D", [model.input(np.zeros(2, "i1"), (0.5, -3))], "i1", (0.25, 1))
        text = self.stepwell("inspect", self.write("m.tflite", model.content())).stdout
        for words in ["2 i8, scale 0.5, zero point -3", "full-integer", "Warning: "]:
            self.assertIn(words, text)

    def test_an_input_goes_by_its_key(self):
        options = ["--input", "features=3x32", "--target", "linalg", NO_FIXES, "-o", "-"]
        self.assertIn("tensor<3x4xf32>", self.stepwell("run", HYBRID, *options).stdout)

    def test_bad_runtimes(self):
        self.assert_refused(["inspect", HYBRID, "--runtime", "new"], "2.3", "micro")
        self.assert_refused(["inspect", SAMPLES / "dense", "--runtime", "2.3"], "TFLite file")

    def test_a_zip_of_metadata_is_ordinary(self):
        archive = io.BytesIO(HYBRID.read_bytes())
        with zipfile.ZipFile(archive, "a") as zipped:
            zipped.writestr("labels.txt", "cat\ndog\n")
        report = self.check(archive.getvalue())
        self.assertEqual(report["tflite"], self.report("inspect", HYBRID)["tflite"])
        self.stepwell("run", self.folder / "m.tflite", "--target", "linalg")

    def test_damaged_files_are_refused(self):
        content, draw = HYBRID.read_bytes(), random.Random(0)
        for length in [8, *draw.sample(range(9, len(content) - 16), 10)]:
            path = self.write("cut.tflite", content[:length])
            for command in ["inspect", "run"]:
                self.assert_refused([command, path], "truncated or corrupt")
        for damage in [
            lambda model: setattr(model.graph.operators[0], "opcodeIndex", 7),
            lambda model: setattr(model.graph.operators[0], "inputs", [99]),
            lambda model: setattr(model.graph.tensors[0], "buffer", 99),
            lambda model: setattr(model.graph.tensors[model.constant([1, 2])], "shape", [3]),
        ]:
            model = model_of([("ABS", 1)])
            damage(model)
            self.assert_refused(["run", self.write("bad.tflite", model.content())], "corrupt")
        for _ in range(10):
            damaged = bytearray(content)
            damaged[-draw.randrange(1, 1200)] ^= 1 << draw.randrange(8)
            result = call(STEPWELL, "inspect", self.write("flipped.tflite", damaged))
            self.assertIn(result.returncode, (0, 2), result.stderr)


if __name__ == "__main__":
    unittest.main()
