"""No output replaces an input, streams are written through, and nothing is left behind."""

import bz2
import gzip
import io
import lzma
import os
import shutil
import signal
import stat
import subprocess
import tarfile
import time
import unittest

import numpy as np
import onnx
from commands import NO_FIXES, SAMPLES, STEPWELL, TOOLS, CommandTest, call, expect
from onnx_models import parse
from programs import ProgramTest, constant, function, tensor

MATMUL = SAMPLES / "matmul.mlir"
DOUBLE = function({"x": tensor([2])}, {"y": tensor([2])}, "%y = arith.addf %x, %x : tensor<2xf32>")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class Inputs(CommandTest):
    def assert_kept(self, words, *mentions):
        before = contents(self.folder)
        self.assert_refused(words, *mentions)
        self.assertEqual(contents(self.folder), before)
        self.assertEqual(list(self.folder.rglob(".stepwell-*")), [])

    def test_a_library_spares_the_external_weights_beside_it(self):
        text = "g (float[2] x) => (float[2] y) { y = Add(x, w) }"
        model = self.folder / "model.onnx"
        where = {"location": "model.weights.bin", "size_threshold": 0}
        onnx.save(parse(text, w=np.ones(2, "f4")), model, save_as_external_data=True, **where)
        words = ["compile", model, "--emit=shared", "-o", self.folder]
        self.assert_kept(words, "model.weights.bin", "a part of the open model")
        self.stepwell(*words, "--name=net")

    def test_the_model_under_other_names(self):
        model = self.write("model.mlir", DOUBLE)
        self.assert_kept([model, "--screenshot", model], "open model itself")
        self.assert_kept(["run", model, "-o", self.folder / "nodir/../model.mlir"], "No such file")
        (self.folder / "out").mkdir()
        (self.folder / "out/model.ll").symlink_to(model)
        self.assert_kept(["compile", model, "--emit=llvm", "-o", self.folder / "out"], "itself")
        with model.open() as source:
            expect(STEPWELL, "run", "-", "-o", model, stdin=source, code=2)
        self.assertEqual(model.read_text(), DOUBLE)

    def test_a_preset_file_and_a_tool(self):
        preset = self.write("p.txtpb", 'format_version: 1 steps { pass: "cse" }')
        tool = self.script("my-opt", f'exec {TOOLS / "mlir-opt"} "$@"')
        for command in ["run", MATMUL, "-o"], ["reproduce", MATMUL, "-o"], [MATMUL, "--screenshot"]:
            self.assert_kept([*command, preset, "--preset", preset], "the preset file")
        self.assert_kept(["run", MATMUL, "--tool", tool, "-o", tool], "your own tools")

    def test_every_file_of_a_saved_model(self):
        model = shutil.copytree(SAMPLES / "dense", self.folder / "dense")
        (model / "assets/inner").mkdir(parents=True)
        for name in "assets/inner/vocabulary.txt", "fingerprint.pb":
            (model / name).write_text("old")
        for file in contents(model):
            self.assert_kept(["run", model, "-o", file], "open model")


class Streams(CommandTest):
    def module(self):
        return self.stepwell("run", MATMUL, "--pipeline=", "-o", "-").stdout

    def test_the_standard_output_is_appended_to(self):
        for name in "/dev/stdout", "/proc/self/fd/1", self.folder / "log":
            log = self.write("log", "earlier\n")
            with log.open("a") as out:
                words = [STEPWELL, "run", MATMUL, "--pipeline=", "-o", name]
                subprocess.run(words, stdout=out, stderr=subprocess.DEVNULL, check=True)
            self.assertEqual(log.read_text(), "earlier\n" + self.module())

    def test_a_reproducer_of_two_files_goes_to_no_stream(self):
        words = ["reproduce", MATMUL, "--pipeline=cse", "-o", "-"]
        self.assertTrue(self.stepwell(*words).stdout.endswith("#-}\n"))
        self.assert_refused([*words, "--format=script"], "second file")

    def test_a_failed_write_to_the_standard_output_is_an_error(self):
        reader, closed = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, closed)
        full = self.enterContext(open("/dev/full", "w"))
        run = ["run", MATMUL, "--pipeline=cse"]
        for out, reason in (full, "No space left"), (closed, "Broken pipe"):
            for words in ["--version"], run, [*run, "--json"], [*run, "-o", "-"]:
                ended = subprocess.run(
                    [STEPWELL, *words],
                    stdout=out,
                    stderr=subprocess.PIPE,
                    text=True,
                    env=os.environ | {"TMPDIR": str(self.folder)},
                    check=False,
                )
                self.assertEqual(ended.returncode, 2, words)
                self.assertIn(reason, ended.stderr)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_programs_files_go_through_links_and_keep_their_permissions(self):
        (self.folder / "out").mkdir()
        real = self.write("real", "old")
        real.chmod(0o640)
        (self.folder / "out/model.ll").symlink_to("../real")
        self.stepwell(
            "compile", self.write("m.mlir", DOUBLE), "--emit=llvm", "-o", self.folder / "out"
        )
        self.assertIn("define ", real.read_text())
        self.assertEqual(stat.S_IMODE(real.stat().st_mode), 0o640)

    def test_a_model_is_read_from_the_standard_input(self):
        words = ["--pipeline=", "-o", "-"]
        for name in "-", "/dev/stdin":
            with MATMUL.open() as file:
                for source in {"stdin": file}, {"input": MATMUL.read_text()}:
                    ended = expect(STEPWELL, "run", name, *words, **source)
                    self.assertEqual(ended.stdout, self.module())
        with (SAMPLES / "attention.onnx").open() as file:
            self.assertIn("Format: ONNX", expect(STEPWELL, "inspect", "-", stdin=file).stdout)
        for text, message in ("", "<stdin> is empty"), ("func.func @f(", "<stdin>:1:"):
            ended = expect(STEPWELL, "run", "-", input=text, code=2)
            self.assertTrue(ended.stderr.startswith("stepwell: " + message), ended.stderr)

    def test_a_signal_leaves_no_scratch_folder(self):
        # Nobody reads the link's target, so the export waits with its files in scratch folders.
        out, temporary = self.folder / "out", self.folder / "tmp"
        out.mkdir()
        temporary.mkdir()
        os.mkfifo(out / "model.weights.txt")
        model = self.write("m.mlir", DOUBLE)
        for ending in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
            with subprocess.Popen(
                [STEPWELL, "compile", model, "--emit=bundle", "-o", out, NO_FIXES],
                env=os.environ | {"TMPDIR": str(temporary)},
                stdout=subprocess.DEVNULL,
                preexec_fn=lambda ending=ending: signal.signal(ending, signal.SIG_DFL),
            ) as process:
                while not list(temporary.glob("*/file")) and process.poll() is None:
                    time.sleep(0.01)
                process.send_signal(ending)
            self.assertEqual(process.returncode, -ending)
            self.assertEqual([*temporary.iterdir(), *out.iterdir()], [out / "model.weights.txt"])


class ExportedProgram(ProgramTest):
    def test_its_outputs(self):
        program = self.compile(DOUBLE)
        (x,) = self.save(np.array([1, 2], "f4"))
        results = self.folder / "results"
        results.mkdir()
        output = results / "0.npy"

        shutil.copy(x, output)
        self.assertIn("replace the input", expect(program, output, "-o", results, code=2).stderr)
        self.assertEqual(np.load(output).tolist(), [1, 2])

        output.chmod(0o600)
        expect(program, x, "-o", results)
        self.assertEqual(np.load(output).tolist(), [2, 4])
        self.assertEqual(stat.S_IMODE(output.stat().st_mode), 0o600)
        written = output.read_bytes()

        output.unlink()
        output.symlink_to("../absent")
        expect(program, x, "-o", results)
        self.assertTrue(output.is_symlink())
        self.assertEqual((self.folder / "absent").read_bytes(), written)

        output.unlink()
        output.symlink_to("/dev/stdout")
        log = self.write("log", b"earlier")
        with log.open("a") as out:
            subprocess.run([program, x, "-o", results], stdout=out, check=True)
        self.assertEqual(log.read_bytes(), b"earlier" + written)

        output.unlink()
        os.mkfifo(output)
        with open(os.open(output, os.O_RDONLY | os.O_NONBLOCK), "rb") as fifo:
            expect(program, x, "-o", results)
            self.assertEqual(fifo.read(), written)

        with open("/dev/full", "w") as full:
            words = [program, x, "--bench", "1"]
            ended = subprocess.run(words, stdout=full, stderr=subprocess.PIPE, check=False)
        self.assertEqual(ended.returncode, 1)
        self.assertIn(b"standard output", ended.stderr)


class Archives(CommandTest):
    def setUp(self):
        super().setUp()
        weights = np.random.default_rng(1).standard_normal(64).astype("f4")
        self.text = function({}, {"w": tensor([64])}, f"%w = arith.constant {constant(weights)}")
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w") as archive:
            archive.add(self.write("m.mlir", self.text), "m.mlir")
        # The padding puts the checksum far behind the last member.
        self.tar = packed.getvalue() + bytes(1 << 19)

    def inspect(self, content):
        variables = os.environ | {"XDG_CACHE_HOME": str(self.folder / "cache")}
        return call(STEPWELL, "inspect", self.write("packed", content), env=variables)

    def test_a_changed_weight_fails_the_checksum_of_gzip(self):
        digit = self.text.index("0x") + 2
        old, new = self.text[digit:][:8].encode(), b"00000000"
        half = len(self.text) // 4
        for members in [self.tar], [self.text[:half].encode(), self.text[half:].encode()]:
            whole = b"".join(gzip.compress(member, compresslevel=0) for member in members)
            self.assertEqual(self.inspect(whole).returncode, 0)
            flipped = whole.replace(old, new)
            with self.assertRaises(gzip.BadGzipFile):
                gzip.decompress(flipped)
            ended = self.inspect(flipped)
            self.assertEqual(ended.returncode, 2)
            self.assertIn("checksum", ended.stderr)

    def test_every_compressor_is_read_to_its_end(self):
        for compress in gzip.compress, bz2.compress, lzma.compress:
            whole = compress(self.tar)
            self.assertEqual(self.inspect(whole).returncode, 0)
            self.assertIn("cannot be unpacked", self.inspect(whole[:-6]).stderr)


if __name__ == "__main__":
    unittest.main()
