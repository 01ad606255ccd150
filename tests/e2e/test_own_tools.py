"""Steps in the user's own opt program: the real mlir-opt, and the tests' abacus-opt."""

import os
import re
import shutil
import subprocess
import time
import unittest
from unittest import mock

from commands import BUILD, NO_FIXES, STEPWELL, TOOLS, CommandTest, call, expect

ABACUS = BUILD / "tests/abacus-opt"
MLIR_OPT = TOOLS / "mlir-opt"
OWN = ("--tool", ABACUS)

WHOLE = """
func.func @main(%a: i32) -> i32 {
  %b = abacus.twice %a : i32 loc("first")
  %c = abacus.twice %b : i32 loc("second")
  return %c : i32
}
"""
MIXED = """
func.func @main(%a: i32, %x: f32) -> (i32, f32) {
  %b = abacus.twice %a : i32
  %c = abacus.twice %b : i32
  %y = abacus.twice %x : f32 loc("floating")
  %d = abacus.twice %c : i32
  return %d, %y : i32, f32
}
"""
LOOPS = f"""
func.func @main(%m: memref<64x64xf32>, %x: f32) -> (tensor<20xi32>, tensor<2xi32>) {{
  affine.for %i = 0 to 64 {{
    affine.for %j = 0 to 64 {{
      affine.store %x, %m[%i, %j] : memref<64x64xf32>
    }}
  }}
  %w = arith.constant dense<{list(range(20))}> : tensor<20xi32>
  %s = arith.addi %w, %w : tensor<20xi32>
  %r = arith.constant dense_resource<blob> : tensor<2xi32>
  return %s, %r : tensor<20xi32>, tensor<2xi32>
}}
{{-# dialect_resources: {{ builtin: {{ blob: "0x040000000100000002000000" }} }} #-}}
"""


def steps(report: dict) -> list[tuple[str, str, str]]:
    return [(step["pass"], step["engine"], step["status"]) for step in report["steps"]]


class OwnTools(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.enterContext(mock.patch.dict(os.environ, XDG_CONFIG_HOME=str(self.folder)))
        self.whole, self.mixed = self.write("whole.mlir", WHOLE), self.write("mixed.mlir", MIXED)

    def test_catalogue(self) -> None:
        passes = {p["name"]: p for p in self.report("passes", *OWN)["passes"]}
        self.assertEqual(passes["abacus-to-arith"]["engines"], ["abacus-opt"])
        [option] = passes["abacus-to-arith"]["options"]
        self.assertEqual(option["choices"], ["error", "crash", "hang"])
        self.assertTrue(passes["abacus-pipeline"]["pipeline"])
        self.assertEqual(passes["cse"]["engines"], ["tensorflow", "upstream"])
        self.assertEqual(passes["cse@abacus-opt"]["engines"], ["abacus-opt"])

    def test_help_of_mlir_opt_gives_what_its_registry_holds(self) -> None:
        passes = {p["name"]: p for p in self.report("passes", "--tool", MLIR_OPT)["passes"]}
        ours = [p for p in passes.values() if p["engines"] == ["upstream"] and not p.get("own")]
        self.assertGreater(len(ours), 10)
        for own in ours:
            theirs = passes[own["name"] + "@mlir-opt"]
            options = [{o["name"] for o in p.get("options", [])} for p in (own, theirs)]
            self.assertEqual(*options, own["name"])

    def test_forced_passes_give_what_mlir_opt_gives(self) -> None:
        model, out = self.write("loops.mlir", LOOPS), self.folder / "out.mlir"
        flags = ["--affine-loop-tile=tile-size=8", "--canonicalize", "--symbol-dce"]
        command = " ".join(["mlir-opt", *flags])
        report = self.report("run", model, "--tool", MLIR_OPT, "--pipeline", command, "-o", out)
        self.assertEqual(
            steps(report)[2:],
            [
                ("affine-loop-tile@mlir-opt", "mlir-opt", "changed"),
                ("canonicalize@mlir-opt", "mlir-opt", "changed"),
                ("symbol-dce@mlir-opt", "mlir-opt", "unchanged"),
            ],
        )
        # MLIR numbers the name of a resource that it has read twice.
        written = re.sub(r"blob_\d+", "blob", out.read_text())
        self.assertEqual(written, call(MLIR_OPT, model, *flags).stdout)

    def test_flags_of_two_dialects_stay_apart(self) -> None:
        body = "%b = math.exp %a : f32\n%c = arith.addf %b, %b : f32\nreturn %c : f32"
        model = self.write("exp.mlir", f"func.func @f(%a: f32) -> f32 {{\n{body}\n}}")
        out, flags = self.folder / "out.mlir", ["--convert-math-to-llvm", "--convert-to-llvm"]
        command = " ".join(["mlir-opt", *flags])
        self.stepwell("run", model, "--tool", MLIR_OPT, "--pipeline", command, "-o", out)
        self.assertEqual(out.read_text(), call(MLIR_OPT, model, *flags).stdout)

    def test_custom_syntax_opens_and_passes_find_their_engine(self) -> None:
        report = self.report("run", self.whole, *OWN, "--pipeline", "cse,abacus-pipeline,sccp")
        self.assertEqual(
            [(name, engine) for name, engine, _ in steps(report)],
            [
                ("import", "abacus-opt"),
                ("cse", "abacus-opt"),
                ("abacus-to-arith", "abacus-opt"),
                ("cse@abacus-opt", "abacus-opt"),
                ("handoff", "upstream"),
                ("sccp", "upstream"),
            ],
        )

    def test_an_output_is_chosen_in_custom_syntax(self) -> None:
        words = ["run", self.whole, *OWN, "--output", "first", "--pipeline", "abacus-to-arith,cse"]
        self.assertEqual(self.stepwell(*words, "-o", "-").stdout.count("arith.addi"), 1)

    def test_blockers_have_their_origins_and_a_fix_in_the_tool(self) -> None:
        words = ["run", self.whole, *OWN, "--pipeline", "cse", "--target", "linalg"]
        report = self.report(*words, code=1)
        [blocker] = report["blockers"]
        self.assertEqual((blocker["op"], blocker["origins"]), ("abacus.twice", ["first", "second"]))
        self.assertIn("abacus-to-arith", " ".join(report["fixes"][0]["args"]))
        self.stepwell("run", self.whole, *report["fixes"][0]["args"])

    def test_branches_off_the_tools_own_dump(self) -> None:
        flags = ["--cse", "--mlir-print-ir-after-all", "--mlir-disable-threading"]
        log = self.write("passes.log", call(ABACUS, self.whole, *flags).stderr)
        report = self.report("run", log, *OWN, "--pipeline", "abacus-to-arith")
        self.assertEqual(steps(report)[-1], ("abacus-to-arith", "abacus-opt", "changed"))

    def test_diagnostic_points_at_its_op(self) -> None:
        words = ["run", self.mixed, *OWN, "--pipeline", "abacus-to-arith", NO_FIXES]
        last = self.report(*words, code=1)["steps"][-1]
        self.assertEqual(last["status"], "failed")
        self.assertEqual(last["messages"], ["floating: an abacus counts only whole numbers"])

    def test_crash_is_reduced_to_a_script_that_calls_the_tool(self) -> None:
        words = [self.mixed, *OWN, "--pipeline", "cse,abacus-to-arith{on-float=crash}"]
        last = self.report("run", *words, NO_FIXES, code=1)["steps"][-1]
        self.assertEqual(last["status"], "crashed")
        self.assertIn("beads came off", last["messages"][0])
        script = self.folder / "crash.sh"
        self.stepwell("reproduce", *words, "--reduce", "-o", script)
        reduced = (self.folder / "crash.input.mlir").read_text()
        self.assertEqual(re.findall(r"abacus\.twice \S+ : (\w+)", reduced), ["f32"])
        self.assertIn("beads came off", call(script).stderr)

    def test_script_crosses_between_programs(self) -> None:
        script = self.folder / "all.sh"
        self.stepwell(
            "reproduce", self.whole, *OWN, "--pipeline", "abacus-to-arith,sccp", "-o", script
        )
        result = call(script, env={**os.environ, "MLIR_OPT": str(MLIR_OPT)})
        self.assertEqual(result.stdout.count("= arith.addi"), 2, result.stderr)

    def test_a_file_never_starts_a_tool(self) -> None:
        model = self.write("loops.mlir", LOOPS)
        tool = self.script("my-opt", f'touch "$0.ran"; exec {MLIR_OPT} "$@"')
        case, preset = self.folder / "case.mlir", self.folder / "case.txtpb"
        for out in (case, preset):
            self.stepwell("reproduce", model, "--tool", tool, "--pipeline", "cse@my-opt", "-o", out)
        self.assertEqual(steps(self.report("run", case, "--tool", tool))[-1][1], "my-opt")
        expect(MLIR_OPT, case, "--run-reproducer")
        (self.folder / "my-opt.ran").unlink()
        with mock.patch.dict(os.environ, PATH=f"{self.folder}:{os.environ['PATH']}"):
            self.assert_refused(["run", case], "my-opt", "not registered", "--tool")
            self.assert_refused(["run", model, "--preset", preset], "my-opt", "not registered")
        self.assertFalse((self.folder / "my-opt.ran").exists())
        self.assert_refused(["run", self.whole], "abacus", "--tool")

    def test_settings_are_honoured_and_a_lost_tool_only_warns(self) -> None:
        (self.folder / "stepwell").mkdir()
        self.write("stepwell/stepwell.conf", f"[tools]\nmine={ABACUS}\nlost={self.folder}/gone\n")
        result = self.stepwell("run", self.whole, "--pipeline", "abacus-to-arith@mine")
        self.assertIn("The tool lost cannot be used", result.stderr)

    def test_bad_tools_and_input_are_refused(self) -> None:
        self.assert_refused(["passes", "--tool", self.folder / "gone"], "gone", "No such file")
        self.assert_refused(["passes", "--tool", shutil.which("true")], "lists no passes")
        self.assert_refused(["passes", *OWN, "--tool", f"abacus-opt={MLIR_OPT}"], "Two tools")
        words = ["run", self.whole, *OWN, "--pipeline", "abacus-to-arith{on-float=x}"]
        self.assert_refused(words, "one of error, crash, hang")
        faulty = self.write("faulty.mlir", WHOLE.replace("%b : i32", "%z : i32"))
        self.assert_refused(["run", faulty, *OWN], "faulty.mlir:4", "undeclared")

    def test_a_hanging_tool_ends_with_stepwell(self) -> None:
        noted = self.folder / "pid"
        tool = self.script(
            "slow-opt",
            f'case "$*" in *generic*hang*|*hang*generic*) {ABACUS} "$@" <&3 & echo $! > {noted}\n'
            f'wait;; *) exec {ABACUS} "$@";; esac 3<&0',
        )
        words = ["run", self.mixed, "--tool", tool, "--pipeline", "abacus-to-arith{on-float=hang}"]
        with subprocess.Popen([STEPWELL, *words], stdout=subprocess.DEVNULL) as process:
            while process.poll() is None and not (noted.exists() and noted.read_text()):
                time.sleep(0.05)
            process.kill()
        self.assert_all_end(noted.read_text().strip())


if __name__ == "__main__":
    unittest.main()
