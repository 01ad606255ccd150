"""Advice rests on evidence, follows where the user is heading, and warns of hollow success."""

import ctypes
import sys
import unittest
from pathlib import Path

import numpy as np
from commands import SAMPLES, expect
from diagnoses import DiagnosisTest
from programs import function, tensor

TOOLS = Path(sys.executable).parent
VERSIONS = "module attributes {tf.versions = {producer = 2000 : i32}}"
BUFFERIZE = "one-shot-bufferize{bufferize-function-boundaries}"
LOWER = (
    "convert-linalg-to-loops,expand-strided-metadata,lower-affine,convert-scf-to-cf,"
    "convert-to-llvm,reconcile-unrealized-casts"
)
ROWS = tensor([2, 3])
SOFTMAX = function(
    {"x": ROWS},
    {"r": ROWS},
    f"""%e = tensor.empty() : {ROWS}
    %r = linalg.softmax dimension(1) ins(%x : {ROWS}) outs(%e : {ROWS}) -> {ROWS}""",
)
GRAPH = f"""{VERSIONS} {{
  func.func @main(%x: tensor<2xf32>) {{
    tf_executor.graph {{
      %a, %0 = tf_executor.island wraps "tf.Abs"(%x) : (tensor<2xf32>) -> tensor<2xf32>
      %n, %1 = tf_executor.island wraps "tf.Neg"(%a) : (tensor<2xf32>) -> tensor<2xf32>
      tf_executor.fetch
    }}
    return
  }}
}}"""


class Evidence(DiagnosisTest):
    def test_the_error_and_its_line_come_first_and_other_ops_only_wait(self):
        text = """func.func @main(%x: tensor<4xf32>) -> tensor<*xf32> {
            %a = tosa.abs %x : (tensor<4xf32>) -> tensor<4xf32>
            %r = tosa.exp %a : (tensor<4xf32>) -> tensor<*xf32>
            return %r : tensor<*xf32>
          }"""
        report = self.diagnose(text, "--pipeline", "tosa-to-linalg", kinds=["unranked-result"])
        self.assertRegex(report["failure"]["place"], r"model.mlir:3$")
        cause = report["causes"][0]
        self.assertEqual(cause["message"], report["failure"]["message"])
        self.assertEqual(cause["confidence"], "trial")
        self.assertIn("Unranked tensors not supported", cause["details"][0])
        self.assertEqual([each["op"] for each in report["waiting"]], ["tosa.abs"])
        checks = {each["check"]: each["result"] for each in report["fixes"][0]["checked"]}
        self.assertEqual(checks, dict.fromkeys(["target", "model", "passes", "numbers"], "holds"))

    def test_a_failure_that_no_op_explains_blames_none(self):
        report = self.diagnose(SOFTMAX, "--pipeline", "transform-interpreter", fixed=False)
        self.assertEqual([cause["kind"] for cause in report["causes"]], ["pass-failed"])
        self.assertEqual(report["blockers"], [])

    def test_the_script_of_a_fix_works_in_stock_mlir_opt(self):
        report = self.diagnose(SOFTMAX, "--pipeline", f"{BUFFERIZE},{LOWER}")
        script = self.write("fix.mlir", report["fixes"][0]["script"])
        passes = (
            f"transform-preload-library{{transform-library-paths={script}}},transform-interpreter"
        )
        flag = f"--pass-pipeline=builtin.module({passes},{BUFFERIZE},{LOWER})"
        lowered = expect(TOOLS / "mlir-opt", self.folder / "model.mlir", flag).stdout
        self.assertNotIn("linalg.", lowered)

    def test_a_search_that_runs_out_of_time_says_so(self):
        model = self.write("model.mlir", SOFTMAX)
        words = ["run", model, "--pipeline", f"{BUFFERIZE},{LOWER}", "--fix-time", 1e-6]
        said = self.stepwell(*words, code=1).stdout
        self.assertIn("ran out of time", said)
        self.assertNotIn("None of", said)

    def test_a_resource_is_given_its_type(self):
        handle = "tensor<!tf_type.resource>"
        body = f'%r = "tf.ReadVariableOp"(%v) : ({handle}) -> tensor<3xf32>'
        text = f"{VERSIONS} {{ {function({'v': handle}, {'r': tensor([3])}, body)} }}"
        passes = ["--pipeline", "tf-to-hlo-pipeline"]
        report = self.diagnose(text, *passes, kinds=["bare-resource"])
        self.assertIn("--input arg0=3:f32", report["causes"][0]["explanation"])
        self.stepwell("run", self.folder / "model.mlir", *passes, "--input", "arg0=3:f32")


class HollowSuccess(DiagnosisTest):
    def notes(self, text, passes):
        report = self.report("run", self.write("model.mlir", text), "--pipeline", passes)
        return " ".join(report["notes"])

    def test_an_empty_fetch_fails_until_an_output_is_chosen(self):
        report = self.diagnose(GRAPH, kinds=["no-outputs"], fixed=False)
        self.assertIn("--output 5", report["causes"][0]["explanation"])
        x = self.floats(2)
        self.assert_outputs(self.execute(self.compile(GRAPH, "--output", 5), x), [-np.abs(x)])

    def test_there_is_no_route_for_an_empty_fetch(self):
        options = ["--pipeline", "cse", "--target", "hlo", "--find-route", "--fix-time", 10]
        report = self.report("run", self.write("model.mlir", GRAPH), *options, code=1)
        self.assertEqual(report["fixes"], [])

    def test_a_route_that_drops_an_output_says_so(self):
        text = """func.func @main(%x: tensor<2xf32>) -> (tensor<2xf32>, tuple<>) {
            %a = mhlo.abs %x : tensor<2xf32>
            %t = mhlo.tuple : tuple<>
            return %a, %t : tensor<2xf32>, tuple<>
          }"""
        words = ["--pipeline", "hlo-legalize-to-linalg", "--target", "linalg", "--find-route"]
        (fix,) = [f for f in self.diagnose(text, *words)["fixes"] if "tuples" in f["title"]]
        self.assertIn("fewer results", fix["caveat"])
        checks = {each["check"]: each["result"] for each in fix["checked"]}
        self.assertEqual(checks["model"], "differs")

    def test_an_output_is_what_the_function_returns_or_a_layer_of_that_name(self):
        pair = "tensor<2xf32>, tensor<2xf32>"
        text = (
            GRAPH.replace("tf_executor.graph", "%g:2 = tf_executor.graph")
            .replace("(%x: tensor<2xf32>)", f"(%x: tensor<2xf32>) -> ({pair})")
            .replace("tf_executor.fetch", f'loc("minus:1") tf_executor.fetch %a, %n : {pair}')
            .replace("return", f"return %g#1, %g#0 : {pair}")
        )
        x = self.floats(2)
        program = self.compile(text, "--output", "result1", "--output", "minus:1")
        self.assert_outputs(self.execute(program, x), [np.abs(x), -np.abs(x)])

    def test_nothing_is_exported(self):
        text = SOFTMAX.replace("@main", "private @main")
        options = ["--pipeline", "symbol-dce", "--target", "llvm"]
        self.diagnose(text, *options, kinds=["no-outputs"], fixed=False)

    def test_a_pass_visits_nothing(self):
        self.assertIn("visited nothing", self.notes(SOFTMAX, "gpu.module(cse)"))
        self.assertEqual(self.notes(SOFTMAX, "func.func(cse)"), "")

    def test_undefined_memory(self):
        square = tensor([2, 2])
        body = f"""%e = tensor.empty() : {square}
            %r = linalg.OP ins(%x, %x : {square}, {square}) outs(%e : {square}) -> {square}"""
        text = function({"x": square}, {"r": square}, body)
        self.assertIn("linalg.fill", self.notes(text.replace("OP", "matmul"), "cse"))
        self.assertEqual(self.notes(text.replace("OP", "add"), "cse"), "")

    def test_a_symbol_of_the_runtime(self):
        strided = "memref<4xf32, strided<[2]>>"
        text = f"""func.func @main(%a: {strided}, %b: memref<4xf32>) {{
            memref.copy %a, %b : {strided} to memref<4xf32>
            return
          }}"""
        self.assertRegex(self.notes(text, LOWER), "memrefCopy.*mlir_c_runner_utils")

    def test_an_input_that_was_not_listed_and_a_constant_for_it(self):
        floats = 'attr { key: "dtype" value { type: DT_FLOAT } }'
        graph = f"""node {{ name: "x" op: "Placeholder" {floats} }}
            node {{ name: "gain" op: "Placeholder" {floats} }}
            node {{ name: "y" op: "Mul" input: ["x", "gain"]
                    attr {{ key: "T" value {{ type: DT_FLOAT }} }} }}"""
        model = self.write("graph.pbtxt", graph)
        report = self.report("run", model, "--input", "x=2", "--pipeline", "cse")
        self.assertIn("--constant gain=", " ".join(report["notes"]))
        options = ["--input", "x=2", "--constant", "gain=1.5"]
        x = self.floats(2)
        self.assert_outputs(self.execute(self.compile(model, *options), x), [x * 1.5])
        self.stepwell("validate", model, *options)
        self.assert_refused(["run", model, "--input", "x=2", "--constant", "gian=1"], "gain")

    def test_no_note_on_training_ops_that_a_constant_rules_out(self):
        text = f"""{VERSIONS} {{
          func.func @main(%x: {ROWS}, %t: tensor<i1> {{stepwell.name = "training"}}) -> {ROWS} {{
            %r = "tf.IfRegion"(%t) ({{
              %g = "tf.ReluGrad"(%x, %x) : ({ROWS}, {ROWS}) -> {ROWS}
              "tf.Yield"(%g) : ({ROWS}) -> ()
            }}, {{
              %n = "tf.Neg"(%x) : ({ROWS}) -> {ROWS}
              "tf.Yield"(%n) : ({ROWS}) -> ()
            }}) {{is_stateless = true}} : (tensor<i1>) -> {ROWS}
            return %r : {ROWS}
          }}
        }}"""
        model = self.write("model.mlir", text)
        for value, trains in (("true", True), ("false", False)):
            report = self.report("run", model, "--target", "hlo", "--constant", f"training={value}")
            self.assertEqual("training mode" in " ".join(report["notes"]), trains, value)


class Origins(DiagnosisTest):
    def test_the_audit_lists_an_origin_that_is_lost_by_merging(self):
        body = """%a = arith.negf %x : f32 loc("one")
            %b = arith.negf %x : f32 loc("two")
            %r = arith.mulf %a, %b : f32 loc("product")"""
        model = self.write("model.mlir", function({"x": "f32"}, {"r": "f32"}, body))
        merged = self.report("inspect", model, "--pipeline", "cse")["metadata"]["merged"]
        self.assertEqual(merged, [{"origin": "two", "into": "one", "step": 1, "pass": "cse"}])


class Headings(DiagnosisTest):
    def test_c_source_computes_the_same(self):
        square = tensor([2, 2])
        body = f"""%zero = arith.constant 0.0 : f32
            %e = tensor.empty() : {square}
            %f = linalg.fill ins(%zero : f32) outs(%e : {square}) -> {square}
            %r = linalg.matmul ins(%x, %x : {square}, {square}) outs(%f : {square}) -> {square}"""
        self.compiling(function({"x": square}, {"r": square}, body), "--emit", "c")
        library = self.folder / "model.so"
        compiler = TOOLS / "x86_64-conda-linux-gnu-clang"
        source = self.program.with_suffix(".c")
        expect(compiler, "-shared", "-fPIC", "-Dmain=entry", source, "-o", library)
        x, y = self.floats(2, 2), np.zeros((2, 2), "f4")
        ctypes.CDLL(library).entry(*(ctypes.c_void_p(each.ctypes.data) for each in (x, y)))
        np.testing.assert_allclose(y, x @ x, rtol=1e-5)

    def test_a_pass_of_another_program(self):
        model = SAMPLES / "matmul.mlir"
        self.assert_refused(["run", model, "--pipeline", "tosa-legalize-tf"], "tf-opt", "--tool")
        report = self.report("run", model, "--pipeline", f"{BUFFERIZE},test-lower-to-llvm")
        self.assertIn("In its place", " ".join(report["notes"]))

    def test_each_named_pipeline_gives_what_it_gives_in_mlir_opt(self):
        sparse = "tensor<4xf32, #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>>"
        body = f"%r = sparse_tensor.convert %x : tensor<4xf32> to {sparse}"
        sources = {
            "sparsifier": function({"x": tensor([4])}, {"r": sparse}, body),
            "tosa-to-linalg-pipeline": function(
                {"x": ROWS}, {"r": ROWS}, f"%r = tosa.abs %x : ({ROWS}) -> {ROWS}"
            ),
            "buffer-deallocation-pipeline": """func.func @main(%x: memref<2xf32>) {
                %b = memref.alloc() : memref<2xf32>
                memref.copy %x, %b : memref<2xf32> to memref<2xf32>
                memref.copy %b, %x : memref<2xf32> to memref<2xf32>
                return
              }""",
        }
        for name, text in sources.items():
            with self.subTest(name):
                model, ours = self.write("model.mlir", text), self.folder / f"{name}.mlir"
                self.stepwell("run", model, "--pipeline", name, "-o", ours)
                wanted = expect(TOOLS / "mlir-opt", model, f"--{name}").stdout
                self.assertEqual(expect(TOOLS / "mlir-opt", ours).stdout, wanted)

    def test_the_default_preset_lowers_pack_and_unpack(self):
        tiles = tensor([2, 2, 2, 2])
        body = f"""%zero = arith.constant 0.0 : f32
            %e = tensor.empty() : {tiles}
            %p = linalg.pack %x padding_value(%zero : f32) inner_dims_pos = [0, 1]
                inner_tiles = [2, 2] into %e : tensor<3x4xf32> -> {tiles}
            %d = tensor.empty() : tensor<3x4xf32>
            %u = linalg.unpack %p inner_dims_pos = [0, 1] inner_tiles = [2, 2] into %d
                : {tiles} -> tensor<3x4xf32>"""
        text = function({"x": tensor([3, 4])}, {"p": tiles, "u": tensor([3, 4])}, body)
        x = self.floats(3, 4)
        packed = np.pad(x, [(0, 1), (0, 0)]).reshape(2, 2, 2, 2).transpose(0, 2, 1, 3)
        self.assert_outputs(self.execute(self.compile(text), x), [packed, x])

    def test_a_dynamic_batch_that_reached_hlo_still_becomes_a_program(self):
        batch = "tensor<?x3xf32>"
        wider = "tensor<?x6xf32>"
        body = f"""%a = "tf.Softmax"(%x) : ({batch}) -> {batch}
            %s = "tf.AddV2"(%a, %x) : ({batch}, {batch}) -> {batch}
            %p = "tf.Const"() {{value = dense<[[0, 0], [1, 2]]> : tensor<2x2xi32>}}
                : () -> tensor<2x2xi32>
            %r = "tf.Pad"(%s, %p) : ({batch}, tensor<2x2xi32>) -> {wider}"""
        text = f"{VERSIONS} {{ {function({'x': batch}, {'r': wider}, body)} }}"
        program = self.compile(text, "--pipeline", "xla-legalize-tf", "--finish")
        x = self.floats(1, 3)
        wanted = np.pad(np.exp(x) / np.exp(x).sum() + x, [(0, 0), (1, 2)])
        self.assert_outputs(self.execute(program, x), [wanted], 1e-5)


if __name__ == "__main__":
    unittest.main()
