"""An exported program's command line, what it links to, and the other kinds of output."""

import os
import re
import shutil
import unittest

import numpy as np
from bundles import HOST
from commands import TOOLS, expect
from programs import ProgramTest, constant

WEIGHTS = np.arange(24, dtype="f4").reshape(2, 3, 4) + 0.625
MODEL = f"""
  !t = tensor<2x3x4xf32>
  func.func @main(%x: !t {{stepwell.name = "pixels"}},
                  %sum: !t {{stepwell.name = "sum", stepwell.initial = dense<2.0> : !t}}) -> !t {{
    %w = arith.constant {constant(WEIGHTS)}
    %0 = arith.mulf %x, %w : !t
    %1 = arith.addf %0, %sum : !t
    return %1 : !t
  }}"""


class CommandLine(ProgramTest):
    def test_state_is_optional_and_files_may_have_any_order_of_axes_and_bytes(self):
        program, x, state = self.compile(MODEL), self.floats(2, 3, 4), self.floats(2, 3, 4)
        self.assert_outputs(self.execute(program, x, state), [x * WEIGHTS + state])
        for variant in (x, np.asfortranarray(x), x.astype(">f4"), x.astype(">f4", order="F")):
            self.assert_outputs(self.execute(program, variant), [x * WEIGHTS + 2])

        nested = self.folder / "a" / "b"
        result = expect(program, *self.save(x), "-o", nested, "--threads", 2, "--bench", 3)
        self.assertRegex(result.stdout, r"median [\d.]+ ms.* 3 runs")
        self.assert_outputs([np.load(nested / "0.npy")], [x * WEIGHTS + 2])
        self.assertIn("pixels  float32 (2, 3, 4)", expect(program, "--help").stdout)

    def test_bad_input_names_its_cause_and_writes_nothing(self):
        program, x = self.compile(MODEL), self.floats(2, 3, 4)
        good, doubles, flat, records = self.save(x, x.astype("f8"), x.ravel(), np.zeros(2, "f4,i4"))
        cut, text, results = (self.folder / name for name in ("cut.npy", "text.npy", "results"))
        cut.write_bytes(good.read_bytes()[:-1])
        text.write_text("1 2 3")
        cases = [
            ([doubles], "holds float64, but input 'pixels' is float32"),
            ([flat], "shape (24,), but input 'pixels' was compiled for shape (2, 3, 4)"),
            ([records], "plain array"),
            ([cut], "truncated"),
            ([text], "not a .npy file"),
            ([self.folder / "absent.npy"], "No such file"),
            ([self.folder], "Is a directory"),
            ([], "no file is given for input 'pixels'"),
            ([good] * 3, "too many inputs"),
            ([good, "--fast"], "unknown option --fast"),
            ([good, "--threads", "0"], "--threads needs a whole number"),
            ([good, "--bench"], "--bench needs a value"),
            ([good, "-o", text], "is not a folder"),
        ]
        for words, message in cases:
            with self.subTest(message):
                result = expect(program, "-o", results, *words, code=2)
                self.assertIn(message, result.stderr)
                self.assertFalse(results.exists())


class Files(ProgramTest):
    def test_the_executable_stands_alone(self):
        program = self.compile(MODEL)
        self.assertEqual(os.listdir(program.parent), ["model"])
        dynamic = expect(TOOLS / "llvm-readelf", "--dynamic", program).stdout
        self.assertIn("libc.so.6", dynamic)
        self.assertLessEqual(set(re.findall(r"\[(.*)\]", dynamic)), {"libc.so.6", "libm.so.6"})
        x = self.floats(2, 3, 4)
        moved = shutil.move(program, self.folder / "elsewhere")
        self.assert_outputs(self.execute(moved, x), [x * WEIGHTS + 2])

    def test_c_can_call_the_llvm_ir_and_the_assembly_as_their_comments_say(self):
        x, state = self.floats(2, 3, 4), self.floats(2, 3, 4)
        for kind, suffix in (("llvm", ".ll"), ("asm", ".s")):
            code = self.compile(MODEL, "--emit", kind).with_suffix(suffix)
            blob = code.with_suffix(".weights.bin")
            self.assertIn(WEIGHTS.tobytes(), blob.read_bytes())
            offsets = dict(re.findall(r'put "(\w+)" at (\d+)', code.read_text()))
            caller = self.folder / "caller.c"
            caller.write_text(f"""
              #include <stdio.h>
              int model(char *, char *, char *);
              _Alignas(64) char weights[4096], io[4096], activations[4096];
              int main(void) {{
                float pixels[] = {{{", ".join(map(float.hex, x.ravel().tolist()))}}};
                float sum[] = {{{", ".join(map(float.hex, state.ravel().tolist()))}}};
                fread(weights, 1, sizeof weights, fopen("{blob}", "rb"));
                __builtin_memcpy(io + {offsets["pixels"]}, pixels, sizeof pixels);
                __builtin_memcpy(io + {offsets["sum"]}, sum, sizeof sum);
                int status = model(weights, io, activations);
                for (int i = 0; i < 24; ++i)
                  printf("%a ", ((float *)(io + {offsets["output0"]}))[i]);
                return status;
              }}""")
            program = self.folder / "caller"
            expect(HOST, "-fuse-ld=lld", caller, code, "-o", program)
            ran = expect(program)
            got = np.array(list(map(float.fromhex, ran.stdout.split())), "f4")
            self.assert_outputs([got], [(x * WEIGHTS + state).ravel()])

    def test_the_llvm_dialect_alone_makes_a_program_only_of_scalars(self):
        text = (
            "llvm.func @twice(%x: i32) -> i32 { %0 = llvm.add %x, %x : i32 llvm.return %0 : i32 }"
        )
        self.assertIn("@twice", self.compile(text, "--emit", "llvm").with_suffix(".ll").read_text())
        self.assertIn("int32", expect(self.compile(text), "--help").stdout)
        result = self.compiling("llvm.func @main(%x: !llvm.ptr) { llvm.return }", code=1)
        self.assertIn("has its shape", result.stdout + result.stderr)

    def test_a_call_of_an_unknown_function_is_named(self):
        text = """
          func.func private @frobnicate(f32) -> f32
          func.func @main(%x: f32) -> f32 {
            %0 = call @frobnicate(%x) : (f32) -> f32
            return %0 : f32
          }"""
        result = self.compiling(text, code=1)
        self.assertIn("undefined symbol: frobnicate", result.stdout + result.stderr)
        self.assertFalse(self.program.exists())


if __name__ == "__main__":
    unittest.main()
