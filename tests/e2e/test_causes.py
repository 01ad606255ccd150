"""Each cause is found from a tiny module, and every fix that is offered works."""

import unittest

from commands import SAMPLES
from diagnoses import DiagnosisTest

VERSIONS = "module attributes {tf.versions = {producer = 2000 : i32}}"
TO_HLO = ["--pipeline", "xla-legalize-tf"]
FALLBACK = ["--pipeline", "xla-legalize-tf{device-type=XLA_CPU_JIT use-tf2xla-fallback=true}"]
VERIFIED = ["--pipeline", "tf-to-hlo-pipeline"]


def main(arguments, result, body):
    """The body's last value is %r."""
    function = f"func.func @main({arguments}) -> {result} {{\n{body}\nreturn %r : {result}\n}}"
    return f"{VERSIONS} {{\n{function}\n}}"


def unary(op, operand, result=None, attributes=""):
    result = result or operand
    body = f'%r = "{op}"(%x) {attributes} : ({operand}) -> {result}'
    return main(f"%x: {operand}", result, body)


GATHER = """
  func.func @main(%m: memref<16xf32>, %i: index) -> f32 {
    %j = affine.apply affine_map<(d) -> (d * 3)>(%i)
    %v = memref.load %m[%j] : memref<16xf32>
    return %v : f32
  }"""
LOOP = """
  func.func @main(%m: memref<16xf32>, %v: f32) {
    affine.for %i = 0 to 16 { affine.store %v, %m[%i] : memref<16xf32> }
    return
  }"""
VARIABLE = "tensor<!tf_type.resource<tensor<f32>>>"


class Model(DiagnosisTest):
    def test_written_variable(self):
        body = f"""
          %r = "tf.ReadVariableOp"(%v) : ({VARIABLE}) -> tensor<f32>
          "tf.AssignVariableOp"(%v, %x) : ({VARIABLE}, tensor<f32>) -> ()"""
        text = main(f"%x: tensor<f32>, %v: {VARIABLE}", "tensor<f32>", body)
        report = self.diagnose(text, *TO_HLO, kinds=["written-variables"])
        self.assertIn("extra inputs", report["fixes"][0]["caveat"])

    def test_a_function_writes_the_variable_of_each_call(self):
        text = f"""{VERSIONS} {{
          func.func @main(%x: tensor<f32>, %a: {VARIABLE}, %b: {VARIABLE}) -> tensor<f32> {{
            func.call @set(%a, %x) : ({VARIABLE}, tensor<f32>) -> ()
            func.call @set(%b, %x) : ({VARIABLE}, tensor<f32>) -> ()
            %r = "tf.ReadVariableOp"(%b) : ({VARIABLE}) -> tensor<f32>
            return %r : tensor<f32>
          }}
          func.func private @set(%v: {VARIABLE}, %x: tensor<f32>) {{
            "tf.AssignVariableOp"(%v, %x) : ({VARIABLE}, tensor<f32>) -> ()
            return
          }}
        }}"""
        self.diagnose(text, *TO_HLO, kinds=["written-variables"], fixed=False)

    def test_a_reference_that_a_writer_only_reads_is_not_written(self):
        ref = "tensor<!tf_type.f32ref>"
        declarations = "\n".join(
            f"""%{name} = "tf.VariableV2"() {{shape = #tf_type.shape<>, container = "",
                shared_name = "{name}"}} : () -> {ref}"""
            for name in ("weight", "slot", "rate")
        )
        for op, operands, written in (
            ("Assign", ["%weight", "%rate"], "1 variable: weight."),
            ("ApplyAdagrad", ["%weight", "%slot", "%rate", "%x"], "2 variables: weight, slot."),
        ):
            types = ", ".join("tensor<f32>" if each == "%x" else ref for each in operands)
            body = f"""{declarations}
              %w = "tf.{op}"({", ".join(operands)}) : ({types}) -> {ref}
              %r = "tf.Identity"(%w) : ({ref}) -> tensor<f32>"""
            model = self.write("model.mlir", main("%x: tensor<f32>", "tensor<f32>", body))
            report = self.diagnose(model, *TO_HLO, fixed=False)
            self.assertIn(f"The model writes {written}", " ".join(report["notes"]))

    def test_lookup_is_reported_at_its_layer_and_cut_off(self):
        report = self.diagnose(SAMPLES / "lookup", kinds=["lookup-table"])
        self.assertIn("vocabulary", report["causes"][0]["title"])
        self.assertIn("Cut the graph after", report["fixes"][0]["title"])
        self.assertIn("only a part", report["fixes"][0]["caveat"])

    def test_tflite_may_take_tables_and_host_ops(self):
        handle, word = "tensor<!tf_type.resource>", "tensor<!tf_type.string>"
        body = f"""
          %t = "tf.HashTableV2"() {{container = "", shared_name = "t", key_dtype = i64,
              value_dtype = !tf_type.string}} : () -> {handle}
          %w = "tf.LookupTableFindV2"(%t, %k, %d) : ({handle}, tensor<i64>, {word}) -> {word}
          %r = "tf.DecodeRaw"(%w) : ({word}) -> tensor<4xf32>"""
        text = main(f"%k: tensor<i64>, %d: {word}", "tensor<4xf32>", body)
        options = ["--target", "tflite", "--pipeline"]
        early = "transform-interpreter,tfl-legalize-hashtables-tf,tfl-legalize-tf"
        self.diagnose(text, *options, early, kinds=["pass-failed"], fixed=False)
        kinds = ["lookup-table", "host-op"]
        report = self.diagnose(text, *options, "tfl-legalize-tf", kinds=kinds, fixed=False)
        for cause in report["causes"]:
            self.assertIn("Flex", cause["explanation"])

    def test_an_empty_tensor_is_undefined_unless_it_is_sparse(self):
        sparse = ", #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>"
        for encoding, warned in (("", True), (sparse, False)):
            matrix = f"tensor<4x4xf64{encoding}>"
            text = f"""
              func.func @main(%x: {matrix}) -> {matrix} {{
                %e = tensor.empty() : {matrix}
                %r = linalg.matmul ins(%x, %x : {matrix}, {matrix}) outs(%e : {matrix}) -> {matrix}
                return %r : {matrix}
              }}"""
            report = self.report("run", self.write("model.mlir", text), "--pipeline", "cse")
            self.assertEqual("undefined" in " ".join(report.get("notes", [])), warned)

    def test_a_session_initializer_is_no_lookup_table(self):
        text = """
          module attributes {tf_saved_model.semantics} {
            "tf_saved_model.session_initializer"() {initializers = []} : () -> ()
            func.func @main(%x: tensor<4xf32> {tf_saved_model.index_path = ["x"]})
                -> (tensor<4xf32> {tf_saved_model.index_path = ["y"]})
                attributes {tf_saved_model.exported_names = ["serving_default"]} {
              %r = "tf.Relu"(%x) : (tensor<4xf32>) -> tensor<4xf32>
              return %r : tensor<4xf32>
            }
          }"""
        report = self.diagnose(text, *TO_HLO, "--target", "hlo", fixed=False)
        self.assertNotIn("lookup-table", [cause["kind"] for cause in report["causes"]])

    def test_a_pass_that_only_makes_a_lowering_skip_the_op_is_not_missing(self):
        # TensorFlow's kernel mixes f16 with f32 here, and is skipped for an op with a bad device.
        text = unary("tf.LRN", "tensor<1x1x3x17xf16>")
        report = self.diagnose(text, *FALLBACK, "--target", "hlo", fixed=False)
        self.assertEqual(report["failure"]["pass"], "xla-legalize-tf")
        self.assertNotIn("missing-pass", [cause["kind"] for cause in report["causes"]])

    def test_the_same_op_in_a_higher_dialect_is_not_lowered(self):
        batch, matrix = "tensor<1x2x2xf32>", "tensor<2x2xf32>"
        body = f"""%r = "mhlo.einsum"(%x, %y) {{einsum_config = "...ji,...jk->...ki"}}
            : ({batch}, {matrix}) -> {batch}"""
        text = main(f"%x: {batch}, %y: {matrix}", batch, body)
        self.diagnose(text, "--pipeline", "hlo-legalize-to-linalg", kinds=["declined"], fixed=False)

    def test_strings_at_the_end_are_cut_off(self):
        body = """
          %a = "tf.Neg"(%x) : (tensor<2xf32>) -> tensor<2xf32> loc("negate")
          %r = "tf.AsString"(%a) : (tensor<2xf32>) -> tensor<2x!tf_type.string>"""
        text = main("%x: tensor<2xf32>", "tensor<2x!tf_type.string>", body)
        report = self.diagnose(text, *TO_HLO, kinds=["string-type"])
        self.assertEqual(report["fixes"][0]["title"], "Cut the graph to end at negate")

    def test_every_kind_of_blocker_is_listed_at_once(self):
        body = """
          %a = "tf.DecodeRaw"(%x) : (tensor<!tf_type.string>) -> tensor<4xf32>
          %b = "tf.Sharpen"(%a) : (tensor<4xf32>) -> tensor<4xf32>
          %r = "tf.Neg"(%b) : (tensor<4xf32>) -> tensor<4xf32>"""
        text = main("%x: tensor<!tf_type.string>", "tensor<4xf32>", body)
        report = self.diagnose(text, *VERIFIED, kinds=["custom-op", "host-op"])
        self.assertEqual(self.blockers(report), {"tf.DecodeRaw": 1, "tf.Sharpen": 1})

    def test_a_custom_op_in_a_graph_imports(self):
        graph = self.folder / "graph.pbtxt"
        graph.write_text("""
          node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_INT32 } }
                 attr { key: "shape" value { shape { dim { size: 2 } } } } }
          node { name: "n" op: "Neg" input: "x" attr { key: "T" value { type: DT_INT32 } } }
          node { name: "odd" op: "Frobnicate" input: "n" }""")
        report = self.diagnose(graph, "--target", "hlo", kinds=["custom-op"])
        self.assertEqual(report["blockers"][0]["origins"], ["odd"])

    def test_tensor_list(self):
        listed = "tensor<!tf_type.variant<tensor<2xf32>>>"
        body = f"""
          %s = "tf.Const"() {{value = dense<2> : tensor<1xi32>}} : () -> tensor<1xi32>
          %l = "tf.TensorListFromTensor"(%x, %s) : (tensor<3x2xf32>, tensor<1xi32>) -> {listed}
          %r = "tf.TensorListStack"(%l, %s) : ({listed}, tensor<1xi32>) -> tensor<3x2xf32>"""
        text = main("%x: tensor<3x2xf32>", "tensor<3x2xf32>", body)
        report = self.diagnose(text, *TO_HLO, kinds=["variant-type"])
        self.assertIn("tf-tensor-list-ops-decomposition", report["fixes"][0]["title"])

    def test_v1_control_flow_that_the_importer_cannot_upgrade(self):
        floats = 'attr { key: "T" value { type: DT_FLOAT } }'
        graph = f"""
          node {{ name: "x" op: "Placeholder" attr {{ key: "dtype" value {{ type: DT_FLOAT }} }} }}
          node {{ name: "p" op: "Placeholder" attr {{ key: "dtype" value {{ type: DT_BOOL }} }} }}
          node {{ name: "s" op: "Switch" input: ["x", "p"] {floats} }}
          node {{ name: "n" op: "Neg" input: "s:1" {floats} }}
          node {{ name: "m" op: "Merge" input: ["s", "s:1", "n"] {floats}
                  attr {{ key: "N" value {{ i: 3 }} }} }}"""
        shapes = ["--input", "x=2", "--input", "p=scalar"]
        report = self.diagnose(self.write("graph.pbtxt", graph), *shapes, fixed=False)
        self.assertEqual(report["causes"][0]["kind"], "v1-control-flow")

    def test_each_open_dimension_is_a_cause(self):
        body = """
          %a = "tf.Neg"(%x) : (tensor<?x4x?xf32>) -> tensor<?x4x?xf32>
          %r = "tf.Softmax"(%a) : (tensor<?x4x?xf32>) -> tensor<?x4x?xf32>"""
        text = main("%x: tensor<?x4x?xf32>", "tensor<?x4x?xf32>", body)
        report = self.diagnose(text, *VERIFIED, kinds=["open-shape", "open-shape"])
        titles = [f"Dimension {index} of the input 'arg0' is dynamic" for index in (0, 2)]
        self.assertEqual([cause["title"] for cause in report["causes"]], titles)
        self.assertIn("Pin the input shapes", report["fixes"][0]["title"])

    def test_a_dynamic_dimension_is_traced_through_branches_and_loops(self):
        rows = "tensor<?x4xf32>"
        branch = f"""
          %a = "stablehlo.if"(%c) ({{ stablehlo.return %x : {rows} }},
                                   {{ stablehlo.return %x : {rows} }}) : (tensor<i1>) -> {rows}
          %r = stablehlo.reverse %a, dims = [0] : {rows}"""
        loop = f"""
          %r = scf.for %i = %n to %n step %n iter_args(%a = %x) -> {rows} {{
            %b = stablehlo.reverse %a, dims = [0] : {rows}
            scf.yield %b : {rows}
          }}"""
        passes = "stablehlo-legalize-to-hlo,hlo-legalize-to-linalg"
        for body in (branch, loop):
            text = main(f"%x: {rows}, %c: tensor<i1>, %n: index", rows, body)
            report = self.diagnose(text, "--pipeline", passes, "--target", "linalg", fixed=False)
            titles = [cause["title"] for cause in report["causes"] if cause["kind"] == "open-shape"]
            self.assertEqual(titles, ["Dimension 0 of the input 'arg0' is dynamic"])

    def test_a_dynamic_dimension_leaves_a_shared_function_by_the_call_that_it_entered(self):
        rows = "tensor<?x4xf32>"
        text = f"""
          func.func @main(%x: {rows}, %y: {rows}) -> ({rows}, {rows}) {{
            %a = func.call @shared(%x) : ({rows}) -> {rows}
            %b = func.call @shared(%y) : ({rows}) -> {rows}
            %r = stablehlo.reverse %b, dims = [0] : {rows}
            return %a, %r : {rows}, {rows}
          }}
          func.func private @shared(%v: {rows}) -> {rows} {{
            %n = stablehlo.negate %v : {rows}
            return %n : {rows}
          }}"""
        passes = "stablehlo-legalize-to-hlo,hlo-legalize-to-linalg"
        report = self.diagnose(text, "--pipeline", passes, "--target", "linalg", fixed=False)
        titles = [cause["title"] for cause in report["causes"] if cause["kind"] == "open-shape"]
        self.assertEqual(titles, ["Dimension 0 of the input 'arg1' is dynamic"])

    def test_an_operand_in_a_shared_function_comes_from_each_call(self):
        row, axis = "tensor<4xf32>", "tensor<i32>"
        for first, inputs in (("%i", "arg1.* arg2"), ("%zero", "arg2")):
            text = f"""{VERSIONS} {{
              func.func @main(%x: {row}, %i: {axis}, %j: {axis}) -> {row} {{
                %zero = "tf.Const"() {{value = dense<0> : {axis}}} : () -> {axis}
                %a = func.call @sum(%x, {first}) : ({row}, {axis}) -> {row}
                %b = func.call @sum(%a, %j) : ({row}, {axis}) -> {row}
                return %b : {row}
              }}
              func.func private @sum(%v: {row}, %k: {axis}) -> {row} {{
                %r = "tf.Cumsum"(%v, %k) : ({row}, {axis}) -> {row}
                return %r : {row}
              }}
            }}"""
            report = self.diagnose(text, *FALLBACK, kinds=["needs-constant"], fixed=False)
            self.assertRegex(report["causes"][0]["explanation"], f"the values of {inputs}")

    def test_an_attribute_that_decides(self):
        body = """
          %n = "tf.Const"() {value = dense<2> : tensor<i32>} : () -> tensor<i32>
          %r, %count = "tf.NonMaxSuppressionV4"(%boxes, %scores, %n, %limit, %limit)
              {pad_to_max_output_size = false}
              : (tensor<3x4xf32>, tensor<3xf32>, tensor<i32>, tensor<f32>, tensor<f32>)
              -> (tensor<2xi32>, tensor<i32>)"""
        arguments = "%boxes: tensor<3x4xf32>, %scores: tensor<3xf32>, %limit: tensor<f32>"
        text = main(arguments, "tensor<2xi32>", body)
        report = self.diagnose(text, *FALLBACK, kinds=["attribute"], fixed=False)
        self.assertIn("pad_to_max_output_size = true", report["causes"][0]["explanation"])

    def test_an_operand_that_must_be_constant(self):
        body = '%r = "tf.Cumsum"(%x, %axis) : (tensor<4xf32>, tensor<i32>) -> tensor<4xf32>'
        text = main("%x: tensor<4xf32>, %axis: tensor<i32>", "tensor<4xf32>", body)
        report = self.diagnose(text, *FALLBACK, kinds=["needs-constant"], fixed=False)
        self.assertRegex(report["causes"][0]["details"][-1], "Cumsum.* declined")


class Pipeline(DiagnosisTest):
    def test_a_cast_is_traced_to_the_op_that_keeps_it(self):
        passes = "convert-func-to-llvm,convert-to-llvm,reconcile-unrealized-casts"
        report = self.diagnose(GATHER, "--pipeline", passes, kinds=["missing-pass"])
        self.assertIn("affine.apply keeps them alive", report["causes"][0]["details"][-1])
        self.assertRegex(report["fixes"][0]["title"], "Insert lower-affine before")

    def test_a_constant_and_the_return_that_takes_it(self):
        text = "func.func @main() -> f32 {\n%c = arith.constant 1.0 : f32\nreturn %c : f32\n}"
        self.diagnose(text, "--pipeline", "cse", "--target", "llvm")

    def test_casts_alone(self):
        passes = "lower-affine,finalize-memref-to-llvm,convert-arith-to-llvm,convert-func-to-llvm"
        self.diagnose(GATHER, "--pipeline", passes, kinds=["leftover-casts"])

    def test_a_pass_that_runs_too_early_is_moved(self):
        passes = "convert-scf-to-cf,lower-affine,convert-to-llvm,reconcile-unrealized-casts"
        report = self.diagnose(LOOP, "--pipeline", passes, kinds=["misplaced-pass"])
        self.assertEqual(report["fixes"][0]["title"], "Move convert-scf-to-cf after lower-affine")

    def test_a_pass_that_visits_nothing(self):
        passes = "gpu.module(lower-affine),convert-to-llvm,reconcile-unrealized-casts"
        report = self.diagnose(GATHER, "--pipeline", passes, kinds=["visited-nothing"])
        self.assertEqual(report["fixes"][0]["title"], "Run lower-affine")

    def test_tensors_where_buffers_are_needed(self):
        options = ["--pipeline", "convert-linalg-to-affine-loops"]
        report = self.diagnose(SAMPLES / "matmul.mlir", *options, kinds=["needs-buffers"])
        self.assertIn("one-shot-bufferize", report["fixes"][0]["args"][1])

    def test_the_fallback_is_turned_on(self):
        text = unary("tf.MatrixInverse", "tensor<3x3xf32>")
        report = self.diagnose(text, *TO_HLO, kinds=["missing-option"])
        self.assertRegex(report["fixes"][0]["title"], "^Run xla-legalize-tf.*use-tf2xla-fallback")

    def test_no_lowering_at_all(self):
        text = unary("tf.MatrixLogarithm", "tensor<3x3xcomplex<f32>>")
        self.diagnose(text, *FALLBACK, kinds=["no-lowering"], fixed=False)

    def test_all_ops_that_a_failing_conversion_refuses(self):
        text = """
          func.func @main(%x: tensor<1x4x4x2xf32>, %y: tensor<4xf32>)
              -> (tensor<1x2x2x2xf32>, tensor<*xf32>, tensor<4xf32>) {
            %p = tosa.max_pool2d %x {kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>,
                stride = array<i64: 2, 2>} : (tensor<1x4x4x2xf32>) -> tensor<1x2x2x2xf32>
            %e = tosa.exp %y : (tensor<4xf32>) -> tensor<*xf32>
            %fine = tosa.abs %y : (tensor<4xf32>) -> tensor<4xf32>
            return %p, %e, %fine : tensor<1x2x2x2xf32>, tensor<*xf32>, tensor<4xf32>
          }"""
        kinds = ["missing-pass", "unranked-result"]
        report = self.diagnose(text, "--pipeline", "tosa-to-linalg", kinds=kinds)
        self.assertEqual(self.blockers(report), {"tosa.max_pool2d": 1, "tosa.exp": 1})

    def test_a_route_for_a_dialect_that_no_table_names(self):
        text = """
          func.func @main(%x: f32) -> f32 {
            %token, %value = async.execute -> !async.value<f32> {
              %y = math.absf %x : f32
              async.yield %y : f32
            }
            %r = async.await %value : !async.value<f32>
            return %r : f32
          }"""
        report = self.diagnose(text, "--pipeline", "cse", "--target", "llvm", "--find-route")
        self.assertIn("convert-async-to-llvm", report["fixes"][0]["args"][1])


if __name__ == "__main__":
    unittest.main()
