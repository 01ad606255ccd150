"""Builds C and C++ programs against a bundle, as a Glow project does."""

import shutil
from pathlib import Path

import numpy as np
from commands import TOOLS, expect
from programs import ProgramTest, constant

HOST = TOOLS / "x86_64-conda-linux-gnu-clang"
STRICT = ["-Wall", "-Wextra", "-Werror", "-pedantic"]
LANGUAGES = {"c": ["-std=c99"], "cpp": ["-std=c++11"]}

WEIGHTS = np.random.default_rng(3).standard_normal((8, 5)).astype("f4")
DENSE = f"""
  func.func @main(%x: tensor<3x8xf32> {{stepwell.name = "gpu_0/data"}})
      -> (tensor<3x5xf32> {{stepwell.name = "Prob"}}, tensor<3x8xf32> {{stepwell.name = "1st"}}) {{
    %w = arith.constant {constant(WEIGHTS)}
    %zero = arith.constant dense<0.0> : tensor<3x5xf32>
    %0 = linalg.matmul ins(%x, %w : tensor<3x8xf32>, tensor<8x5xf32>)
         outs(%zero : tensor<3x5xf32>) -> tensor<3x5xf32> loc("dense/MatMul")
    %1 = math.tanh %0 : tensor<3x5xf32>
    return %1, %x : tensor<3x5xf32>, tensor<3x8xf32>
  }}"""


def dense(x: np.ndarray) -> np.ndarray:
    """Both outputs of DENSE, end to end."""
    return np.concatenate([np.tanh(x @ WEIGHTS).ravel(), x.ravel()])


def undefined_symbols(code: Path) -> set[str]:
    return set(expect(TOOLS / "llvm-nm", "--undefined-only", "-j", code).stdout.split())


class BundleTest(ProgramTest):
    def bundle(self, text: str, *options: str) -> Path:
        shutil.rmtree(self.folder / "out", ignore_errors=True)
        return self.compile(text, "--emit", "bundle", "--name", "net", *options).parent

    def build(self, source: str, *words: str | Path, language: str = "c", cross: str = "") -> Path:
        path, program = self.write(f"caller.{language}", source), self.folder / "caller"
        host = [f"{HOST}++" if language == "cpp" else HOST, "-fuse-ld=lld"]
        flags = [*STRICT, *LANGUAGES[language], "-I", self.folder / "out"]
        expect(*([cross] if cross else host), *flags, path, *words, "-lm", "-o", program)
        return program

    def answer(self, command: list[str | Path], x: np.ndarray) -> np.ndarray:
        """The program reads raw floats from the file `x`, and prints floats."""
        self.write("x", x.tobytes())
        ran = expect(*command, cwd=self.folder, timeout=60)
        return np.array([float.fromhex(word) for word in ran.stdout.split()], "f4")
