"""Dumps as steps. The stock tools make them here, and say what each step should hold."""

import os
import re
import sys
import unittest
from pathlib import Path

from commands import NO_FIXES, TOOLS, CommandTest, call, expect

MODULE = """
func.func private @unused(i32) -> i32
func.func @f(%a: i32) -> i32 {
  %0 = arith.addi %a, %a : i32
  %1 = arith.addi %a, %a : i32
  %2 = arith.subi %0, %1 : i32
  %3 = func.call @g(%2) : (i32) -> i32
  return %3 : i32
}
func.func @g(%a: i32) -> i32 {
  %c = arith.constant 0 : i32
  %0 = arith.addi %a, %c : i32
  %1 = affine.apply affine_map<() -> (4)>()
  return %0 : i32
}
"""
PASSES = ["strip-debuginfo", "func.func(cse)", "func.func(canonicalize)", "symbol-dce"]
NAMES = ["cse", "canonicalize", "symbol-dce"]
GROUPED = "strip-debuginfo,func.func(cse,canonicalize),symbol-dce"

TOY = """\
// -----// IR Dump After Parse (toy-parse) //----- //
module {
  toy.func @main(%arg0: !toy.num) {
    %0 = toy.twice %arg0 : !toy.num
    %1 = toy.twice %0 : !toy.num
    toy.print %1 : !toy.num
  }
}

// -----// IR Dump After Fold (toy-fold) //----- //
toy.func @main(%arg0: !toy.num) {
  %0 = toy.fourfold %arg0 : !toy.num
  toy.print %0 : !toy.num
}
"""

COMPILES_TWO_FUNCTIONS = """
import tensorflow as tf
tf.config.experimental.enable_mlir_bridge()
@tf.function(jit_compile=True)
def layer(x): return tf.nn.relu(tf.matmul(x, x) + 1.0)
@tf.function(jit_compile=True)
def wave(x): return tf.sin(x)
wave(layer(tf.ones((4, 4))))
"""


def opt(source: Path, passes: str, *flags: str) -> tuple[str, str]:
    done = call(TOOLS / "mlir-opt", source, f"--pass-pipeline=builtin.module({passes})", *flags)
    return done.stdout, done.stderr


class DumpsTest(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.source = self.write("in.mlir", MODULE)

    def log(self, *flags: str) -> Path:
        return self.write("passes.log", opt(self.source, GROUPED, *flags)[1])

    def steps(self, *words: object, code: int = 0) -> list[tuple[str, str]]:
        return [(s["pass"], s["status"]) for s in self.report("run", *words, code=code)["steps"]]

    def module_at(self, dump: Path, step: int) -> str:
        return self.stepwell("run", dump, "--from", step, "-o", "-").stdout.strip()

    def assert_holds(self, dump: Path, passes_by_step: dict[int, int]) -> None:
        """Each step is what mlir-opt gives for that many of the passes."""
        for step, count in passes_by_step.items():
            expected = opt(self.source, ",".join(PASSES[:count]))[0].strip()
            self.assertEqual(self.module_at(dump, step), expected, step)

    def test_functions_go_back_into_their_module(self) -> None:
        for flags in [(), ("--mlir-disable-threading", "--mlir-print-op-generic")]:
            log = self.log("--mlir-print-ir-after-all", *flags)
            self.assertEqual(self.steps(log)[1:], [(name, "changed") for name in NAMES])
            self.assert_holds(log, {1: 2, 2: 3, 3: 4})

    def test_a_dump_before_a_pass_is_the_result_of_the_last(self) -> None:
        log = self.log("--mlir-print-ir-before-all")
        report = self.report("inspect", log)
        self.assertEqual(
            [step["pass"] for step in report["dump"]["steps"]],
            ["before strip-debuginfo", "strip-debuginfo", "cse", "canonicalize"],
        )
        self.assertIn("symbol-dce", report["warnings"][0])
        self.assert_holds(log, {2: 2, 3: 3})

    def test_a_tree_of_files(self) -> None:
        tree = self.folder / "tree"
        self.log("--mlir-print-ir-after-all", f"--mlir-print-ir-tree-dir={tree}")
        self.assertEqual([name for name, _ in self.steps(tree)[1:]], NAMES)
        self.assert_holds(tree, {1: 2, 3: 4})

    def test_old_headers_and_other_lines(self) -> None:
        text = self.log("--mlir-print-ir-after-all").read_text()
        text = re.sub(r"// -----// (IR Dump After \w+) .*", r"I1225 x.cc:9] {\n*** \1 ***", text)
        text = text.replace("  return", "\x1b[1m[worker 2] alive\n  return").replace("\n", "\r\n")
        text = re.sub(r"( *)\x1b(.*\n)", lambda found: "\x1b" + found[2] + found[1], text)
        log = self.write("old.txt", "Compiling...\n" + text)
        self.assertEqual(
            [name for name, _ in self.steps(log)[1:]], ["CSE", "Canonicalizer", "SymbolDCE"]
        )
        self.assert_holds(log, {2: 3})

    def test_a_failure_is_read_and_can_be_run_again(self) -> None:
        source = self.write(
            "pool.mlir",
            "func.func @f(%a: tensor<*xf32>) -> tensor<*xf32> {\n"
            "  %0 = tosa.abs %a : (tensor<*xf32>) -> tensor<*xf32>\n"
            "  return %0 : tensor<*xf32>\n}",
        )
        said = opt(source, "cse,func.func(tosa-to-linalg)", "--mlir-print-ir-after-all")[1]
        log = self.write("failed.log", said)
        report = self.report("run", log, code=1)
        self.assertEqual(report["steps"][-1]["status"], "failed")
        self.assertIn("failed to legalize operation 'tosa.abs'", report["causes"][0]["message"])
        again = self.steps(log, "--from=0", "--pipeline=tosa-to-linalg", NO_FIXES, code=1)
        self.assertEqual(again[-1], ("tosa-to-linalg", "failed"))
        self.assert_refused(["run", log, "--from=1", "--pipeline=cse"], "failed", "step before")
        reproducer = self.folder / "reproducer.mlir"
        self.stepwell("reproduce", log, "-o", reproducer)
        replay = call(TOOLS / "mlir-opt", reproducer, "--run-reproducer")
        self.assertIn("failed to legalize operation 'tosa.abs'", replay.stderr)

    def test_a_branch_and_its_fix_start_at_their_step(self) -> None:
        log = self.log("--mlir-print-ir-after-all")
        branch = self.stepwell("run", log, "--from=1", "--pipeline=symbol-dce", "-o", "-")
        self.assertEqual(branch.stdout.strip(), opt(self.source, "cse,symbol-dce")[0].strip())
        report = self.report("run", log, "--from=3", "--pipeline=cse", "--target=llvm", code=1)
        self.assertEqual(report["fixes"][0]["args"][:2], ["--from", "3"])
        self.stepwell("run", log, *report["fixes"][0]["args"])
        self.assert_refused(["run", log, "--from=4"], "0 to 3")
        self.assert_refused(["run", self.source, "--from=0"], "is for a dump")
        self.assert_refused(["run", log, "-o", log], "open model itself")

    def test_an_unknown_dialect_is_text(self) -> None:
        log = self.write("toy.log", TOY)
        steps = self.report("run", log)["steps"]
        self.assertEqual([(step["engine"], step["ops"]) for step in steps], [("", 5), ("", 4)])
        self.assertIn("    %0 = toy.fourfold %arg0", self.module_at(log, 1))
        self.assert_refused(["run", log, "--pipeline=cse"], "toy.func", "--mlir-print-op-generic")

    def test_two_files(self) -> None:
        after = self.write("after.mlir", opt(self.source, "cse")[0])
        self.assertEqual(self.steps(self.source, after)[1], ("after.mlir", "changed"))
        self.assertEqual(self.steps(after, after)[1][1], "unchanged")
        self.assert_refused(["run", after, self.folder], "saved_model.pb")

    def test_what_tensorflow_dumps(self) -> None:
        bridge, xla = self.folder / "bridge", self.folder / "xla"
        settings = {
            "TF_DUMP_GRAPH_PREFIX": str(bridge),
            "TF_CPP_VMODULE": "compile_mlir_util=5,bridge_logger=5",
            "XLA_FLAGS": f"--xla_dump_to={xla} --xla_dump_hlo_pass_re=.*",
        }
        expect(sys.executable, "-c", COMPILES_TWO_FUNCTIONS, env=os.environ | settings)
        self.assertIn(("xla-legalize-tf", "changed"), self.steps(bridge))

        self.assertEqual(len(self.report("inspect", xla)["dump"]["modules"]), 2)
        self.assert_refused(["run", xla, "--signature=module"], "several modules")
        steps = self.report("run", xla, "--signature=layer")["steps"]
        self.assertEqual({step["engine"] for step in steps}, {"xla"})
        names = [step["pass"] for step in steps]
        self.assertEqual((names[0], names[-1]), ("before optimizations", "after optimizations"))
        self.assertLess(names.index("layout-assignment"), names.index("fusion"))
        self.assertEqual(steps[names.index("fusion")]["status"], "changed")


if __name__ == "__main__":
    unittest.main()
