"""A full disk or a kill during a write leaves the old files whole."""

import resource
import signal
import unittest

import numpy as np
from commands import STEPWELL, CommandTest, call
from programs import constant, function, tensor


class InterruptedWriteTest(CommandTest):
    """A cap on the size of files acts as a full disk if SIGXFSZ is ignored, and else kills."""

    def check(self, command: str, name: str, *options: str) -> None:
        weights = np.arange(20_000, dtype="f4")
        kind = tensor(weights.shape)
        body = f"%w = arith.constant {constant(weights)}\n%y = arith.addf %x, %w : {kind}"
        text = function({"x": kind}, {"y": kind}, body)
        out = self.folder / "out"
        out.mkdir()
        words = [command, self.write("a.mlir", text), "-o", out / name, *options]
        self.stepwell(*words)
        files = list(out.iterdir())
        room = max(file.stat().st_size for file in files) - 1
        for file in files:
            file.write_text("old")
        for action in (signal.SIG_IGN, signal.SIG_DFL):

            def cap(action: signal.Handlers = action) -> None:
                signal.signal(signal.SIGXFSZ, action)
                resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
                resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

            result = call(STEPWELL, *words, timeout=120, preexec_fn=cap)
            self.assertNotEqual(result.returncode, 0)
            self.assertEqual({file.read_bytes() for file in files}, {b"old"})
            if action == signal.SIG_IGN:
                self.assertIn("File too large", result.stderr)
                self.assertCountEqual(out.iterdir(), files)

    def test_module(self) -> None:
        self.check("run", "m.mlir", "--pipeline=cse")

    def test_bytecode(self) -> None:
        self.check("run", "m.mlirbc", "--pipeline=cse")

    def test_program(self) -> None:
        self.check("compile", "")

    def test_bundle(self) -> None:
        self.check("compile", "", "--emit=bundle")

    def test_reproducer(self) -> None:
        self.check("reproduce", "r.mlir", "--pipeline=cse", "--format=mlir")

    def test_lit_test(self) -> None:
        self.check("reproduce", "t.mlir", "--pipeline=cse", "--format=test")

    def test_preset(self) -> None:
        self.check("reproduce", "p.txtpb", "--pipeline=cse", "--format=preset")


if __name__ == "__main__":
    unittest.main()
