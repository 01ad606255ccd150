"""Commands on saved workspaces, and the files that a release wrote."""

import json
import re
import shutil
import unittest

import numpy as np
from commands import NO_FIXES, ROOT, CommandTest, expect

# The fixtures' model computes (x + x) * 3, and their edit turns the sum into a product.
X = np.arange(6, dtype=np.float32).reshape(2, 3) - 2
EDITED = "after stepwell-pin-shapes"


class WorkspaceTest(CommandTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "tests/fixtures/version1", self.folder, dirs_exist_ok=True)
        self.model, self.workspace = self.folder / "scale.mlir", self.folder / "branches.stepwell"
        self.saved = json.loads(self.workspace.read_text())

    def save(self):
        self.workspace.write_text(json.dumps(self.saved))

    def passes(self, *words):
        steps = self.report("run", *words, NO_FIXES)["steps"]
        return [step["pipeline"] or step["pass"] for step in steps if step["pass"] != "handoff"][1:]

    def computed(self, *words):
        self.stepwell("compile", *words, "-o", self.folder / "out")
        np.save(self.folder / "x.npy", X)
        expect(self.folder / "out/model", self.folder / "x.npy", "-o", self.folder / "results")
        (result,) = (self.folder / "results").iterdir()
        return np.load(result)

    def test_every_step_of_each_branch_runs(self):
        self.assertEqual(len(self.saved["branches"]), 2)
        for branch in self.saved["branches"]:
            steps = [step for step in branch["steps"] if not step.get("disabled")]
            ran = self.passes(self.workspace, "--branch", branch["name"])
            self.assertEqual(ran, [step.get("pass", "edit") for step in steps])

    def test_the_current_branch_is_the_default(self):
        self.assertIn("edit", self.passes(self.workspace))
        np.testing.assert_array_equal(self.computed(self.workspace), X * X * 3)
        np.testing.assert_array_equal(self.computed(self.workspace, "--branch=main"), (X + X) * 3)

    def test_the_preset_file_runs_whole(self):
        preset = self.folder / "preset.txtpb"
        written = re.findall(r'^  pass: "(.*)"$', preset.read_text(), re.MULTILINE)
        self.assertEqual(self.passes(self.model, "--preset", preset), written)
        np.testing.assert_array_equal(self.computed(self.model, "--preset", preset), (X + X) * 3)

    def test_the_reproducer_runs_whole(self):
        reproducer = self.folder / "reproducer.mlir"
        (written,) = re.findall(r'pipeline: "builtin.module\((.*)\)"', reproducer.read_text())
        self.assertEqual(",".join(self.passes(reproducer)), written)
        self.assertEqual(self.report("run", reproducer)["target"], "llvm")

    def test_inspect_and_validate_take_a_workspace(self):
        report = self.report("inspect", self.workspace)
        self.assertEqual(report["signatures"], self.report("inspect", self.model)["signatures"])
        self.assertIn("edit", [step["pass"] for step in report["metadata"]["steps"]])
        np.save(self.folder / "x.npy", X)
        np.save(self.folder / "y.npy", X * X * 3)
        words = "--data", self.folder / "x.npy", "--expect", self.folder / "y.npy"
        self.stepwell("validate", self.workspace, *words)
        self.stepwell("validate", self.workspace, "--branch=main", *words, code=1)

    def test_a_reproducer_starts_from_the_edit(self):
        path = self.folder / "case.mlir"
        self.stepwell("reproduce", self.workspace, "--step=all", "-o", path)
        self.assertNotIn("arith.addf", path.read_text())
        ran = self.passes(self.workspace)
        self.assertEqual(self.passes(path), ran[ran.index("edit") + 1 :])

    def test_a_given_pipeline_replaces_the_branch_and_keeps_its_inputs(self):
        pin, cse = self.passes(self.workspace, "--pipeline=cse")
        self.assertEqual((pin, cse), ("stepwell-pin-shapes{inputs=arg0=2x3}", "cse"))
        pin, _ = self.passes(self.workspace, "--pipeline=cse", "--input=arg0=5x3")
        self.assertIn("arg0=5x3", pin)

    def test_a_printed_fix_runs(self):
        for branch in self.saved["branches"]:
            branch["steps"].remove(
                next(s for s in branch["steps"] if s.get("pass") == "lower-affine")
            )
        self.save()
        fix = self.report("run", self.workspace, "--branch=main", code=1)["fixes"][0]
        self.stepwell("run", self.workspace, *fix["args"])
        fix = self.report("run", self.workspace, code=1)["fixes"][0]
        self.assertEqual(fix["args"], [])

    def test_what_is_ambiguous_or_wrong_is_refused(self):
        self.assert_refused(["run", self.workspace, "--branch=mian"], "'mian'", "main", EDITED)
        self.assert_refused(["run", self.model, "--branch=main"], "saved workspace")
        self.assert_refused(["run", self.workspace, "--branch=main", "--pipeline=cse"], "--branch")
        self.assert_refused(["run", self.workspace, "--input=arg0=5x3"], "--preset or --pipeline")
        self.saved["branches"][0]["stpes"] = self.saved["branches"][0].pop("steps")
        self.save()
        self.assert_refused(["run", self.workspace], "damaged", "stpes")

    def test_no_output_replaces_the_workspace_or_its_model(self):
        for path in self.workspace, self.model:
            before = path.read_bytes()
            self.assert_refused(["run", self.workspace, "-o", path], path.name)
            self.assertEqual(path.read_bytes(), before)

    def test_a_changed_or_missing_model_is_refused(self):
        self.model.write_text(self.model.read_text().replace("3.0", "4.0"))
        self.assert_refused(["run", self.workspace], "is not the model")
        self.model.unlink()
        self.saved["model"]["path"] = str(self.model)
        self.save()
        self.assert_refused(["run", self.workspace], "cannot be found")

    def test_a_pass_that_writes_files_does_not_run(self):
        written = self.folder / "written"
        step = {"pass": f"snapshot-op-locations{{filename={written}}}"}
        self.saved["branches"][0]["steps"].insert(0, step)
        self.save()
        self.assert_refused(["run", self.workspace, "--branch=main"], "snapshot-op-locations")
        self.stepwell("run", self.workspace, "--branch", EDITED)
        self.assertFalse(written.exists())


if __name__ == "__main__":
    unittest.main()
