"""Runs the commands that the README and the manual show, and checks the generated lists."""

import os
import re
import shutil
import sys
import unittest
from pathlib import Path

from commands import SAMPLES, STEPWELL, TOOLS, CommandTest, call

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
SUBCOMMAND = re.compile(r"stepwell (inspect|run|compile|reproduce|validate|passes) ")
STUCK = "--tf-executor-island-coarsening --canonicalize --xla-legalize-tf"
# What the pages call the reader's own files, and the samples that stand in for them.
STAND_INS = {
    "MODEL": "dense",
    "SAVED_MODEL": "dense",
    "counter": "counter.pbtxt",
    "lenet": "digits",
    "model.onnx": "attention.onnx",
    "model.tflite": "hybrid.tflite",
    "model.mlir": "matmul.mlir",
    "before.mlir": "matmul.mlir",
    "after.mlir": "matmul.mlir",
}
HLO = "HloModule m\nENTRY e {\n x = f32[2] parameter(0)\n ROOT y = f32[2] negate(x)\n}\n"
OPEN_SHAPE = """func.func @main(%x: tensor<?x128xf32>) -> tensor<?x128xf32> {
  %y = stablehlo.negate %x : tensor<?x128xf32>
  return %y : tensor<?x128xf32>
}"""
# A synopsis, or a command on the reader's own program or arrays. Other tests have those.
NOT_RUN = re.compile(r"\[[A-Z-]|--tool|--data|\.hlo\.pb")


def commands_of(page):
    lines = re.findall(r"^    ((?:stepwell|out/model --help).*)$", page.read_text(), re.MULTILINE)
    return [line for line in lines if not NOT_RUN.search(line)]


class DocsTest(CommandTest):
    def lay_out_files(self):
        for name, sample in STAND_INS.items():
            copy = shutil.copytree if (SAMPLES / sample).is_dir() else shutil.copy
            copy(SAMPLES / sample, self.folder / name)
        (self.folder / "xla_dump").mkdir()
        for name in ["module.hlo", "module.before_optimizations.txt"] + [
            f"xla_dump/module_0000.m.{stage}_optimizations.txt" for stage in ("before", "cpu_after")
        ]:
            self.write(name, HLO)
        self.write("f.mlir", OPEN_SHAPE)
        passes = ["--cse", "--canonicalize"] * 5
        log = call(
            TOOLS / "mlir-opt", SAMPLES / "matmul.mlir", *passes, "--mlir-print-ir-after-all"
        )
        self.write("passes.log", log.stderr)

    def test_commands(self):
        self.lay_out_files()
        environment = os.environ | {
            "PATH": f"{STEPWELL.parent}:{os.environ['PATH']}",
            "SAMPLES": str(SAMPLES),
        }
        environment |= {"XDG_CONFIG_HOME": str(self.folder), "QT_QPA_PLATFORM": "offscreen"}
        commands = [(page, line) for page in PAGES for line in commands_of(page)]
        self.assertGreater(len(commands), 40)
        for page, line in commands:
            command = line.partition(" #")[0].replace('"..."', f'"{STUCK}"')
            if (
                command.startswith("stepwell")
                and not SUBCOMMAND.match(command)
                and "-model=" not in command
            ):
                command += " --screenshot window.png"
            result = call("bash", "-c", command, cwd=self.folder, env=environment, timeout=300)
            # The reference pages also show how to get a report of what is wrong.
            exact = page.name in ("tutorial.md", "bridge.md")
            codes = {int("# exit 1" in line)} if exact else {0, 1}
            with self.subTest(page=page.name, command=line):
                self.assertIn(result.returncode, codes, result.stdout + result.stderr)

    def test_links_lead_somewhere(self):
        for page in PAGES:
            for target in re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", page.read_text()):
                self.assertTrue((page.parent / target).exists(), f"{page.name} links to {target}")
        for page in PAGES[1:]:
            self.assertIn(f"docs/{page.name}", PAGES[0].read_text())

    def test_the_operator_lists_are_current(self):
        sys.path.append(str(ROOT / "scripts"))
        import op_coverage

        current = op_coverage.current_page(STEPWELL.parent.parent)
        self.assertEqual(op_coverage.PAGE.read_text(), current, "run scripts/op_coverage.py")


if __name__ == "__main__":
    unittest.main()
