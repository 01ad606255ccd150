"""`validate` runs any step, names the first that is wrong, and tells why it differs."""

import random
import re
import textwrap
import unittest

import numpy as np
from commands import SAMPLES, TOOLS, CommandTest, expect
from saved_models import save_function
from tflite_files import tf

BUFFERIZE = (
    "one-shot-bufferize{bufferize-function-boundaries "
    "function-boundary-type-conversion=identity-layout-map}"
)
LOOPS_TO_LLVM = [
    "expand-strided-metadata",
    "lower-affine",
    "convert-scf-to-cf",
    "finalize-memref-to-llvm",
    "convert-arith-to-llvm",
    "convert-func-to-llvm",
    "convert-cf-to-llvm",
    "reconcile-unrealized-casts",
]
STOCK = [BUFFERIZE, "convert-linalg-to-affine-loops", *LOOPS_TO_LLVM]

LAYERS = """func.func @main(%a: tensor<3x4xf32>, %b: tensor<4x2xf32>, %c: tensor<3x2xf32>)
    -> (tensor<3x2xf32>, tensor<3x2xf32>) {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<3x2xf32>
  %start = linalg.fill ins(%zero : f32) outs(%empty : tensor<3x2xf32>) -> tensor<3x2xf32>
  %product = linalg.matmul ins(%a, %b : tensor<3x4xf32>, tensor<4x2xf32>)
      outs(%start : tensor<3x2xf32>) -> tensor<3x2xf32>
  %other = tensor.empty() : tensor<3x2xf32>
  %sum = linalg.map ins(%product, %c : tensor<3x2xf32>, tensor<3x2xf32>)
      outs(%other : tensor<3x2xf32>) (%x: f32, %y: f32) {
    %twice = arith.addf %x, %x : f32
    %s = arith.addf %twice, %y : f32
    linalg.yield %s : f32
  }
  return %product, %sum : tensor<3x2xf32>, tensor<3x2xf32>
}"""

# It answers through its argument, of which only the first three elements are to change.
IN_PLACE = """func.func @scale(%x: memref<4xf32>, %k: f32) {
  affine.for %i = 0 to 3 {
    %v = affine.load %x[%i] : memref<4xf32>
    %w = arith.mulf %v, %k : f32
    affine.store %w, %x[%i] : memref<4xf32>
  }
  return
}"""
VECTORIZE = "affine-super-vectorize{virtual-vector-size=4}"


def scalar_function(body, head="func.func @main(%x: f32) -> f32"):
    return f"{head} {{\n{body}\nreturn %y : f32\n}}"


class Bisection(CommandTest):
    def check(self, text, passes, *words, code):
        model = self.write("model.mlir", text)
        return self.report("validate", model, "--pipeline", ",".join(passes), *words, code=code)

    def compare(self, before, after, *words, code=1):
        files = self.write("before.mlir", before), self.write("after.mlir", after)
        return self.report("validate", *files, *words, code=code)

    def test_stock_calling_conventions_agree_with_step_0(self):
        bare = [p + "{use-bare-ptr-memref-call-conv}" * (p == LOOPS_TO_LLVM[5]) for p in STOCK]
        for passes in [
            STOCK,
            [BUFFERIZE, "buffer-results-to-out-params", *bare[1:]],
            ["one-shot-bufferize{bufferize-function-boundaries}", *STOCK[1:]],
            [BUFFERIZE, "buffer-results-to-out-params", *STOCK[1:]],
            [BUFFERIZE, "buffer-deallocation-pipeline", "convert-linalg-to-parallel-loops"],
            STOCK[:6],
        ]:
            with self.subTest(passes):
                report = self.check(LAYERS, passes, code=0)
                self.assertEqual((report["reference"], len(report["outputs"])), ("step 0", 2))
                self.assertNotIn("first_wrong", report)

    def test_a_fault_in_a_stock_log_is_named_by_the_number_that_inspect_gives(self):
        def log_of(text, passes):
            words = [f"--pass-pipeline=builtin.module({','.join(passes)})"]
            words += ["--mlir-print-ir-after-all", "--mlir-print-ir-module-scope"]
            file = self.write("part.mlir", text)
            log = expect(TOOLS / "mlir-opt", file, *words, "--mlir-disable-threading").stderr
            return re.findall(r"(// -----// IR Dump.*\n)((?:(?!// -----// IR Dump).*\n)*)", log)

        passes = ["symbol-dce", *STOCK]
        clean = log_of(LAYERS, passes)
        self.stepwell("validate", self.write("clean.log", "".join(map("".join, clean))))
        for seed in range(6):
            choice = random.Random(seed)
            step = choice.randrange(1, len(passes))
            header, text = clean[step]
            at = choice.choice(list(re.finditer(r"arith\.addf|llvm\.fadd", text)))
            text = text[: at.start()] + at[0].replace("add", "mul") + text[at.end() :]
            rest = log_of(text, passes[step + 1 :]) if step + 1 < len(passes) else []
            steps = [*clean[:step], (header, text), *rest]
            log = self.write("faulty.log", "".join(map("".join, steps)))
            with self.subTest(seed=seed, step=passes[step]):
                wrong = self.report("validate", log, code=1)["first_wrong"]
                self.assertEqual(wrong["pass"], passes[step].split("{")[0])
                listed = self.stepwell("inspect", log).stdout
                self.assertRegex(listed, rf"(?m)^ *{wrong['step']} +{wrong['pass']}\b")

    def test_an_argument_that_is_written_is_an_output(self):
        data = self.folder / "data.npz"
        np.savez(data, in0=np.array([1, 2, 3, 4], "f4"), in1=np.float32(10))
        report = self.check(IN_PLACE, ["cse", VECTORIZE, "lower-affine"], "--data", data, code=1)
        wrong = report["first_wrong"]
        self.assertEqual(
            (report["kind"], wrong["step"], wrong["op"]), ("wrong-pass", 2, "affine.for")
        )
        self.assertEqual(wrong["elements"], [{"index": [3], "value": 40, "expected": 4}])
        self.check(IN_PLACE, LOOPS_TO_LLVM, code=0)

    def test_one_of_several_functions_must_be_chosen(self):
        text = IN_PLACE.replace("@scale", "@other").replace("to 3", "to 4") + IN_PLACE
        model = self.write("two.mlir", text)
        self.assert_refused(["validate", model, "--pipeline", VECTORIZE], "--signature")
        self.check(text, [VECTORIZE], "--signature", "other", code=0)
        self.check(text, [VECTORIZE], "--signature", "scale", code=1)

    def test_a_dynamic_buffer_takes_the_given_size(self):
        text = IN_PLACE.replace("4xf32", "?xf32")
        report = self.check(text, LOOPS_TO_LLVM, "--input", "arg0=5", code=0)
        self.assertEqual(report["outputs"][0]["shape"], ["5"])

    def test_an_accumulator_that_was_never_filled_is_the_models_fault(self):
        for element in "f32", "i32":
            text = LAYERS.replace("outs(%start", "outs(%empty").replace("f32", element)
            text = text.replace("0.0", "0").replace("addf", "addi") if element == "i32" else text
            report = self.check(text, STOCK, code=1)
            wrong = report["first_wrong"]
            self.assertEqual((report["kind"], wrong["step"]), ("model-fault", 0))
            self.assertEqual(wrong["op"], "linalg.matmul")

    def test_a_crash_and_a_hang_are_the_steps_result(self):
        before = scalar_function("%y = arith.negf %x : f32")
        crash = scalar_function(
            "%p = llvm.mlir.zero : !llvm.ptr\n%y = llvm.load volatile %p : !llvm.ptr -> f32"
        )
        hang = "func.func @main(%x: f32) -> f32 {\ncf.br ^a\n^a:\ncf.br ^a\n^b:\nreturn %x : f32\n}"
        for after, mention in (crash, "signal"), (hang, "task-time"):
            report = self.compare(before, after, "--limit=task-time=2s")
            self.assertEqual(report["steps"][1]["verdict"], "stops")
            self.assertEqual(report["first_wrong"]["step"], 1)
            self.assertIn(mention, report["explanation"])

    def test_the_search_goes_around_steps_that_cannot_be_run(self):
        bodies = [
            "%y = arith.negf %x : f32",
            '%y = "acme.negate"(%x) : (f32) -> f32',
            "%y = func.call @elsewhere(%x) : (f32) -> f32",
            "%y = arith.addf %x, %x : f32",
        ]
        steps = [
            f"// -----// IR Dump After P{n} (pass-{n}) //----- //\n"
            f"module {{\n  func.func private @elsewhere(f32) -> f32\n"
            f"{textwrap.indent(scalar_function(body), '  ')}\n}}\n\n"
            for n, body in enumerate(bodies)
        ]
        report = self.report("validate", self.write("own.log", "".join(steps)), code=1)
        verdicts = [step["verdict"] for step in report["steps"]]
        self.assertEqual(verdicts, ["agrees", "not-run", "not-run", "differs"])
        self.assertEqual(
            (report["first_wrong"]["earliest_step"], report["first_wrong"]["step"]), (1, 3)
        )
        report = self.report("validate", self.write("own.log", "".join(steps[:3])), code=1)
        self.assertEqual(report["verdict"], "unchecked")
        self.assertNotIn("first_wrong", report)

    def test_rounding_that_the_model_amplifies_is_nobodys_fault(self):
        def logistic(step):
            return scalar_function(
                f"""%start = math.absf %x : f32
                %r = arith.constant 3.9 : f32
                %one = arith.constant 1.0 : f32
                %y = affine.for %i = 0 to 40 iter_args(%v = %start) -> f32 {{
                  %rest = arith.subf %one, %v : f32
                  {step}
                  affine.yield %next : f32
                }}"""
            )

        report = self.compare(
            logistic("%p = arith.mulf %r, %v : f32\n%next = arith.mulf %p, %rest : f32"),
            logistic("%p = arith.mulf %rest, %v : f32\n%next = arith.mulf %p, %r : f32"),
        )
        self.assertEqual(report["kind"], "rounding")
        self.assertNotIn("first_wrong", report)

    def test_narrowing_is_an_intended_loss(self):
        narrow = "%h = arith.truncf %x : f32 to bf16\n%w = arith.extf %h : bf16 to f32\n"
        report = self.compare(
            scalar_function("%y = arith.mulf %x, %x : f32"),
            scalar_function(narrow + "%y = arith.mulf %w, %w : f32"),
        )
        self.assertEqual((report["kind"], report["first_wrong"]["step"]), ("loss", 1))
        self.assertEqual(report["layers"][-1]["op"], "arith.mulf")

    def test_hlo_has_xla_as_its_reference(self):
        text = """HloModule m
        ENTRY main {
          p = (f32[2,3]{0,1}, s32[]) parameter(0)
          x = f32[2,3]{0,1} get-tuple-element(p), index=0
          n = s32[] get-tuple-element(p), index=1
          t = f32[3,2]{0,1} transpose(x), dimensions={1,0}
          ROOT r = (f32[3,2]{0,1}, s32[]) tuple(t, n)
        }"""
        report = self.report("validate", self.write("m.hlo", text))
        self.assertEqual((report["reference"], len(report["outputs"])), ("XLA", 2))

    def test_a_step_that_mixes_tf_and_tfl_runs(self):
        words = [SAMPLES / "convnet", "--preset", "to-tflite"]
        passes = [step["pipeline"] for step in self.report("run", *words)["steps"][1:]]
        end = next(at for at, text in enumerate(passes) if "tfl-prepare-tf" in text) + 1
        report = self.report("validate", words[0], "--pipeline", ",".join(passes[:end]))
        self.assertEqual((report["steps"][-1]["step"], report["verdict"]), (end, "pass"))

    def test_a_nan_is_traced_to_its_layer(self):
        def best(x):
            return tf.argmax(tf.math.log(x, name="logs") * 2)

        save_function(self.folder / "model", best, x=tf.TensorSpec([4], name="x"))
        np.save(self.folder / "x.npy", np.array([1, 9, -1, 4], "f4"))
        words = ["validate", self.folder / "model", "--data", self.folder / "x.npy"]
        report = self.report(*words, code=1)
        wrong = report["first_wrong"]
        self.assertEqual(
            (report["kind"], wrong["op"], wrong["layer"]), ("model-fault", "tf.Log", "logs")
        )

    def test_a_converted_file_is_checked_against_its_source(self):
        weights = np.random.default_rng(0).standard_normal((6, 6)).astype("f4")

        def layer(x, y):
            return tf.matmul(x - 2 * y, weights)

        specs = {name: tf.TensorSpec([1, 6], name=name) for name in "xy"}
        source = self.folder / "source"
        save_function(source, layer, **specs)
        converter = tf.lite.TFLiteConverter.from_saved_model(str(source))
        self.stepwell(
            "validate", self.write("float.tflite", converter.convert()), "--against", source
        )

        def small_samples():
            generator = np.random.default_rng(1)
            for _ in range(20):
                yield {name: generator.uniform(-0.1, 0.1, (1, 6)).astype("f4") for name in "xy"}

        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        converter.representative_dataset = small_samples
        narrow = self.write("int8.tflite", converter.convert())
        report = self.report("validate", narrow, "--against", source, code=1)
        self.assertEqual((report["kind"], report["first_wrong"]["op"]), ("loss", "tfl.quantize"))
        self.assertIn("clipped", report["layers"][0]["reason"])

    def test_a_wrong_result_is_reduced_and_keeps_its_inputs(self):
        extra = "%u = math.exp %k : f32\n  %t = arith.addf %u, %k : f32\n  affine.for"
        model = self.write(
            "m.mlir", IN_PLACE.replace("affine.for", extra).replace("%v, %k", "%v, %t")
        )
        out = self.folder / "small.mlir"
        passes = ",".join(["cse", VECTORIZE, "lower-affine"])
        self.stepwell("reproduce", model, "--pipeline", passes, "--reduce", "-o", out)
        self.assertNotIn("math.exp", out.read_text())
        self.assertNotIn("lower-affine", out.read_text())
        inputs = [f"--data={file}" for file in sorted(self.folder.glob("small.in*.npy"))]
        self.assertTrue(inputs)
        wrong = self.report("validate", out, *inputs, code=1)["first_wrong"]
        self.assertEqual(wrong["pass"], "affine-super-vectorize")


class OwnPipelines(CommandTest):
    def outputs(self, model, passes, inputs, *words):
        folder = self.folder / "program"
        self.stepwell("compile", model, "--pipeline", ",".join(passes), "-o", folder, *words)
        files = [self.folder / f"in{n}.npy" for n in range(len(inputs))]
        for file, array in zip(files, inputs, strict=True):
            np.save(file, array)
        expect(folder / "model", *files, "-o", self.folder / "out")
        return [np.load(file) for file in sorted((self.folder / "out").glob("*.npy"))]

    def test_stock_passes_make_a_program_and_the_rest_can_be_finished(self):
        generator = np.random.default_rng(2)
        a, b, c = (generator.standard_normal(s).astype("f4") for s in [(3, 4), (4, 2), (3, 2)])
        model = self.write("m.mlir", LAYERS)
        for passes, words in (STOCK, []), (STOCK[:6], ["--finish"]), (["cse"], ["--finish"]):
            product, total = self.outputs(model, passes, [a, b, c], *words)
            np.testing.assert_allclose(product, a @ b, atol=1e-5)
            np.testing.assert_allclose(total, 2 * a @ b + c, atol=1e-5)
        short = self.stepwell(
            "compile", model, "--pipeline=cse", "--fix-time=0", "-o", self.folder, code=1
        )
        self.assertIn("--finish", short.stdout)

    def test_an_input_may_spell_out_its_row_major_strides(self):
        def model(layout):
            buffer = f"memref<2x3xf32, strided<{layout}>>"
            body = f"%y = affine.load %x[1, 2] : {buffer}"
            return self.write(
                "m.mlir", scalar_function(body, f"func.func @main(%x: {buffer}) -> f32")
            )

        x = np.arange(6, dtype="f4").reshape(2, 3)
        self.assertEqual(self.outputs(model("[3, 1]"), LOOPS_TO_LLVM, [x]), [x[1, 2]])
        for layout in "[4, 1]", "[?, 2]", "[3, 1], offset: 1":
            words = ["--pipeline", ",".join(LOOPS_TO_LLVM), "-o", self.folder / "refused"]
            refusal = self.stepwell("compile", model(layout), *words, code=1).stderr
            self.assertIn("not row-major", refusal)

    def test_a_strided_result_and_a_strided_copy(self):
        view = "memref<2x3xi32, strided<[8, 2], offset: 1>>"
        text = f"""func.func @main(%x: memref<4x8xi32>) -> ({view}, memref<2x3xi32>) {{
          %v = memref.subview %x[0, 1] [2, 3] [1, 2] : memref<4x8xi32> to {view}
          %y = memref.alloc() : memref<2x3xi32>
          memref.copy %v, %y : {view} to memref<2x3xi32>
          return %v, %y : {view}, memref<2x3xi32>
        }}"""
        x = np.arange(32, dtype="i4").reshape(4, 8)
        outputs = self.outputs(self.write("m.mlir", text), LOOPS_TO_LLVM, [x])
        self.assertEqual([one.tolist() for one in outputs], [x[:2, 1:7:2].tolist()] * 2)

    def test_the_translation_to_llvm_ir_is_a_last_step(self):
        passes = [*STOCK, "stepwell-translate-to-llvm-ir"]
        words = [SAMPLES / "matmul.mlir", "--pipeline", ",".join(passes)]
        self.assertEqual(self.report("run", *words)["steps"][-1]["status"], "changed")
        self.stepwell("validate", *words)
        self.assert_refused(["run", *words[:2], words[2] + ",cse"], "Nothing can follow")


if __name__ == "__main__":
    unittest.main()
