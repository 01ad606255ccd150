"""The installed copy: that it needs nothing of the build or the environment, and leaves cleanly."""

import re
import sys
import unittest
from pathlib import Path

from commands import STEPWELL, CommandTest, call

PACKAGE = Path(__file__).resolve().parents[2] / "packaging/package.py"
GLIBC = re.compile(r"/(ld-linux.*|lib(c|m|dl|rt|pthread|resolv|util))\.so")


class PackageTest(CommandTest):
    def succeed(self, *command, **options):
        result = call(*command, **options)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return result.stdout

    def test_install_use_and_remove(self):
        prefix = self.folder / "préfixe with spaces"
        self.succeed(sys.executable, "-B", PACKAGE, STEPWELL.parent.parent, "--install", prefix)
        home = prefix / "lib/stepwell"
        programs = [home / "bin/stepwell", *home.glob("libexec/*"), *home.glob("lib/qt6/*/*/*.so")]
        for library in set(re.findall(r"=> (.*?)(?: \(0x.*)?\n", self.succeed("ldd", *programs))):
            self.assertTrue(library.startswith(str(home)) or GLIBC.search(library), library)
        for package in "libtensorflow_cc", "qt6-main", "lld", "graphviz", "freetype", "libstdcxx":
            self.assertTrue(any((home / "share/licenses" / package).iterdir()), package)

        bare = {"env": {"HOME": str(self.folder), "PATH": "/nowhere"}, "cwd": self.folder}
        stepwell, sample = prefix / "bin/stepwell", home / "share/stepwell/samples/dense"
        self.succeed(stepwell, "validate", sample, **bare)
        self.succeed(
            stepwell, "compile", home / "share/stepwell/samples/matmul.mlir", "-o", "out", **bare
        )
        self.succeed(stepwell, sample, "--screenshot", "window.png", **bare)
        self.assertGreater((self.folder / "window.png").stat().st_size, 30_000)

        completion = prefix / "share/bash-completion/completions/stepwell"
        script = 'source "$0"; COMP_WORDS=(stepwell run --pre); COMP_CWORD=2; '
        script += '_stepwell; echo "$COMPREPLY"'
        self.assertEqual(self.succeed("bash", "-c", script, completion), "--preset\n")
        self.assertIn(r"\-\-pipeline TEXT", (prefix / "share/man/man1/stepwell.1").read_text())

        self.succeed(home / "install.sh", "--remove")
        self.assertEqual(
            [path for path in prefix.rglob("*stepwell*") if "mime" not in path.parts], []
        )


if __name__ == "__main__":
    unittest.main()
