"""No file that is written from a module with elided constants passes for a whole one."""

import unittest

import numpy as np
from programs import ProgramTest, function

SLICED = """HloModule m
ENTRY e {
  x = f32[2] parameter(0)
  w = f32[SIZE] constant({...})
  s = f32[2] slice(w), slice={[0:2]}
  ROOT y = f32[2] multiply(x, s)
}"""
# Passes take the two for one, and fold the difference to zero.
CANCELLING = function(
    {"x": "tensor<4xi32>"},
    {"y": "tensor<4xi32>"},
    """%a = arith.constant dense_resource<__elided__> : tensor<4xi32>
       %b = arith.constant dense_resource<__elided__> : tensor<4xi32>
       %d = arith.subi %a, %b : tensor<4xi32>
       %y = arith.addi %x, %d : tensor<4xi32>""",
)


class Elided(ProgramTest):
    def assert_no_program(self, model):
        self.assertRegex(self.compiling(model, code=2).stderr, "lacks the values|elided constants")

    def rewritten(self, model, name, *options):
        self.stepwell("run", model, *options, "-o", self.folder / name)
        return self.folder / name

    def test_hlo_by_every_route(self):
        for size in ("2", "32"):
            model = self.write("sliced.hlo", SLICED.replace("SIZE", size))
            for name, option in [
                ("same.hlo", "--pipeline="),
                ("xla.hlo", "--preset=xla-cpu"),
                ("stable.mlir", "--preset=to-stablehlo"),
                ("stable.mlirbc", "--preset=to-stablehlo"),
                ("linalg.mlirbc", "--preset=to-linalg"),
            ]:
                with self.subTest(size=size, name=name):
                    self.assert_no_program(self.rewritten(model, name, option))
        back = self.rewritten(self.folder / "stable.mlir", "back.hlo", "--preset=xla-cpu")
        self.assertIn("constant({...})", back.read_text())

    def test_hlo_in_any_layout(self):
        text = SLICED.replace("SIZE", "32")
        for spelled in (text.replace("\n", " "), text.replace("({...})", " (\n{ ... }\n)")):
            self.assert_no_program(self.write("spelled.hlo", spelled))

    def test_whole_constants_beside_them_are_written_whole(self):
        numbers = ", ".join(map(str, range(100, 120)))
        text = SLICED.replace("SIZE", "32").replace(
            "  s =", f"  v = s32[20] constant({{{numbers}}})\n  s ="
        )
        written = self.rewritten(self.write("two.hlo", text), "same.hlo", "--pipeline=")
        self.assertIn(numbers, written.read_text())

    def test_dots_in_a_comment_elide_nothing(self):
        text = SLICED.replace("SIZE", "2").replace("{...})", "{3, 4}) // and so on...")
        x = np.ones(2, "f4")
        self.assert_outputs(
            self.execute(self.compile(self.write("m.hlo", text)), x), [np.array([3, 4], "f4")]
        )

    def test_constants_that_a_pass_folds_away_leave_a_mark(self):
        model = self.write("cancelling.mlir", CANCELLING)
        for name, *options in [
            ("folded.mlir", "--pipeline=cse,canonicalize"),
            ("folded.mlirbc", "--pipeline=cse,canonicalize"),
            ("llvm.mlir", "--preset=to-llvm"),
        ]:
            with self.subTest(name):
                self.assert_no_program(self.rewritten(model, name, *options))

    def test_no_tflite_file_is_made_of_them(self):
        ints = "tensor<4xi32>"
        body = f"""%w = "tf.Const"() {{value = dense_resource<__elided__> : {ints}}} : () -> {ints}
                   %y = "tf.AddV2"(%x, %w) : ({ints}, {ints}) -> {ints}"""
        model = self.write("tf.mlir", function({"x": ints}, {"y": ints}, body))
        self.assert_refused(["run", model, "-o", self.folder / "m.tflite"], "lacks the values")


if __name__ == "__main__":
    unittest.main()
