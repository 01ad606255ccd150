"""Compiles a model or MLIR text with `stepwell compile`, and runs the program."""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from commands import NO_FIXES, CommandTest, Ended, expect


def tensor(shape: Sequence[int], element: str = "f32") -> str:
    return f"tensor<{''.join(f'{size}x' for size in shape)}{element}>"


def constant(array: np.ndarray) -> str:
    """A dense attribute with the bytes of an array of float32."""
    return f'dense<"0x{array.tobytes().hex()}"> : {tensor(array.shape)}'


def function(arguments: dict[str, str], results: dict[str, str], body: str) -> str:
    """A main function. The arguments and results are types by name."""
    parameters = ", ".join(f"%{name}: {kind}" for name, kind in arguments.items())
    names, kinds = ", ".join(f"%{name}" for name in results), ", ".join(results.values())
    return f"func.func @main({parameters}) -> ({kinds}) {{\n{body}\nreturn {names} : {kinds}\n}}"


class ProgramTest(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.random = np.random.default_rng(7)
        self.program = self.folder / "out/model"

    def floats(self, *shape: int) -> np.ndarray:
        return self.random.standard_normal(shape).astype("f4")

    def compiling(self, model: Path | str, *options: object, code: int = 0) -> Ended:
        """`model` is a path or MLIR text."""
        path = self.write("source.mlir", model) if isinstance(model, str) else model
        words = ["compile", path, "-o", self.program.parent, NO_FIXES, *options]
        return self.stepwell(*words, code=code)

    def compile(self, model: Path | str, *options: object) -> Path:
        self.compiling(model, *options)
        return self.program

    def save(self, *arrays: Any) -> list[Path]:
        paths = [self.folder / f"in{index}.npy" for index in range(len(arrays))]
        for path, array in zip(paths, arrays, strict=True):
            np.save(path, array)
        return paths

    def execute(self, program: Path, *arrays: Any) -> list[np.ndarray]:
        results = Path(tempfile.mkdtemp(dir=self.folder))
        expect(program, *self.save(*arrays), "-o", results)
        return [np.load(results / f"{index}.npy") for index in range(len(os.listdir(results)))]

    def assert_outputs(self, outputs: Sequence, expected: Sequence, tolerance: float = 0) -> None:
        self.assertEqual(len(outputs), len(expected))
        for index, (got, want) in enumerate(zip(outputs, map(np.asarray, expected), strict=True)):
            note = f"output {index}"
            self.assertEqual((got.dtype, got.shape), (want.dtype, want.shape), note)
            if tolerance:
                np.testing.assert_allclose(got, want, tolerance, tolerance, err_msg=note)
            else:
                np.testing.assert_array_equal(got, want, err_msg=note)
