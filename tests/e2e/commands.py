"""Calls the stepwell program and the stock tools, for every end-to-end test."""

import json
import os
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
STEPWELL = Path(os.environ["STEPWELL"])
BUILD = STEPWELL.parent.parent
SAMPLES = BUILD / "share/stepwell/samples"
CORPUS = ROOT.parent / "shared/corpus"
# The tests run in the project's environment, which has the stock tools.
TOOLS = Path(sys.prefix) / "bin"
# The search for fixes takes seconds, which only its own tests should spend.
NO_FIXES = "--fix-time=0"

needs_corpus = unittest.skipUnless(CORPUS.is_dir(), "../shared is absent")

Ended = subprocess.CompletedProcess[str]


def call(*command: object, **options: Any) -> Ended:
    words = list(map(str, command))
    return subprocess.run(words, capture_output=True, text=True, check=False, **options)


def expect(*command: object, code: int = 0, **options: Any) -> Ended:
    """Fails the test, with all that the command said, if it exits with another code."""
    ended = call(*command, **options)
    if ended.returncode != code:
        said = ended.stdout + ended.stderr
        raise AssertionError(f"{ended.args} gave {ended.returncode}, not {code}:\n{said}")
    return ended


def is_running(pid: str) -> bool:
    try:
        return "(zombie)" not in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return False


class CommandTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name: str, content: str | bytes) -> Path:
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def script(self, name: str, body: str) -> Path:
        path = self.write(name, f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return path

    def stepwell(self, *words: object, code: int = 0) -> Ended:
        return expect(STEPWELL, *words, code=code)

    def report(self, *words: object, code: int = 0) -> Any:
        return json.loads(self.stepwell(*words, "--json", code=code).stdout)

    def assert_refused(self, words: Any, *mentions: object) -> None:
        """Exit code 2, with one message that holds the mentions in this order."""
        message = self.stepwell(*words, code=2).stderr
        self.assertTrue(message.startswith("stepwell: "), message)
        self.assertEqual(message.count("stepwell: "), 1, message)
        rest = message
        for mention in map(str, mentions):
            self.assertIn(mention, rest, message)
            rest = rest.partition(mention)[2]

    def assert_all_end(self, *pids: str) -> None:
        patience = time.monotonic() + 60
        while any(map(is_running, pids)) and time.monotonic() < patience:
            time.sleep(0.01)
        self.assertEqual(list(filter(is_running, pids)), [])
