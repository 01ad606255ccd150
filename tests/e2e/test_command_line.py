"""The command line's contract: reports, exit codes, wrong names and bad input."""

import os
import shutil
import subprocess
import time
import unittest
from pathlib import Path

from commands import NO_FIXES, SAMPLES, STEPWELL, TOOLS, CommandTest, call, expect

DENSE, COUNTER, MATMUL = (SAMPLES / name for name in ("dense", "counter.pbtxt", "matmul.mlir"))


class Reports(CommandTest):
    def test_inspect_lists_real_inputs_and_outputs(self):
        (signature,) = self.report("inspect", DENSE / "saved_model.pb")["signatures"]
        self.assertEqual(signature["name"], "serving_default")
        self.assertEqual([(x["name"], x["shape"]) for x in signature["inputs"]], [("x", [-1, 8])])
        self.assertEqual([y["name"] for y in signature["outputs"]], ["y"])

    def test_inspect_says_why_the_importer_refuses(self):
        graph = self.write("graph", COUNTER.read_text().replace('"AssignAdd"', '"Teleport"'))
        info = self.report("inspect", graph)
        self.assertIn("Teleport", [op["op"] for op in info["ops"]])
        self.assertIn("Teleport", " ".join(info["warnings"]))

    def test_inspect_says_that_its_pipeline_failed(self):
        info = self.report("inspect", DENSE, "--pipeline", "tfxla-verify-legalization")
        self.assertIn("tfxla-verify-legalization, failed", " ".join(info["warnings"]))

    def test_each_preset_reaches_its_target(self):
        for target, op in [
            ("hlo", "mhlo.convolution"),
            ("stablehlo", "stablehlo.convolution"),
            ("linalg", "linalg.conv_2d"),
            ("affine", "affine.for"),
            ("llvm", "llvm.fmul"),
        ]:
            with self.subTest(target):
                result = self.stepwell("run", SAMPLES / "convnet", "--target", target, "-o", "-")
                self.assertIn(op, result.stdout)
                self.assertNotIn('"tf.', result.stdout)

    def test_ops_left_behind_are_blockers(self):
        report = self.report("run", MATMUL, "--pipeline", "cse", "--target", "affine", code=1)
        self.assertFalse(report["ok"])
        self.assertEqual(report["steps"][-1]["status"], "unchanged")
        self.assertIn(("linalg.matmul", 1), [(b["op"], b["count"]) for b in report["blockers"]])

    def test_text_and_bytecode_keep_the_weights_whatever_the_name(self):
        expected = self.stepwell("run", DENSE, "--target", "hlo", "-o", "-").stdout
        self.assertNotIn("dense_resource", expected)
        for flags in ([], ["--bytecode"]):
            path = self.folder / "module.pb"
            self.stepwell("run", DENSE, "--target", "hlo", "-o", path, *flags)
            self.assertEqual(path.read_bytes().startswith(b"ML\xefR"), bool(flags))
            self.assertEqual(self.stepwell("run", path, "--pipeline=", "-o", "-").stdout, expected)

    def test_attributes_with_one_text_keep_their_dialects(self):
        attributes = "{my.a = #arith.fastmath<none>, my.b = #llvm.fastmath<none>}"
        path = self.write("two.mlir", f'// An open " quote\nmodule attributes {attributes} {{}}')
        self.assertIn(attributes, self.stepwell("run", path, "--pipeline=", "-o", "-").stdout)

    def test_a_replaced_file_keeps_its_permissions(self):
        path = self.write("private.mlir", "")
        path.chmod(0o600)
        self.stepwell("run", MATMUL, "--pipeline=", "-o", path)
        self.assertIn("linalg.matmul", path.read_text())
        self.assertEqual(path.stat().st_mode & 0o777, 0o600)

    def test_passes_have_options_and_anchors(self):
        passes = {entry["name"]: entry for entry in self.report("passes")["passes"]}
        self.assertEqual(passes["cse"]["engines"], ["tensorflow", "upstream"])
        self.assertEqual(passes["affine-loop-tile"]["anchor"], "func.func")
        self.assertIn("device-type", [o["name"] for o in passes["xla-legalize-tf"]["options"]])
        self.assertTrue(passes["tf-tpu-bridge"]["pipeline"])

    def test_named_passes_give_the_same_ir_as_mlir_opt(self):
        flags = []
        for flag in [
            "--linalg-generalize-named-ops",
            "--one-shot-bufferize=bufferize-function-boundaries",
            "--convert-linalg-to-affine-loops",
            "--affine-loop-tile=tile-size=2",
            "--lower-affine",
            "--convert-scf-to-cf",
            "--convert-to-llvm",
        ]:
            flags.append(flag)
            stock = expect(TOOLS / "mlir-opt", MATMUL, *flags)
            ours = call(STEPWELL, "run", NO_FIXES, MATMUL, "--pipeline", " ".join(flags), "-o", "-")
            self.assertEqual(ours.stdout.strip(), stock.stdout.strip(), flag)


class WrongNames(CommandTest):
    def test_each_gets_the_real_ones_nearest_first(self):
        for words, *mentions in [
            (["run", DENSE, "--input", "z=1x8"], "'z'", "x"),
            (["run", DENSE, "--output", "w"], "'w'", "y"),
            (["run", DENSE, "--signature", "serve"], "'serve'", "serving_default"),
            (["run", COUNTER, "--output", "summ"], "'summ'", "first: sum"),
            (["run", COUNTER, "--input", "stp=scalar"], "'stp'", "first: step"),
            (["run", MATMUL, "--pipeline", "canonicalise"], "canonicalise", "canonicalize"),
            (["run", MATMUL, "--pipeline", "canonicalize{topdown=1}"], "topdown", ": top-down"),
            (["run", MATMUL, "--preset", "to-lvm"], "to-lvm", "first: to-llvm"),
            (["run", MATMUL, "--target", "linal"], "linal", "first: linalg"),
            (["run", MATMUL, "--pipelin", "cse"], "--pipelin", "--pipeline?"),
            (["inspekt", MATMUL], "inspekt", ": inspect"),
        ]:
            with self.subTest(words):
                self.assert_refused(words, *mentions)


class BadInput(CommandTest):
    def test_files(self):
        graph = (DENSE / "saved_model.pb").read_bytes()
        for path, cause in [
            (self.folder / "missing", "No such file"),
            (self.folder, "no saved_model.pb"),
            (self.write("empty.pb", ""), "is empty"),
            (self.write("letter.pb", "Dear reader, hello"), "not a model"),
            (self.write("picture.pb", b"\x89PNG\r\n\x1a\n"), "is a picture"),
            (self.write("keras.pb", b"\x89HDF\r\n\x1a\n"), "model.export"),
            (self.write("renamed.pb", graph), "saved_model.pb"),
            (self.write("cut.pbtxt", COUNTER.read_text()[:120]), "not a whole"),
            (self.write("cut.mlir", MATMUL.read_text()[:120]), "cut.mlir:3"),
            (self.write("cut.mlirbc", b"ML\xefR\x0d"), "cut.mlirbc"),
        ]:
            for command in ("inspect", "run"):
                with self.subTest(path=path.name, command=command):
                    self.assert_refused([command, path], cause)

    def test_damaged_saved_models(self):
        def halve(path):
            os.truncate(path, path.stat().st_size // 2)

        for index, (damage, part, cause) in enumerate(
            [
                (shutil.rmtree, "variables", "variables/"),
                (halve, "saved_model.pb", "truncated"),
                (halve, "variables/variables.index", "cannot be loaded"),
                (lambda p: os.truncate(p, 9), "variables/variables.data-00000-of-00001", "weights"),
            ]
        ):
            with self.subTest(part):
                model = shutil.copytree(DENSE, self.folder / str(index))
                damage(model / part)
                self.assert_refused(["compile", model, "-o", self.folder / "out"], cause)
                self.assertFalse((self.folder / "out").exists())

    def test_usage(self):
        for words, cause in [
            (["run"], "Name a model"),
            (["a" * 300], "neither a file nor a command"),
            (["compile", MATMUL], "-o DIR"),
            (["run", MATMUL, "--pipeline"], "needs a value"),
            (["run", MATMUL, "--pipeline", "cse", "--preset", "to-llvm"], "not both"),
            (["run", MATMUL, "--pipeline", "canonicalize{max-iterations=x}"], "max-iterations"),
            (["run", DENSE, "--input", "x=1x9"], "?x8"),
            (["run", DENSE, "--input", "x=1x8:i32"], "f32"),
            (["run", DENSE, "--input", "x=axb"], "axb"),
            ([DENSE, "--constant", "x=1"], "the window"),
            (["inspect", DENSE, "--constant", "x=1"], "no effect"),
            (["graph", DENSE, "--constant", "x=1", "-o", self.folder / "g.dot"], "no effect"),
            (["run", MATMUL, MATMUL, "--constant", "x=1"], "no effect"),
        ]:
            with self.subTest(words):
                self.assert_refused(words, cause)
        self.assertIn("No such file", self.report("run", "./missing", code=2)["error"])

    def test_a_folder_that_may_not_be_read(self):
        locked = shutil.copytree(DENSE, self.folder / "locked")
        locked.chmod(0)
        self.addCleanup(locked.chmod, 0o700)
        # Root reads everything, unless it gives that up.
        plain = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.getuid() == 0)
        result = call(*plain, STEPWELL, "inspect", locked)
        self.assertEqual(result.returncode, 2)
        self.assertIn(f"Cannot read {locked}: Permission denied", result.stderr)

    def test_nothing_on_disk_is_harmed(self):
        model = self.write("model.mlir", MATMUL.read_text())
        old = self.write("old.mlir", "old")
        self.assert_refused(["run", model, "-o", model], "open model itself")
        self.assert_refused(["run", model, "--pipeline", "nothing", "-o", old], "nothing")
        self.assert_refused(["run", model, "-o", old / "below"], "old.mlir")
        self.assertEqual((model.read_text(), old.read_text()), (MATMUL.read_text(), "old"))
        self.assertEqual(sorted(self.folder.iterdir()), [model, old])


class Processes(CommandTest):
    def test_no_engine_outlives_a_killed_app(self):
        # Nobody reads this pipe, so the app waits at its end with both engines alive.
        os.mkfifo(self.folder / "pipe")
        words = [STEPWELL, "run", DENSE, "-o", self.folder / "pipe"]
        environment = os.environ | {"TMPDIR": str(self.folder)}
        with subprocess.Popen(words, stdout=subprocess.DEVNULL, env=environment) as app:
            children = Path(f"/proc/{app.pid}/task/{app.pid}/children")
            while len(pids := children.read_text().split()) < 2 and app.poll() is None:
                time.sleep(0.01)
            app.kill()
        self.assertEqual(len(pids), 2)
        self.assert_all_end(*pids)


if __name__ == "__main__":
    unittest.main()
