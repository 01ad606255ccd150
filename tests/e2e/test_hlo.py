"""XLA's HLO: reading it in every form, compiling it, XLA's passes, and the metadata audit."""

import os
import re
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
from commands import NO_FIXES, SAMPLES, expect
from programs import ProgramTest

# TensorFlow reads XLA_FLAGS once, so it runs in a process of its own.
MAKE_DUMP = """
import sys
import numpy as np
import tensorflow as tf

weights = np.random.default_rng(1).standard_normal((128, 40)).astype("f4") / 8

@tf.function(jit_compile=True)
def model(x, kernel):
    y = tf.reshape(tf.nn.relu(tf.nn.conv2d(x, kernel, 1, "SAME")), [4, -1])
    z = tf.nn.softmax(tf.matmul(y, weights) / 3.0)
    return tf.reduce_sum(z * z, axis=1), tf.transpose(z), x, tf.cumsum(z, axis=1)

random = np.random.default_rng(2)
inputs = [random.standard_normal(shape).astype("f4") for shape in [(4, 8, 8, 2), (3, 3, 2, 2)]]
np.savez(sys.argv[1] + "/arrays.npz", *inputs, *model(*inputs))
"""

DOT = """HloModule dot

ENTRY main {
  a = f32[2,3]{1,0} parameter(0)
  b = f32[3,4]{1,0} constant(VALUES)
  ROOT c = f32[2,4]{1,0} dot(a, b), lhs_contracting_dims={1}, rhs_contracting_dims={0}
}
"""

FROM_2018 = """HloModule old:

ENTRY %main (x: f32[2]) -> pred[2] {
  %x = f32[2]{0} parameter(0)
  %limit = f32[2]{0} constant(f32[2] {1, 5})
  ROOT %above = pred[2]{0} greater-than(f32[2]{0} %x, f32[2]{0} %limit)
}
"""

FROM_2025 = """HloModule jit_f

FileNames
1 "/home/model.py"

FunctionNames
1 "f"

FileLocations
1 {file_name_id=1 function_name_id=1 line=17 end_line=17 column=4 end_column=9}

StackFrames
1 {file_location_id=1 parent_frame_id=1}

ENTRY %main (x: f32[2]) -> f32[2] {
  %x = f32[2]{0} parameter(0)
  %a = f32[2]{0} negate(%x), metadata={op_name="jit(f)/neg" stack_frame_id=1}
  ROOT %b = f32[2]{0} abs(%a), metadata={op_name="a}b" source_end_line=3 source_column=2}
}
"""


def instructions(path):
    """Each instruction's line by its name, read without Stepwell."""
    return dict(re.findall(r"^ +(?:ROOT )?%?([\w.-]+) = (.*)$", path.read_text(), re.MULTILINE))


class RealDumpTest(ProgramTest):
    @classmethod
    def setUpClass(cls):
        cls.made = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.dump = cls.made / "dump"
        flags = f"--xla_dump_to={cls.dump} --xla_dump_hlo_pass_re=.*"
        flags += " --xla_dump_hlo_as_text --xla_dump_hlo_as_proto"
        expect(sys.executable, "-c", MAKE_DUMP, cls.made, env=os.environ | {"XLA_FLAGS": flags})

    def file(self, pattern):
        return min(self.dump.glob(pattern))

    def gaps(self, *words):
        gaps = self.report("inspect", *words)["metadata"]["gaps"]
        return {gap["name"]: gap for gap in gaps if gap["field"] == "op_type"}

    def test_a_known_case_of_each_verdict(self):
        first = instructions(self.file("*before_optimizations.txt"))
        last = instructions(self.file("*after_optimizations.txt"))
        gaps = self.gaps(self.dump)
        apart = re.compile(r" (parameter|tuple|get-tuple-element)\(")
        bare = {name for name, line in last.items() if "op_type=" not in line}
        self.assertEqual(set(gaps), {name for name in bare if not apart.search(last[name])})

        # The bridge builds the body of a sum without metadata.
        born_bare = [name for name in gaps if name in first and "op_type=" not in first[name]]
        self.assertTrue(born_bare)
        self.assertEqual({gaps[name]["verdict"] for name in born_bare}, {"never_had"})

        # An input that is also an output needs a copy, which stands for no op of the model.
        (copy,) = [name for name in gaps if re.match(r"f32\[4,8,8,2\]\S* copy\(", last[name])]
        self.assertEqual(gaps[copy]["verdict"], "created")
        self.assertIn("cop", gaps[copy]["pass"])

        # The running sum had an op_type, and the pass that splits it up gives its parts none.
        self.assertTrue(
            any("reduce-window(" in v and 'op_type="Cumsum"' in v for v in first.values())
        )
        after = instructions(self.file("*.after_reduce-window-rewriter.*.txt"))
        self.assertFalse(
            any('op_type="Cumsum"' in v for v in after.values() if "reduce-window(" in v)
        )
        lost = {gap["pass"] for gap in gaps.values() if gap["verdict"] == "lost"}
        self.assertIn("reduce-window-rewriter", lost)

    def test_optimized_hlo_alone_blames_nobody(self):
        gaps = self.gaps(self.file("*after_optimizations.txt"))
        self.assertEqual({gap["verdict"] for gap in gaps.values()}, {"unknown"})

    def test_xla_gives_the_module_that_it_gave_tensorflow(self):
        out = self.folder / "optimized.hlo"
        source = self.file("*before_optimizations.hlo.pb")
        steps = self.report("run", source, "--preset", "xla-cpu", "-o", out)["steps"]
        changed = {step["pass"] for step in steps if step["status"] == "changed"}
        self.assertLessEqual({"xla.algsimp", "xla.fusion"}, changed)

        def opcodes(path):
            lines = instructions(path).values()
            return sorted(re.search(r" ([\w-]+)\(", line)[1] for line in lines)

        self.assertEqual(opcodes(out), opcodes(self.file("*after_optimizations.txt")))

    def test_a_proto_compiles_and_text_without_its_constants_does_not(self):
        arrays = list(np.load(self.made / "arrays.npz").values())
        program = self.compile(self.file("*before_optimizations.hlo.pb"))
        self.assert_outputs(self.execute(program, *arrays[:2]), arrays[2:], 1e-5)
        text = self.file("*before_optimizations.txt")
        self.assert_refused(["compile", text, "-o", self.folder / "no"], "constant", "--xla_dump")

    def test_cost_is_the_same_before_and_after(self):
        for stage in "before", "after":
            cost = self.report("inspect", self.file(f"*{stage}_optimizations.txt"))["cost"]
            self.assertEqual(cost["macs"]["value"], 4 * 8 * 8 * 2 * 18 + 4 * 128 * 40)


class TextTest(ProgramTest):
    def test_syntax_of_2018_compiles(self):
        x = np.array([2, 3], "f4")
        self.assert_outputs(self.execute(self.compile(FROM_2018), x), [x > [1, 5]])

    def test_stack_frames_of_2025_give_source_lines(self):
        (step,) = self.report("inspect", self.write("new.hlo", FROM_2025))["metadata"]["steps"]
        self.assertEqual((step["ops"], step["with_op_name"], step["with_source_line"]), (2, 2, 1))

    def test_loose_instructions_open(self):
        text = (
            "%r = f32[4]{0} reduce(f32[4,2]{1,0} %x, f32[] %zero), dimensions={1}, to_apply=%sum\n"
        )
        source = self.write("pasted.txt", text + "%n = f32[4]{0} negate(f32[4]{0} %r)\n")
        report = self.report("inspect", source)
        self.assertEqual(
            [port["name"] for port in report["signatures"][0]["inputs"]], ["x", "zero"]
        )
        self.assertIn("sum", report["warnings"][0])
        self.assert_refused(["compile", source, "-o", self.folder / "out"], "sum", "whole module")

    def test_a_fault_names_its_line(self):
        source = self.write(
            "bad.hlo", DOT.replace("VALUES", "{...}").replace("dot(a, b)", "dot(a, z)")
        )
        self.assert_refused(["inspect", source], "bad.hlo:6:", "z")

    def test_elided_constants_stay_elided_when_lowered(self):
        source = self.write("dot.hlo", DOT.replace("VALUES", "{...}"))
        self.stepwell("run", source, "--preset", "to-linalg", "-o", self.folder / "out.mlir")
        self.assertIn("__elided__", (self.folder / "out.mlir").read_text())

    def test_xla_runs_on_a_tensorflow_model(self):
        steps = self.report("run", SAMPLES / "dense", "--preset", "xla-cpu")["steps"]
        self.assertEqual([step["engine"] for step in steps if step["pass"] == "handoff"], ["xla"])
        self.assertIn("xla.layout-assignment", [step["pass"] for step in steps])

    def test_xla_keeps_its_own_order(self):
        source = self.write("dot.hlo", DOT.replace("VALUES", "{...}"))
        report = self.report("run", source, "--pipeline", "xla.fusion", NO_FIXES, code=1)
        self.assertIn("own order", report["steps"][-1]["messages"][0])

    def test_locations_of_mlir_steps_are_audited(self):
        source = self.write(
            "f.mlir",
            """func.func @main(%a: f32) -> f32 {
              %0 = arith.negf %a : f32 loc("first")
              %1 = math.exp %0 : f32 loc(unknown)
              return %1 : f32
            }""",
        )
        audit = self.report("inspect", source, "--pipeline", "convert-math-to-llvm")["metadata"]
        verdicts = [(g["op"], g["verdict"]) for g in audit["gaps"] if g["field"] == "op_name"]
        self.assertEqual(verdicts, [("llvm.intr.exp", "never_had")])


class Reproducers(ProgramTest):
    def setUp(self):
        super().setUp()
        self.model = self.write("dot.hlo", DOT.replace("constant(VALUES)", "parameter(1)"))

    def passes(self, *words):
        steps = self.report("run", *words)["steps"]
        return [step["pipeline"] for step in steps if step["pipeline"]]

    def test_one_of_mlir_passes_runs_them_again(self):
        case = self.folder / "case.mlir"
        self.stepwell("reproduce", self.model, "--preset=to-linalg", "-o", case)
        self.assertEqual(self.passes(case), self.passes(self.model, "--preset=to-linalg"))

    def test_xlas_passes_go_in_a_preset_file_and_in_no_mlir_file(self):
        words = "reproduce", self.model, "--preset=xla-cpu", "-o"
        self.assert_refused([*words, self.folder / "case.mlir"], "XLA's passes", "preset file")
        preset = self.folder / "preset.txtpb"
        self.stepwell(*words, preset)
        self.assertEqual(
            self.passes(self.model, "--preset", preset), self.passes(self.model, "--preset=xla-cpu")
        )


if __name__ == "__main__":
    unittest.main()
