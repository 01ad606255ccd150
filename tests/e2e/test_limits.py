"""Input beyond the limits, and passes that run away, under a cap on memory and time."""

import json
import os
import re
import resource
import unittest
from pathlib import Path
from typing import Any

import caffe2_nets
import numpy as np
import onnx
import onnx_models
from commands import NO_FIXES, SAMPLES, STEPWELL, CommandTest, expect

MEMORY_CAP, TIME_CAP = 4 << 30, 120
MILLION = 1_000_000
DOUBLE = """func.func @main(%x: tensor<{0}xf32>) -> tensor<{0}xf32> {{
  %y = arith.addf %x, %x : tensor<{0}xf32>
  return %y : tensor<{0}xf32>
}}
"""
ENDLESS_UNROLLING = "affine-loop-unroll{unroll-full=true}"
LONG_LOOP = """func.func @main(%m: memref<1xf32>, %x: f32) {
  affine.for %i = 0 to 2000000000 {
    affine.store %x, %m[0] : memref<1xf32>
  }
  return
}
"""
FLOAT = "{ type: DT_FLOAT }"


def node(name: str, op: str, *inputs: str, **attributes: str) -> str:
    fields = [f'input: "{source}"' for source in inputs]
    fields += [f'attr {{ key: "{key}" value {value} }}' for key, value in attributes.items()]
    return f'node {{ name: "{name}" op: "{op}" {" ".join(fields)} }}\n'


class CappedTest(CommandTest):
    def capped(self, *words: Any, **options: Any) -> str:
        """All that the command says."""

        def cap() -> None:
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))

        ended = expect(*words, timeout=TIME_CAP, preexec_fn=cap, **options)
        return ended.stdout + ended.stderr

    def refusal(self, *words: Any, code: int = 2, **options: Any) -> str:
        return self.capped(STEPWELL, *words, code=code, **options)

    def assert_says(self, message: str, *mentions: str) -> None:
        for mention in mentions:
            self.assertIn(mention, message)

    def caffe2(self, *ops: caffe2_nets.Message) -> Path:
        caffe2_nets.declare(self.folder, {"x": np.ones(2, "f4")})
        net = caffe2_nets.net(list(ops), "x", "y")
        return self.write("predict_net.pb", caffe2_nets.binary(net))


class SettingTest(CappedTest):
    def test_a_refusal_gives_the_value_the_limit_and_an_option_that_works(self) -> None:
        model = self.write("a.mlir", DOUBLE.format(512).ljust(3072))
        for setting, found in [
            ("file-size=1KB", "has 3 KB, and the limit file-size is 1 KB"),
            ("nesting=1", "a depth of 2, and the limit nesting is 1"),
            ("ops=3", "number of ops is 4, and the limit ops is 3"),
            ("tensor-size=1.5k", "takes 2 KB, and the limit tensor-size is 1.5 KB"),
        ]:
            with self.subTest(setting):
                environment = os.environ | {"STEPWELL_LIMITS": f"memory=none,{setting}"}
                message = self.refusal("run", model, "--pipeline=", env=environment)
                self.assertIn(found, message)
                raised = re.findall(r"--limit (\S+)\.", message)[0]
                self.capped(
                    STEPWELL, "run", model, "--pipeline=", "--limit", raised, env=environment
                )

    def test_a_faulty_setting_is_explained(self) -> None:
        self.assert_refused(["passes", "--limit", "memroy=1GB"], "sets no limit", ": memory")
        for value in ["0", "-1GB", "lots", "4 parsecs", "nan", ""]:
            self.assert_refused(["passes", f"--limit=memory={value}"], "above 0", "GB", "none")
        message = self.refusal("passes", env=os.environ | {"STEPWELL_LIMITS": "ops"})
        self.assertIn("In STEPWELL_LIMITS", message)

    def test_a_huge_file_is_refused_unread(self) -> None:
        model = self.write("a.mlir", DOUBLE.format(2).ljust(1 << 17))
        os.truncate(model, 1 << 40)
        self.assertIn("has 1 TB, and the limit file-size", self.refusal("inspect", model))

    def test_a_stream_that_never_ends(self) -> None:
        model = self.write("a.mlir", DOUBLE.format(2))
        message = self.refusal("validate", model, "--data=/dev/zero", "--limit=file-size=1MB")
        self.assertIn("/dev/zero has at least", message)


class TerabytesTest(CappedTest):
    def assert_too_large(self, model: Path, *options: str) -> None:
        message = self.refusal("run", model, NO_FIXES, *options)
        self.assert_says(message, "1000000x1000000xf32", "3.64 TB", "--limit tensor-size=")

    def test_mlir(self) -> None:
        self.assert_too_large(self.write("a.mlir", DOUBLE.format("1000000x1000000")))

    def test_a_size_beyond_64_bits(self) -> None:
        model = self.write("a.mlir", DOUBLE.format("4294967296x4294967296x4"))
        self.assertIn("limit tensor-size", self.refusal("run", model))

    def test_hlo(self) -> None:
        text = "HloModule m\nENTRY e {{\n  ROOT x = f32[1000000,1000000] {}\n}}\n"
        self.assert_too_large(self.write("a.hlo", text.format("parameter(0)")))
        for literal in ["{...}", "{{1}}"]:
            with self.subTest(literal):
                model = self.write("a.hlo", text.format(f"constant({literal})"))
                self.assertRegex(self.refusal("run", model), "more memory than|tensor-size")

    def test_graph_def(self) -> None:
        shape = "tensor_shape { dim { size: 1000000 } dim { size: 1000000 } }"
        for values in ["float_val: 1", "float_val: 1 float_val: 2"]:
            with self.subTest(values):
                value = f"{{ tensor {{ dtype: DT_FLOAT {shape} {values} }} }}"
                graph = node("c", "Const", dtype=FLOAT, value=value)
                model = self.write("a.pbtxt", graph + node("y", "Neg", "c", T=FLOAT))
                self.assertRegex(self.refusal("run", model), "more memory than|tensor-size")

    def test_tflite(self) -> None:
        # TensorFlow takes seconds to import, which only this test needs.
        import tflite_files

        model = tflite_files.Model()
        model.graph.inputs.append(model.tensor("f4", [MILLION, MILLION]))
        model.add("NEG", [0], "f4")
        model.graph.tensors[1].shape = [MILLION, MILLION]
        self.assert_too_large(self.write("a.tflite", model.content()))

    def test_onnx(self) -> None:
        text = "g (float[1000000,1000000] x) => (float[1000000,1000000] y) { y = Neg(x) }"
        self.assert_too_large(self.write("a.onnx", onnx_models.parse(text).SerializeToString()))
        model = onnx_models.parse("g () => (float[N,N] y) { y = Neg(w) }", w=np.ones((1, 1), "f4"))
        model.graph.initializer[0].dims[:] = [MILLION, MILLION]
        onnx.save(model, self.folder / "b.onnx")
        self.assertIn("'w' does not fit its shape", self.refusal("run", self.folder / "b.onnx"))

    def test_caffe2(self) -> None:
        fill = caffe2_nets.op("ConstantFill", "", "y", shape=[MILLION, MILLION], value=1.0)
        message = self.refusal("run", self.caffe2(fill), NO_FIXES, code=1)
        self.assert_says(message, "3.64 TB", "--limit tensor-size=")

    def test_npy(self) -> None:
        with open(self.folder / "x.npy", "wb") as file:
            header = {"descr": "<f4", "fortran_order": False, "shape": (MILLION, MILLION)}
            np.lib.format.write_array_header_1_0(file, header)
        model = self.write("a.mlir", DOUBLE.format(2))
        self.assertIn("cut off", self.refusal("validate", model, "--data", file.name))
        self.stepwell("compile", model, "-o", self.folder)
        message = self.capped(self.folder / "model", file.name, "-o", self.folder, code=2)
        self.assertIn("has shape (1000000, 1000000)", message)

    def test_activations(self) -> None:
        text = """g (float[1] x) => (float y) {
          wide = Expand(x, shape)
          soft = Softmax(wide)
          y = ReduceMax<keepdims=0>(soft)
        }"""
        model = onnx_models.parse(text, shape=[MILLION, MILLION])
        words = ["compile", self.write("a.onnx", model.SerializeToString()), "-o", self.folder]
        self.assertIn("limit tensor-size", self.refusal(*words, NO_FIXES))
        self.capped(STEPWELL, *words, "--limit=tensor-size=none")
        np.save(self.folder / "x.npy", np.ones(1, "f4"))
        message = self.capped(self.folder / "model", "x.npy", "-o", ".", cwd=self.folder, code=1)
        self.assertIn("out of memory", message)

    def test_random_inputs(self) -> None:
        text = "g (float[100000,100000] x) => (float[100000,100000] y) { y = Neg(x) }"
        model = self.write("a.onnx", onnx_models.parse(text).SerializeToString())
        self.assertIn("random values for x would have 37.25 GB", self.refusal("validate", model))


class ShapeOfGraphTest(CappedTest):
    def test_a_cycle_in_a_graph_def(self) -> None:
        graph = node("a", "Neg", "b", T=FLOAT) + node("b", "Neg", "a", T=FLOAT)
        model = self.write("a.pbtxt", graph + node("y", "Neg", "b", T=FLOAT))
        self.assertIn("cycle", self.refusal("run", model))

    def test_a_cycle_in_onnx(self) -> None:
        text = "g (float[2] x) => (float[2] y) { a = Add(x, y) y = Neg(a) }"
        model = self.write("a.onnx", onnx_models.parse(text).SerializeToString())
        self.assertIn("cycle", self.refusal("run", model))

    def test_a_cycle_in_caffe2(self) -> None:
        model = self.caffe2(caffe2_nets.op("Add", "x y", "a"), caffe2_nets.op("Relu", "a", "y"))
        self.assertIn("'y'", self.refusal("run", model))

    def test_a_cycle_in_mlir(self) -> None:
        model = self.write("a.mlir", DOUBLE.format(2).replace("%x, %x", "%x, %y"))
        self.assertIn("does not dominate", self.refusal("run", model))

    def test_nesting_thousands_deep(self) -> None:
        deep = 50_000
        for name, text in [
            ("regions.mlir", "module {\n" * deep + "}\n" * deep),
            ("attribute.mlir", f"module attributes {{a.b = {'[' * deep}{']' * deep}}} {{}}"),
            ("type.mlir", f"func.func private @f({'tuple<' * deep}{'>' * deep})"),
            ("a.hlo", f"HloModule m\nENTRY e {{ x = {'(' * deep}{')' * deep} parameter(0) }}"),
            ("a.pbtxt", node("a", "NoOp", f="{ func { attr { value " * deep + "}}}" * deep)),
        ]:
            with self.subTest(name):
                message = self.refusal("run", self.write(name, text))
                self.assertRegex(message, r"a depth of 1?5000\d, and the limit nesting is 1000")

    def test_nesting_up_to_the_limit_works(self) -> None:
        model = self.write("a.mlir", "module {\n" * 1000 + "}\n" * 1000)
        self.capped(STEPWELL, "run", model, "--pipeline=canonicalize")

    def test_brackets_in_strings_and_comments_are_no_nesting(self) -> None:
        line = """// CHECK: f((
        func.func private @f{}() -> f32 attributes {{
          a = "\\"(((\\\\", b = "[[", c = affine_set<(i) : (i <= 4, i >= 0)>}}
        """
        model = self.write("a.mlir", "".join(map(line.format, range(20))))
        self.capped(STEPWELL, "inspect", model, "--limit=nesting=3")
        self.assertIn("a depth of 3", self.refusal("inspect", model, "--limit=nesting=2"))


class RunawayPassTest(CappedTest):
    def last_words(self, *options: str) -> str:
        words = ["run", self.write("a.mlir", LONG_LOOP), "--pipeline", f"cse,{ENDLESS_UNROLLING}"]
        report = json.loads(self.refusal(*words, NO_FIXES, "--json", *options, code=1))
        self.assertEqual([cause["kind"] for cause in report["causes"]], ["limit"])
        steps = report["steps"]
        self.assertEqual([step["status"] for step in steps[-2:]], ["unchanged", "crashed"])
        return str(steps[-1]["messages"])

    def test_time(self) -> None:
        message = self.last_words("--limit=pass-time=1")
        self.assert_says(message, "stopped after", "pass-time is 1 s", "--limit pass-time=")

    def test_memory(self) -> None:
        message = self.last_words("--limit=memory=300MB")
        self.assert_says(message, "the limit memory is 300 MB", "--limit memory=")

    def test_the_time_of_other_work(self) -> None:
        message = self.refusal("inspect", SAMPLES / "dense", "--limit=task-time=0.01")
        self.assert_says(message, "engine was stopped", "--limit task-time=")


if __name__ == "__main__":
    unittest.main()
