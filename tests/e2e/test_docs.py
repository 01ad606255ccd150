"""Runs the commands that the README and the manual show, and checks their links and names."""

import os
import re
import shutil
import sys
import unittest
from pathlib import Path

import numpy as np
from commands import BUILD, ROOT, SAMPLES, STEPWELL, TOOLS, CommandTest, expect

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# A synopsis, with [OPTIONAL] parts, is no command.
COMMAND = re.compile(r"^    (?:\$ )?((?:stepwell|\w+/model) (?!.*\[[A-Z-]).*)$", re.MULTILINE)
WINDOW = re.compile(r"stepwell (?!(inspect|run|compile|reproduce|validate|passes) )")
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
}
# The same for the reader's own flags and programs.
WORDS = {
    '"..."': '"--tf-executor-island-coarsening --canonicalize --xla-legalize-tf"',
    "build/bin/toy-opt": str(BUILD / "tests/abacus-opt"),
    "toy-to-affine": "abacus-to-arith",
    "passes toy": "passes abacus",
    "/opt/llvm-19/bin": str(TOOLS),
}
# The commands that are there to show a refusal. Any other exits with 0.
EXIT_CODES = {r"run .*(--xla-legalize-tf|bug\.mlir)|--runtime": 1, "--convert-scf-to-std": 2}
HLO = "HloModule m\nENTRY e {\n x = f32[2] parameter(0)\n ROOT y = f32[2] negate(x)\n}\n"
DYNAMIC_SHAPE = """func.func @main(%x: tensor<?x128xf32>) -> tensor<?x128xf32> {
  %y = stablehlo.negate %x : tensor<?x128xf32>
  return %y : tensor<?x128xf32>
}"""


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)$", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Commands(CommandTest):
    def lay_out_files(self) -> None:
        from saved_models import tf

        for name, sample in STAND_INS.items():
            copy = shutil.copytree if (SAMPLES / sample).is_dir() else shutil.copy
            copy(SAMPLES / sample, self.folder / name)
        saved = ROOT / "tests/fixtures/version1"
        shutil.copy(saved / "scale.mlir", self.folder)
        shutil.copy(saved / "branches.stepwell", self.folder / "work.stepwell")
        (self.folder / "xla_dump").mkdir()
        for name in ["module.hlo", "module.before_optimizations.txt"] + [
            f"xla_dump/module_0000.m.{stage}_optimizations.txt" for stage in ("before", "cpu_after")
        ]:
            self.write(name, HLO)
        self.write("f.mlir", DYNAMIC_SHAPE)
        generalize = "--linalg-generalize-named-ops"
        self.write(
            "after.mlir", expect(TOOLS / "mlir-opt", SAMPLES / "matmul.mlir", generalize).stdout
        )
        passes = ["--cse", "--canonicalize"] * 5 + [generalize, "--mlir-print-ir-after-all"]
        self.write(
            "passes.log", expect(TOOLS / "mlir-opt", SAMPLES / "matmul.mlir", *passes).stderr
        )

        x, dense = tf.ones((1, 8)), tf.saved_model.load(str(SAMPLES / "dense"))
        y = dense.signatures["serving_default"](x=x)["y"]
        for name, array in {"input": x, "x": x, "y": y, "step": np.float32(1)}.items():
            np.save(self.folder / name, array)
        negate = tf.function(lambda x: -x, jit_compile=True)
        self.write("module.hlo.pb", negate.experimental_get_compiler_ir(x)("hlo_serialized"))

    def test_each_gives_its_exit_code(self) -> None:
        self.lay_out_files()
        environment = os.environ | {
            "PATH": f"{STEPWELL.parent}:{os.environ['PATH']}",
            "SAMPLES": str(SAMPLES),
            "XDG_CONFIG_HOME": str(self.folder),
            "QT_QPA_PLATFORM": "offscreen",
        }
        commands = [(page, line) for page in PAGES for line in COMMAND.findall(page.read_text())]
        self.assertGreater(len(commands), 50)
        for page, line in commands:
            command = line.partition(" #")[0]
            for theirs, ours in WORDS.items():
                command = command.replace(theirs, ours)
            if WINDOW.match(command):
                command += " --screenshot window.png"
            code = next((c for sign, c in EXIT_CODES.items() if re.search(sign, command)), 0)
            with self.subTest(page=page.name, command=line):
                options = {"cwd": self.folder, "env": environment, "timeout": 300}
                expect("bash", "-c", command, code=code, **options)


class Text(CommandTest):
    def test_links_and_paths_lead_somewhere(self) -> None:
        for page in PAGES:
            text = page.read_text()
            for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", text):
                target = page.parent / (file or page.name)
                self.assertTrue(target.exists(), f"{page.name} links to {file}")
                if anchor:
                    self.assertIn(anchor, anchors(target), f"{page.name} links to {file}")
            folders = "app|core|packaging|pipelines|resources|scripts|tests|views"
            for path in re.findall(rf"`((?:{folders})/[\w./-]+)`", text):
                self.assertTrue(any(ROOT.glob(path.replace("NAME", "*"))), f"{page.name}: {path}")
        for page in PAGES[1:]:
            self.assertIn(f"docs/{page.name}", PAGES[0].read_text())

    def test_every_option_is_named_and_every_pass_that_is_named_exists(self) -> None:
        manual = "".join(page.read_text() for page in PAGES)
        options = re.findall(r"^  (-[\w-]+)", self.stepwell("--help").stdout, re.MULTILINE)
        self.assertIn("--preset", options)
        self.assertEqual(set(options) - set(re.findall(r"-[\w-]+", manual)), set())
        passes = {entry["name"] for entry in self.report("passes")["passes"]}
        self.assertEqual(set(re.findall(r"`(stepwell-[a-z][\w-]+)[`{]", manual)) - passes, set())

    def test_the_operator_lists_are_current(self) -> None:
        sys.path.append(str(ROOT / "scripts"))
        import op_coverage

        current = op_coverage.current_page(BUILD)
        self.assertEqual(op_coverage.PAGE.read_text(), current, "run scripts/op_coverage.py")


if __name__ == "__main__":
    unittest.main()
