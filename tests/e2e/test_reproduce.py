"""Reproducers: each format under the real tool that reads it, opening them again, and reduction."""

import os
import random
import re
import shutil
import unittest

from commands import NO_FIXES, SAMPLES, STEPWELL, TOOLS, CommandTest, call

DENSE, CONVNET, MATMUL = (SAMPLES / name for name in ("dense", "convnet", "matmul.mlir"))
SEARCH_PATH = f"{STEPWELL.parent}:{TOOLS}:{TOOLS.parent}/libexec/llvm:{os.environ['PATH']}"
TO_LOOPS = "one-shot-bufferize{bufferize-function-boundaries},convert-linalg-to-affine-loops"
# On a Keras model these succeed, and leave the variables behind.
FORUM_FLAGS = "-tf-executor-island-coarsening -canonicalize --xla-legalize-tf"

UNRANKED = """
func.func private @helper(%a: tensor<64x3xf32>) -> tensor<*xf32> {
  %w = "tosa.const"() <{values = dense<[[0.125, 0.375, 0.625]]> : tensor<1x3xf32>}>
      : () -> tensor<1x3xf32>
  %0 = tosa.abs %a : (tensor<64x3xf32>) -> tensor<64x3xf32>
  %1 = tosa.sub %0, %w : (tensor<64x3xf32>, tensor<1x3xf32>) -> tensor<*xf32>
  return %1 : tensor<*xf32>
}
func.func @main(%a: tensor<64x3xf32>) -> tensor<*xf32> {
  %0 = tosa.exp %a : (tensor<64x3xf32>) -> tensor<64x3xf32>
  %1 = call @helper(%0) : (tensor<64x3xf32>) -> tensor<*xf32>
  return %1 : tensor<*xf32>
}
"""
# TensorFlow's lowering of batch norm crashes on an unranked tensor.
CRASHING = """
!t = tensor<*xf32>
func.func @main(%x: !t, %w: !t) -> !t {
  %0 = "tf.Relu"(%x) : (!t) -> !t
  %1:6 = "tf.FusedBatchNormV3"(%0, %w, %w, %w, %w) {is_training = false}
      : (!t, !t, !t, !t, !t) -> (!t, !t, !t, !t, !t, !t)
  %2 = "tf.Softmax"(%1#0) : (!t) -> !t
  return %2 : !t
}
"""
FAILING = ["--pipeline", "symbol-dce,canonicalize,tosa-to-linalg,cse"]


def first_error(result):
    return re.search("error: (.*)", result.stderr)[1]


def op_names(text):
    return re.findall(r'^\s*(?:%[^=]* = )?"?(\w+\.[\w.]+|return|module)\b', text, re.MULTILINE)


class ReproduceTest(CommandTest):
    def reproduce(self, model, name, *words):
        self.notes = " ".join(
            self.report("reproduce", model, "-o", self.folder / name, *words)["notes"]
        )
        return self.folder / name

    def tool(self, *words, **variables):
        return call(*words, cwd=self.folder, env=os.environ | {"PATH": SEARCH_PATH} | variables)

    def lit(self, file):
        settings = ["name = 'r'", "suffixes = ['.mlir']", "test_format = lit.formats.ShTest()"]
        self.write("lit.cfg.py", "\nconfig.".join(["import lit.formats", *settings]))
        return self.tool("lit", "-v", file)

    def steps(self, *words, code=0):
        steps = self.report("run", NO_FIXES, *words, code=code)["steps"]
        return [(step["pipeline"], step["status"]) for step in steps if step["pipeline"]]

    def module(self, *words):
        return self.stepwell("run", *words, "-o", "-").stdout.strip()


class MlirReproducers(ReproduceTest):
    def test_stock_mlir_opt_fails_in_the_same_way(self):
        model = self.write("model.mlir", UNRANKED)
        stock = self.tool("mlir-opt", model, "--pass-pipeline=any(func.func(tosa-to-linalg))")
        for words in ([], ["--step", "all"], ["--reduce"]):
            with self.subTest(words):
                file = self.reproduce(model, "r.mlir", *FAILING, *words)
                replayed = self.tool("mlir-opt", file, "--run-reproducer")
                self.assertEqual(replayed.returncode, 1)
                self.assertEqual(first_error(replayed), first_error(stock))

    def test_opening_one_restores_passes_target_and_weights(self):
        file = self.reproduce(DENSE, "r.mlir", "--preset", "to-linalg")
        self.assertIn("stepwell-pin-shapes", self.notes)
        self.assertEqual(self.steps(file), self.steps(DENSE, "--preset", "to-linalg"))
        self.assertEqual(self.module(file), self.module(DENSE, "--preset", "to-linalg"))
        self.assertEqual(self.steps(file, "--pipeline", "cse")[0][0], "cse")

    def test_any_step_alone(self):
        file = self.reproduce(MATMUL, "r.mlir", "--pipeline", TO_LOOPS, "--step", "2")
        self.assertEqual(self.steps(file), [("convert-linalg-to-affine-loops", "changed")])
        replayed = self.tool("mlir-opt", file, "--run-reproducer")
        self.assertEqual(replayed.stdout.strip(), self.module(MATMUL, "--pipeline", TO_LOOPS))

    def test_those_of_mlir_opt_open(self):
        model, file = self.write("model.mlir", UNRANKED), self.folder / "stock.mlir"
        pipeline = "--pass-pipeline=builtin.module(canonicalize,func.func(tosa-to-linalg))"
        self.tool("mlir-opt", model, pipeline, f"--mlir-pass-pipeline-crash-reproducer={file}")
        (first, _), (second, status) = self.steps(file, code=1)
        self.assertRegex(f"{first} {second} {status}", r"^canonicalize\{.*tosa-to-linalg.* failed$")

    def test_old_ones_open(self):
        resource = '{-# external_resources: { mlir_reproducer: { pipeline: "%s" } } #-}'
        for before, after in [
            ("// configuration: -pass-pipeline='func(cse), symbol-dce' -verify-each\n", ""),
            ("// configuration: -pass-pipeline='builtin.func(cse),symbol-dce'\n// note: x\n", ""),
            ("", resource % "func.func(cse), symbol-dce"),
            ("", resource % r"builtin.module(func.func(\63se),\nsymbol-dce)"),
        ]:
            with self.subTest(before + after):
                file = self.write("old.mlir", before + MATMUL.read_text() + after)
                self.assertEqual([s[0] for s in self.steps(file)], ["func.func(cse)", "symbol-dce"])

    def test_retired_passes_in_old_ones_are_replaced(self):
        line = "// configuration: -pass-pipeline='func-bufferize'\n"
        report = self.report("run", NO_FIXES, self.write("old.mlir", line + MATMUL.read_text()))
        self.assertEqual(report["steps"][1]["pass"], "one-shot-bufferize")
        self.assertIn("func-bufferize", " ".join(report["notes"]))


class Scripts(ReproduceTest):
    def test_it_gives_stepwells_result_with_stock_and_own_passes(self):
        script = self.reproduce(MATMUL, "r.sh", "--preset", "to-llvm")
        self.assertIn("stepwell-plan-bundle", self.notes)
        self.assertEqual(self.tool("shellcheck", script).stdout, "")
        self.assertEqual(
            self.tool(script).stdout.strip(), self.module(MATMUL, "--preset", "to-llvm")
        )

    def test_a_graph_is_imported_and_given_to_tf_opt(self):
        record = self.script("record", 'printf "%s\\n" "$@" >>calls; for o; do :; done; : >"$o"')
        graph = shutil.copy(SAMPLES / "counter.pbtxt", self.folder / "it's $(touch x).pbtxt")
        script = self.reproduce(graph, "r.sh", "--pipeline", "tf-executor-island-coarsening")
        self.assertEqual(self.tool(script, TF_OPT=record, TF_MLIR_TRANSLATE=record).returncode, 0)
        calls = (self.folder / "calls").read_text().splitlines()
        for word in [
            "--graphdef-to-mlir",
            "--tf-input-arrays=step",
            "--tf-output-arrays=sum",
            str(graph),
            "--pass-pipeline=builtin.module(func.func(tf-executor-island-coarsening))",
        ]:
            self.assertIn(word, calls)

    def test_names_never_become_code(self):
        name = "$(touch$IFS./x)`touch$IFS./x`;%s"
        model = self.write(
            "model.mlir",
            f"""func.func @main(%a: tensor<?xf32> {{stepwell.name = "{name}"}}) -> tensor<?xf32>
                attributes {{note = "RUN: touch {self.folder}/x #"}} {{
              return %a : tensor<?xf32>
            }}""",
        )
        words = ["--input", f"{name}=3", "--pipeline", "cse"]
        script = self.reproduce(model, "a'\n;touch x;'$(touch x).sh", *words)
        self.assertIn("tensor<3xf32>", self.tool(script).stdout)
        self.assertEqual(self.lit(self.reproduce(model, "r.test.mlir", *words)).returncode, 0)
        self.assertEqual(list(self.folder.rglob("x")), [])


class OtherFormats(ReproduceTest):
    def test_filecheck_tests_pass_and_notice_a_change(self):
        unranked = self.write("model.mlir", UNRANKED)
        for model, words, old, new in [
            (MATMUL, ["--pipeline", TO_LOOPS], "arith.constant 0.0", "arith.constant 2.0"),
            (MATMUL, ["--preset", "to-llvm"], "x2xf32", "x3xf32"),
            (unranked, ["--pipeline", "cse"], "tosa.sub %1, %0", "tosa.sub %0, %1"),
            (unranked, FAILING, "<*xf32>", "<64x3xf32>"),
        ]:
            with self.subTest(words):
                file = self.reproduce(model, "r.test.mlir", *words)
                result = self.lit(file)
                self.assertEqual(result.returncode, 0, result.stdout)
                head, start, module = file.read_text().partition("\nmodule")
                self.assertIn(old, module)
                file.write_text(head + start + module.replace(old, new))
                self.assertEqual(self.lit(file).returncode, 1)

    def test_a_report_has_versions_and_commands_that_fail(self):
        report = self.reproduce(self.write("m.mlir", UNRANKED), "r.md", *FAILING).read_text()
        for words in ("`tosa-to-linalg` fails", "TensorFlow 2.", "MLIR 21.", "Stepwell "):
            self.assertIn(words, report)
        blocks = dict(re.findall(r"```(\w+)\n(.*?)\n```", report, re.DOTALL))
        self.write("input.mlir", blocks["mlir"])
        self.assertEqual(first_error(self.tool("sh", "-c", blocks["sh"])), blocks["text"])

    def test_a_report_with_weights_attaches_the_module(self):
        words = ["--pipeline", FORUM_FLAGS, "--with-weights"]
        report = self.reproduce(CONVNET, "r.md", *words).read_text()
        self.assertIn("attached `r.input.mlir`", report)
        self.assertIn("holds the model's weights", self.notes)
        steps = self.steps(self.folder / "r.input.mlir", code=1)
        self.assertEqual(steps, self.steps(CONVNET, "--pipeline", FORUM_FLAGS, code=1))

    def test_a_preset_file_keeps_its_shapes_unless_they_do_not_apply(self):
        words = ["--preset", "to-hlo", "--input", "x=5x8"]
        preset = self.reproduce(DENSE, "mine.txtpb", *words)
        self.assertEqual(self.steps(DENSE, "--preset", preset), self.steps(DENSE, *words))
        self.assertIn("<2x4xf32>", self.module(DENSE, "--preset", preset, "--input", "x=2x8"))
        self.assertIn("mhlo.convolution", self.module(CONVNET, "--preset", preset))

    def test_bad_preset_files(self):
        for content, cause in [
            ("", "format_version: 1"),
            ("format_version: 2 novelty: true", "version 2"),
            ("format_version: 1\nstep {}", "Line 2"),
            ('format_version: 1 steps { pass: "csee" }', "csee"),
            ('format_version: 1 target: "moon"', "moon"),
            (b"\x00\xff", "not a preset file"),
        ]:
            with self.subTest(content):
                self.assert_refused(["run", MATMUL, "--preset", self.write("p", content)], cause)
        self.assert_refused(["run", MATMUL, "--preset", "missing.txtpb"], "No such file")

    def test_bad_usage(self):
        model = self.write("m.input.mlir", MATMUL.read_text())
        for words, cause in [
            ([], "-o FILE"),
            (["-o", model], "open model itself"),
            (["-o", self.folder / "m.sh"], "open model itself"),
            (["-o", self.folder / "r", "--format", "skript"], "first: script"),
            (["-o", self.folder / "r", "--step", "2"], "from 0 to 1"),
            (["-o", self.folder / "r", "--keep", "x"], "--reduce"),
        ]:
            with self.subTest(words):
                self.assert_refused(["reproduce", model, "--pipeline", "cse", *words], cause)
        self.assertEqual(list(self.folder.iterdir()), [model])


class Reduction(ReproduceTest):
    def test_a_failure_loses_passes_functions_ops_shapes_and_weights(self):
        file = self.reproduce(self.write("m.mlir", UNRANKED), "r.mlir", *FAILING, "--reduce")
        text = file.read_text()
        self.assertEqual(op_names(text), ["module", "func.func", "tosa.sub", "return"])
        self.assertEqual(set(re.findall(r"tensor<(.*?)xf32>", text)), {"1x1", "*"})
        self.assertEqual(self.steps(file, code=1), [("func.func(tosa-to-linalg)", "failed")])

    def test_a_crash(self):
        def crash(*words):
            last = self.report("run", NO_FIXES, *words, code=1)["steps"][-1]
            return last["pass"], last["status"], last["messages"]

        model, words = self.write("m.mlir", CRASHING), ["--pipeline", "cse,xla-legalize-tf"]
        file = self.reproduce(model, "r.mlir", *words, "--reduce")
        self.assertEqual(op_names(file.read_text())[2:], ["tf.FusedBatchNormV3", "return"])
        self.assertEqual(crash(file), crash(model, *words))
        self.assertEqual(crash(file)[1], "crashed")

    def test_a_keras_model_comes_down_to_one_read_of_a_variable(self):
        file = self.reproduce(CONVNET, "r.mlir", "--pipeline", FORUM_FLAGS, "--reduce")
        self.assertEqual(op_names(file.read_text())[2:], ["tf.ReadVariableOp", "return"])
        self.assertLessEqual(file.stat().st_size, 4096)
        self.assertEqual(self.steps(file, code=1), [("xla-legalize-tf", "unchanged")])

    def test_an_op_that_is_left_is_found_wherever_it_stands(self):
        kind = "tensor<6x5xf32>"
        for seed in range(3):
            rng = random.Random(seed)
            lines, culprit = [], rng.randrange(2, 40)
            for i in range(2, 40):
                a, b = (f"%v{rng.randrange(i)}" for _ in range(2))
                op = f"tosa.{rng.choice(['add', 'sub', 'maximum'])} {a}, {b} : ({kind}, {kind})"
                if i == culprit:
                    names = 'domain_name = "d", implementation_attrs = "", operator_name = "Warp"'
                    op = f"tosa.custom {a} {{{names}}} : ({kind})"
                lines.append(f"%v{i} = {op} -> {kind}")
            body = "\n".join([*lines, f"return %v39, %v{culprit} : {kind}, {kind}"])
            text = f"func.func @f(%v0: {kind}, %v1: {kind}) -> ({kind}, {kind}) {{\n{body}\n}}"
            words = ["--pipeline", "cse,tosa-to-linalg-named,canonicalize", "--target", "linalg"]
            words += ["--reduce", "--keep", "tosa.custom"]
            file = self.reproduce(self.write("m.mlir", text), "r.mlir", *words)
            with self.subTest(seed=seed):
                self.assertEqual(op_names(file.read_text())[2:], ["tosa.custom", "return"])
                report = self.report("run", NO_FIXES, file, code=1)
                self.assertEqual([s["pass"] for s in report["steps"][1:]], ["tosa-to-linalg-named"])

    def test_loops_and_blocks_go_unless_the_failure_needs_them(self):
        for lowering, keep, most in [
            ("cse", "arith.mulf", 4),
            ("lower-affine,convert-scf-to-cf", "arith.mulf", 4),
            ("lower-affine,convert-scf-to-cf", "cf.cond_br", 6),
        ]:
            model = self.folder / "loops.mlir"
            passes = f"{TO_LOOPS},{lowering}"
            call(STEPWELL, "run", NO_FIXES, MATMUL, "--pipeline", passes, "-o", model)
            words = ["--pipeline", "convert-math-to-llvm", "--keep", keep, "--reduce"]
            ops = op_names(self.reproduce(model, "r.mlir", *words).read_text())
            with self.subTest(lowering=lowering, keep=keep):
                self.assertEqual(ops[1], "func.func")
                self.assertIn(keep, ops)
                self.assertLessEqual(len(ops), most, ops)

    def test_a_weight_that_must_stay_as_an_op_loses_its_values(self):
        words = ["--pipeline", "cse", "--target", "hlo", "--keep", "tf_saved_model.global_tensor"]
        text = self.reproduce(DENSE, "r.mlir", *words, "--reduce").read_text()
        self.assertEqual(re.findall("dense<(.*?)>", text), ["1.000000e+00"])

    def test_success_cannot_be_reduced(self):
        result = self.stepwell("reproduce", MATMUL, "--reduce", "-o", self.folder / "r", code=1)
        self.assertIn("nothing to reduce", result.stderr)
        self.assertEqual(list(self.folder.iterdir()), [])


if __name__ == "__main__":
    unittest.main()
