"""Opening a model runs nothing, shared files hold no weights or folders, and names stay text."""

import re
import unittest

import numpy as np
import onnx
from commands import NO_FIXES, SAMPLES, STEPWELL, CommandTest, call, expect
from onnx import helper
from programs import ProgramTest
from saved_models import tf
from tensorflow.compiler.mlir.stablehlo import stablehlo

v1 = tf.compat.v1
SECRETS = ", ".join(f"{index}.8125" for index in range(20))
VECTOR = "tensor<20xf32>"
PROGRAM = f"""module {{ func.func @main(%a: {VECTOR}) -> {VECTOR} {{
  %w = stablehlo.constant dense<[{SECRETS}]> : {VECTOR} loc("/home/ann/net.py":1:1)
  %r = stablehlo.multiply %a, %w : {VECTOR}
  return %r : {VECTOR}
}} }}"""
# The text of the weights, their bytes in hexadecimal, and their bytes in a string.
LEAK = re.compile(r"8125|5\.?03|0000503F|P\?|/home/ann")


class Opening(CommandTest):
    def save(self, initializer):
        """`initializer` takes the model's local variable, which holds 1 in the checkpoint."""
        path = self.folder / "model"
        with tf.Graph().as_default(), v1.Session() as session:
            x = v1.placeholder(tf.float32, [2], name="x")
            scale = tf.Variable(1.0)
            session.run(scale.initializer)
            signature = v1.saved_model.predict_signature_def({"x": x}, {"y": x * scale})
            builder = v1.saved_model.Builder(str(path))
            builder.add_meta_graph_and_variables(
                session, ["serve"], {"serving_default": signature}, main_op=initializer(scale)
            )
            builder.save()
        return path

    def test_an_initializer_sets_its_variables_and_writes_no_file(self):
        written = [str(self.folder / f"written{index}") for index in range(5)]

        @tf.function
        def in_a_function(scale, path):
            tf.io.write_file(path, "x")
            return scale.assign_add(4.0)

        def initializer(scale):
            tensors = {"tensor_names": ["a"], "shape_and_slices": [""], "tensors": [1.0]}
            save = tf.raw_ops.SaveV2(prefix=written[0], **tensors)
            log = tf.print("x", output_stream="file://" + written[1])
            with tf.control_dependencies([save, log, tf.io.write_file(written[2], "x")]):
                assigned = scale.assign(3.0)
            with tf.control_dependencies([assigned]):
                called = in_a_function(scale, tf.constant(written[3]))
            unused = tf.io.write_file(written[4], tf.io.read_file(str(self.folder / "absent")))
            return tf.group(called, unused)

        model = self.save(initializer)
        self.assertEqual(self.report("inspect", model)["warnings"], [])
        module = self.stepwell("run", model, "--pipeline=", "-o", "-").stdout
        self.assertIn("dense<7.000000e+00>", module)
        self.assertEqual(self.report("validate", model)["verdict"], "pass")
        self.assertEqual(list(self.folder.iterdir()), [model])

    def test_a_variable_that_is_filled_from_another_file_is_refused(self):
        secret = str(self.write("secret", "5"))
        read = tf.function(lambda: tf.strings.to_number(tf.io.read_file(secret)))
        for source in read, read.python_function:
            model = self.save(lambda scale, source=source: tf.group(scale.assign(source())))
            self.assert_refused(["run", model], "ReadFile, which touches files")
            model.rename(self.folder / str(id(source)))

    def test_folding_runs_no_op_that_touches_files(self):
        self.write("secret", "the secret")
        text = f"""!s = tensor<!tf_type.string>
        func.func @main() -> (!s, tensor<?x!tf_type.string>, tensor<f32>) {{
          %p = "tf.Const"() {{value = dense<"{self.folder}/secret"> : !s}} : () -> !s
          %q = "tf.Const"() {{value = dense<"{self.folder}/s*"> : !s}} : () -> !s
          %r = "tf.ReadFile"(%p) : (!s) -> !s
          %m = "tf.MatchingFiles"(%q) : (!s) -> tensor<?x!tf_type.string>
          %c = "tf.Const"() {{value = dense<1.0> : tensor<f32>}} : () -> tensor<f32>
          %d = "tf.DebugIdentity"(%c) {{debug_urls = ["file://{self.folder}/dump"],
            tensor_name = "c:0", device_name = "cpu"}} : (tensor<f32>) -> tensor<f32>
          return %r, %m, %d : !s, tensor<?x!tf_type.string>, tensor<f32>
        }}"""
        words = ["--pipeline=canonicalize,sccp,tf-shape-inference", "-o", "-"]
        module = self.stepwell("run", self.write("a.mlir", text), *words).stdout
        for op in "ReadFile", "MatchingFiles", "DebugIdentity":
            self.assertIn(f'"tf.{op}"', module)
        self.assertFalse((self.folder / "dump").exists())


class Sharing(CommandTest):
    def shared(self, model, name, *words):
        files = self.report("reproduce", model, "-o", self.folder / name, *words)["files"]
        return "".join((self.folder / file).read_text() for file in files)

    def artifact(self):
        bytecode = stablehlo.serialize_portable_artifact_str(PROGRAM, "1.0.0")
        return self.write("artifact.mlirbc", bytecode)

    def test_a_program_in_a_string_loses_its_weights(self):
        for program in PROGRAM.encode(), self.artifact().read_bytes():
            escaped = "".join(f"\\{byte:02X}" for byte in program)
            model = self.write(
                "m.mlir",
                f"""func.func @main(%x: {VECTOR}) -> {VECTOR} {{
                  %y = "tf.XlaCallModule"(%x) {{Sout = [#tf_type.shape<20>], version = 5 : i64,
                    platforms = ["CPU"], module = "{escaped}"}} : ({VECTOR}) -> {VECTOR}
                  return %y : {VECTOR}
                }}""",
            )
            words = ["--pipeline=cse", "--target=linalg"]
            self.assertRegex(self.shared(model, "whole.mlir", *words), LEAK)
            for name, *more in ["r.mlir", "--reduce"], ["r.md"]:
                text = self.shared(model, name, *words, *more)
                self.assertIn("stablehlo.multiply", text)
                self.assertNotRegex(text, LEAK)

    def test_a_report_holds_weights_only_if_asked(self):
        hlo = f"HloModule m\nENTRY e {{\n ROOT w = f32[20] constant({{{SECRETS}}}), metadata={{"
        hlo += 'source_file="/home/ann/net.py" source_line=1}\n}'
        for model in self.write("a.mlir", PROGRAM), self.artifact(), self.write("a.hlo", hlo):
            with self.subTest(model.name):
                words = ["--pipeline=", "--target=linalg"]
                self.assertNotRegex(self.shared(model, "r.md", *words), LEAK)
                asked = self.shared(model, "r.md", *words, "--with-weights")
                self.assertRegex(asked, LEAK)
                self.assertNotIn("/home/ann", asked)
                self.assertNotIn(str(self.folder), asked)

    def test_an_attached_module_has_layers_but_no_folders(self):
        ops = "".join(
            f'%{index} = math.exp %a : f32 loc("net/fc"("/home/ann/net.py":{index}:1))\n'
            for index in range(1, 1000)
        )
        model = self.write("m.mlir", f"func.func @main(%a: f32) {{\n{ops}return\n}}")
        text = self.shared(model, "r.md", "--pipeline=")
        for kept in "attached `r.input.mlir`", '"net/fc"', '"net.py":7:1', '"m.mlir":1:':
            self.assertIn(kept, text)
        self.assertNotIn("/home/ann", text)
        self.assertNotIn(str(self.folder), text)

    def test_a_failure_that_needs_weights_asks_first(self):
        # With ones for weights, the product folds away and nothing is left.
        model = self.write(
            "m.mlir",
            f"""func.func @main(%a: {VECTOR}) -> {VECTOR} {{
              %w = arith.constant dense<[{SECRETS}]> : {VECTOR}
              %r = arith.mulf %a, %w : {VECTOR}
              return %r : {VECTOR}
            }}""",
        )
        words = ["--pipeline=canonicalize", "--target=llvm"]
        out = self.folder / "r.md"
        more = ["--reduce", "--keep=arith.mulf"]
        ended = self.stepwell("reproduce", model, "-o", out, *words, *more, code=1)
        self.assertIn("--with-weights", ended.stderr)
        self.assertFalse(out.exists())
        self.assertRegex(self.shared(model, "r.md", *words, *more, "--with-weights"), LEAK)


NAMES = ["red\x1b[31m", "line\n# HEADING", "back\rHEADING", "csi\u009b31m", "flip\u202e", "`x`"]
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]|^[# ]*HEADING", re.MULTILINE)


class Names(ProgramTest):
    def model(self, op_type, domain=""):
        def port(name):
            return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [2])

        nodes = [helper.make_node(op_type, [n], ["o" + n], name=n, domain=domain) for n in NAMES]
        outputs = [port("o" + name) for name in NAMES]
        graph = helper.make_graph(nodes, "g", list(map(port, NAMES)), outputs)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid("acme", 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=8)
        return self.write("m.onnx", model.SerializeToString())

    def assert_plain(self, *command):
        ended = call(*command)
        self.assertIn("\\1B", ended.stdout + ended.stderr)
        self.assertNotRegex(ended.stdout + ended.stderr, CONTROL)

    def test_in_the_terminal(self):
        model = self.model("Exp")
        self.assert_plain(STEPWELL, "inspect", model, "--layers")
        self.assert_plain(STEPWELL, "validate", model)
        self.assert_plain(STEPWELL, "run", model, "--input=absent=2")
        inputs = self.report("inspect", model)["signatures"][0]["inputs"]
        self.assertEqual([port["name"] for port in inputs], NAMES)
        program = self.compile(model, "--profile")
        self.assert_plain(program, "--help")
        self.assert_plain(program)
        self.assert_plain(program, *self.save(np.zeros(3)) * len(NAMES), "--bench", "1")

    def test_in_a_report_and_a_reduction(self):
        model = self.model("Op`x`\x1b\n# HEADING <i>y</i>", "acme")
        self.assert_plain(STEPWELL, "run", model, NO_FIXES)
        for more in [], ["--reduce"]:
            words = ["-o", self.folder / "r.md", "--pipeline=cse", "--target=linalg", *more]
            ended = self.stepwell("reproduce", model, *words)
            report = (self.folder / "r.md").read_bytes().decode()
            self.assertNotRegex(report + ended.stdout, CONTROL)
            self.assertEqual(len(re.findall("^# ", report, re.MULTILINE)), 1)
            self.assertTrue(report.startswith("# `` onnx.acme.Op`x`"), report)
            self.assertEqual(report.count('"onnx.acme.Op'), 1 if more else len(NAMES))

    def test_bytes_that_are_not_utf8(self):
        text = r"""func.func @main(%x: f32 {stepwell.name = "\E9"}) -> f32 {
          %0 = "acme.caf\E9"(%x) : (f32) -> f32
          return %0 : f32
        }"""
        model = self.write("m.mlir", text)
        self.assertIn("acme.caf?", [row["op"] for row in self.report("inspect", model)["ops"]])
        self.assertEqual(self.report("run", model, NO_FIXES, code=1)["blockers"][0]["count"], 1)
        folder = self.folder / "caf\udce9"
        folder.mkdir()
        words = ["run", SAMPLES / "matmul.mlir", "--pipeline=", "-o", folder / "m.mlir"]
        self.assertIn("not in UTF-8", expect(STEPWELL, *words, code=2, errors="replace").stderr)


if __name__ == "__main__":
    unittest.main()
