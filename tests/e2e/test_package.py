"""The installed copy: that it needs nothing of the build or the environment, and leaves cleanly."""

import os
import re
import shutil
import sys
import unittest

from commands import BUILD, ROOT, STEPWELL, TOOLS, CommandTest, expect

PACKAGE = ROOT / "packaging/package.py"
GLIBC = re.compile(r"/(ld-linux.*|lib(c|m|dl|rt|pthread|resolv|util))\.so")


# Zsh completes only in a terminal. This types $1 and a tab, and prints what then stands there.
ZSH_COMPLETES = r"""
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell "fpath+=(zsh/site-functions); autoload compinit; compinit -u -D"
zpty -w shell 'stepwell() { print -r "<$*>DO"NE }; print REA"DY"'
zpty -r shell said '*READY*'
zpty -w shell "$1"$'\t'
zpty -r shell said '*DONE*'
print -r -- $said
"""


class Completions(CommandTest):
    def setUp(self):
        super().setUp()
        sys.path.append(str(PACKAGE.parent))
        import shell_help

        shell_help.write_all(STEPWELL, self.folder)
        self.write("model.onnx", "")

    def check(self, shell, script):
        """The script gets a line that ends in a part of a word, and prints the whole word."""
        if not shutil.which(shell):
            self.skipTest(f"needs {shell}")
        environment = {"HOME": str(self.folder), "PATH": os.environ["PATH"], "TERM": "dumb"}
        for line, word in ("rep", "reproduce"), ("run --pre", "--preset"), ("mod", "model.onnx"):
            words = shell, "-c", script, shell, f"stepwell {line}"
            said = expect(*words, cwd=self.folder, env=environment, timeout=60).stdout
            self.assertIn(word, said)

    def test_bash(self):
        script = "source bash-completion/completions/stepwell; COMP_WORDS=($1); "
        script += 'COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _stepwell; echo "$COMPREPLY"'
        self.check("bash", script)

    def test_zsh(self):
        self.check("zsh", ZSH_COMPLETES)

    def test_fish(self):
        self.check("fish", "source fish/vendor_completions.d/stepwell.fish; complete -C $argv[2]")


class PackageTest(CommandTest):
    def test_install_use_and_remove(self):
        prefix = self.folder / "préfixe with spaces"
        expect(sys.executable, "-B", PACKAGE, BUILD, "--install", prefix)
        home = prefix / "lib/stepwell"
        engines = set(home.glob("libexec/*")) - set(home.glob("libexec/*.catalogue"))
        programs = [home / "bin/stepwell", *engines, *home.glob("lib/qt6/*/*/*.so")]
        for library in set(re.findall(r"=> (.*?)(?: \(0x.*)?\n", expect("ldd", *programs).stdout)):
            self.assertTrue(library.startswith(str(home)) or GLIBC.search(library), library)
        for package in "libtensorflow_cc", "qt6-main", "lld", "graphviz", "freetype", "libstdcxx":
            self.assertTrue(any((home / "share/licenses" / package).iterdir()), package)

        bare = {"env": {"HOME": str(self.folder), "PATH": "/nowhere"}, "cwd": self.folder}
        stepwell, sample = prefix / "bin/stepwell", home / "share/stepwell/samples/dense"
        expect(stepwell, "validate", sample, **bare)
        expect(
            stepwell, "compile", home / "share/stepwell/samples/matmul.mlir", "-o", "out", **bare
        )
        expect(stepwell, sample, "--screenshot", "window.png", **bare)
        self.assertGreater((self.folder / "window.png").stat().st_size, 30_000)

        # As on a system without fonts.
        fonts = home / "etc/fonts.conf"
        fonts.write_text(fonts.read_text().replace("/etc/fonts", "/nowhere"))
        alone = bare["env"] | {"FONTCONFIG_FILE": fonts}
        bold = expect(TOOLS / "fc-match", "Any Sans:bold", "style", "spacing", env=alone).stdout
        self.assertEqual(bold, ":style=Bold\n")

        self.assertIn(r"\-\-pipeline TEXT", (prefix / "share/man/man1/stepwell.1").read_text())

        expect(home / "install.sh", "--remove")
        self.assertEqual(
            [path for path in prefix.rglob("*stepwell*") if "mime" not in path.parts], []
        )


if __name__ == "__main__":
    unittest.main()
