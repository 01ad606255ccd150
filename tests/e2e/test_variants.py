"""Files as people have them give the result of the clean file, or a message with the cause."""

import gzip
import io
import json
import os
import pickle
import shutil
import struct
import tarfile
import unittest
import zipfile
from pathlib import Path
from unittest import mock

from commands import SAMPLES, STEPWELL, TOOLS, CommandTest, call, expect

DENSE = SAMPLES / "dense"
MATMUL = SAMPLES / "matmul.mlir"
HLO = """\
HloModule twice
ENTRY main {
  x = f32[2] parameter(0)
  ROOT sum = f32[2] add(x, x)
}
"""
SPLIT = """\
// RUN: mlir-opt %s --split-input-file
func.func @main(%a: i32) -> i32 {
  return %a : i32
}
// -----
func.func @main(%a: f64) -> f64 {
  return %a : f64
}
// -----
func.func @broken() {
  return %nothing : i32
}
"""
POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:" + "0" * 64 + "\nsize 12345\n"


def from_powershell(text):
    return text.replace("\n", "\r\n").encode("utf-16")


def from_a_forum(text):
    """Puts three lines in front of the text."""
    indented = text.replace("\n  ", "\n\u00a0\u00a0")
    return f"\ufeffThis fails:\n```\nann@box:~$ cat it\n{indented}\n```\nWhy?\n".encode()


VARIANTS = from_powershell, from_a_forum


class VariantTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.cache = self.folder / ".cache"
        self.enterContext(mock.patch.dict(os.environ, XDG_CACHE_HOME=str(self.cache)))

    def module(self, path, *options):
        """The imported module, weights and all."""
        output = self.folder / ".module.mlir"
        self.stepwell("run", path, "--pipeline=", "-o", output, *options)
        return output.read_text()

    def zip(self, name, members):
        with zipfile.ZipFile(self.folder / name, "w", zipfile.ZIP_DEFLATED) as archive:
            for member, content in members.items():
                archive.writestr(member, content)
        return self.folder / name


class Texts(VariantTest):
    def test_models(self):
        for clean in MATMUL, SAMPLES / "counter.pbtxt", self.write("twice.hlo", HLO):
            expected = self.module(clean)
            for variant, name in zip(VARIANTS, ["größe 模型.TXT", "no extension"], strict=True):
                with self.subTest(clean=clean.name, variant=variant.__name__):
                    path = self.write(name, variant(clean.read_text()))
                    self.assertEqual(self.module(path), expected)

    def test_all_files_of_a_caffe2_model(self):
        expected = self.module(SAMPLES / "digits")
        for variant in VARIANTS:
            for path in (SAMPLES / "digits").iterdir():
                self.write(path.name.upper(), variant(path.read_text()))
            self.assertEqual(self.module(self.folder), expected)

    def test_messages_give_the_line_in_the_file(self):
        for text, line in [
            (MATMUL.read_text().replace("arith.constant 0.0", "arith.constant %"), 2),
            ('node {\n  name: "a"\n  op = 3\n}\n', 3),
            (HLO.replace("add(", "plus("), 4),
        ]:
            self.assert_refused(["run", self.write("a", from_a_forum(text))], f"a:{line + 3}:")

    def test_nesting_is_counted_in_the_code(self):
        deep = self.write("a", from_powershell("module {\n" * 5 + "}\n" * 5))
        self.assert_refused(["run", deep, "--limit=nesting=4"], "nesting")
        prose = self.write("b", "Sad :( :( :( :( :(\n```\nmodule {\n}\n```\n")
        self.stepwell("run", prose, "--pipeline=", "--limit=nesting=4")

    def test_logs(self):
        def steps(path):
            return [(s["pass"], s["ops"]) for s in self.report("run", path)["steps"]]

        flags = "--linalg-generalize-named-ops", "--cse", "--mlir-print-ir-after-all"
        log = call(TOOLS / "mlir-opt", MATMUL, *flags).stderr
        expected = steps(self.write("clean.log", log))
        self.assertEqual(len(expected), 2)
        self.assertEqual(steps(self.write("wide.log", from_powershell(log))), expected)
        self.assertEqual(steps(self.write("pasted", f"\ufeff```\n$ opt\n{log}```\n")), expected)
        self.assertEqual(steps(self.write("web", log.replace(" ", "\u00a0"))), expected)
        self.assertEqual(steps(self.write("log.gz", gzip.compress(log.encode()))), expected)

    def test_presets_and_stored_pipelines(self):
        def passes(*words):
            return [step["pass"] for step in self.report("run", *words)["steps"]]

        stored = "// configuration: -pass-pipeline='cse'\n" + MATMUL.read_text()
        for variant in VARIANTS:
            preset = self.write("p", variant('format_version: 1\nsteps { pass: "cse" }\n'))
            self.assertEqual(passes(MATMUL, "--preset", preset), ["import", "cse"])
            self.assertEqual(passes(self.write("r", variant(stored))), ["import", "cse"])

    def test_split_files(self):
        path = self.write("split.mlir", SPLIT)
        names = [part["name"] for part in self.report("inspect", path)["signatures"]]
        self.assertEqual(names, ["part1", "part2", "part3"])
        self.assert_refused(["run", path], "3 parts", "part2 (line 6, main)", "--signature")
        self.assert_refused(["run", path, "--signature=main"], "Several have 'main'")
        self.assert_refused(["run", path, "--signature=broken"], f"{path}:11:")
        alone = self.write("alone.mlir", SPLIT.split("// -----")[1])
        self.assertEqual(self.module(path, "--signature=part2"), self.module(alone))

    def test_parts_that_do_not_clash_open_whole(self):
        text = "func.func @a() { return }\n// -----\nfunc.func @partition() { return }\n"
        path = self.write("split.mlir", text)
        self.assertEqual(self.module(path, "--signature=partition").count("func.func"), 2)
        self.assertEqual(self.module(path).count("func.func"), 2)
        self.assertEqual(self.module(path, "--signature=part2").count("func.func"), 1)


class Places(VariantTest):
    def test_saved_model_wherever_it_lies(self):
        expected = self.module(DENSE)
        outer = self.folder / "my modèle [1]"
        shutil.copytree(DENSE, outer / "1")
        (outer / "README.md").write_text("# A model\n")
        base = str(self.folder / "packed")
        kinds = "zip", "gztar", "bztar", "xztar", "tar"
        archives = [shutil.make_archive(base, kind, self.folder, outer.name) for kind in kinds]
        expect(TOOLS / "zstd", "--rm", archives[-1])
        archives[-1] += ".zst"
        bare = Path(shutil.make_archive(base, "tar", DENSE)).rename(self.folder / "download")
        for path in outer, *archives, bare:
            with self.subTest(path):
                self.assertEqual(self.module(path), expected)
        self.assert_refused(["run", bare, "--pipeline=", "-o", bare], "the open model itself")
        shutil.copytree(DENSE, outer / "2")
        self.assert_refused(["run", outer], "2 models: 1, 2")

    def test_nothing_is_written_beside_the_model(self):
        (self.folder / "in").mkdir()
        archive = self.zip("in/a.zip", {"split.mlir": SPLIT, "README": "Hello"})
        before = archive.parent.stat().st_mtime_ns
        self.assertIn("f64", self.module(archive, "--signature=part2"))
        self.assertEqual(archive.parent.stat().st_mtime_ns, before)

    def test_a_changed_archive_is_unpacked_again(self):
        for element in "f32", "f64":
            text = MATMUL.read_text().replace("f32", element)
            self.assertIn(element, self.module(self.zip("a.zip", {"a.mlir": text})))

    def test_archives_that_are_refused(self):
        outside = self.folder / "outside"
        for name in "../../../../../outside", "..\\..\\..\\..\\..\\outside", str(outside):
            self.assert_refused(["run", self.zip("a.zip", {name: "x"})], "leads out")
        for kind in tarfile.SYMTYPE, tarfile.LNKTYPE:
            with tarfile.open(self.folder / "a.tar", "w") as archive:
                link = tarfile.TarInfo("link")
                link.type, link.linkname = kind, str(self.folder)
                archive.addfile(link)
                archive.addfile(tarfile.TarInfo("link/outside"), io.BytesIO())
            self.assert_refused(["run", self.folder / "a.tar"], "is a link")
        self.assertFalse(outside.exists())
        large = b"a" * (2 << 20)
        for path in self.zip("b.zip", {"a": large}), self.write("b.gz", gzip.compress(large)):
            self.assert_refused(["run", path, "--limit=file-size=1MB"], "unpacks to", "is 1 MB")
        whole = gzip.compress(MATMUL.read_bytes())
        self.assert_refused(["run", self.write("cut.gz", whole[:-30])], "cannot be unpacked")
        self.assertEqual(list((self.cache / "stepwell/opened").iterdir()), [])
        two = self.zip("two.zip", {"a.mlir": MATMUL.read_text(), "b.hlo": HLO})
        self.assert_refused(["run", two], two, "a.mlir, b.hlo")


class OtherFormats(VariantTest):
    def test_each_gets_its_next_step(self):
        legacy = 0x1950A86A20F9469CFC6C
        header = json.dumps({"w": {"dtype": "F32", "shape": [], "data_offsets": [0, 4]}}).encode()
        (self.folder / "ckpt").mkdir()
        for path in (DENSE / "variables").iterdir():
            shutil.copy(path, self.folder / "ckpt" / path.name.replace("variables", "model"))
        state = self.write("ckpt/checkpoint", 'model_checkpoint_path: "model"\n')
        checkpoint = [*state.parent.iterdir(), state.parent, state.parent / "model"]
        for path, step in [
            (self.write("lfs.onnx", POINTER), "git lfs pull"),
            (self.write("a.h5", b"\x89HDF\r\n\x1a\n"), "load_model(FILE"),
            (self.zip("a.keras", {"config.json": "{}", "model.weights.h5": ""}), ".export("),
            (self.zip("a.pt", {"a/data.pkl": "", "a/version": "3"}), "torch.onnx.export"),
            (self.write("a.pth", pickle.dumps(legacy, 2)), "torch.onnx.export"),
            (self.write("a.bin", pickle.dumps(legacy, 4)), "torch.onnx.export"),
            (self.write("a.st", struct.pack("<Q", len(header)) + header), "torch.onnx.export"),
            (DENSE / "variables/variables.index", f"Open its folder, {DENSE}"),
            *((path, "tf.saved_model.save") for path in checkpoint),
        ]:
            with self.subTest(path.name):
                self.assert_refused(["inspect", path], step)

    def test_pointers_within_a_model(self):
        for sample, part in [
            ("dense", "saved_model.pb"),
            ("dense", "variables/variables.data-00000-of-00001"),
            ("digits", "init_net.pbtxt"),
        ]:
            model = shutil.copytree(SAMPLES / sample, self.folder / sample, dirs_exist_ok=True)
            (model / part).write_text(POINTER)
            self.assert_refused(["run", model], part, "git lfs pull")


class Locale(VariantTest):
    def test_a_decimal_comma_changes_nothing(self):
        if not shutil.which("localedef") or not Path("/usr/share/i18n/locales/de_DE").exists():
            self.skipTest("this system cannot make a German locale")
        call("localedef", "-i", "de_DE", "-f", "UTF-8", self.folder / "de_DE.UTF-8")
        german = os.environ | {"LOCPATH": str(self.folder), "LC_ALL": "de_DE.UTF-8"}
        self.assertEqual(call("locale", "decimal_point", env=german).stdout, ",\n")
        model = self.write("a.mlir", MATMUL.read_text().replace("0.0", "1.5"))
        for words in ["inspect", model], ["inspect", SAMPLES / "digits", "--json"]:
            self.assertEqual(
                call(STEPWELL, *words, env=german).stdout, self.stepwell(*words).stdout
            )
        output = self.folder / "out.mlir"
        call(STEPWELL, "run", model, "--pipeline=cse", "-o", output, env=german)
        self.assertIn("1.500000e+00", output.read_text())


if __name__ == "__main__":
    unittest.main()
