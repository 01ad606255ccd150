"""Fail if a pass that a Passes.td declares is in no RUN line of a lit test."""

import re
import sys
from pathlib import Path

TESTS = Path(__file__).resolve().parent
ROOT = TESTS.parents[1]


def main() -> None:
    declared = {
        name
        for folder in ("core", "pipelines")
        for table in (ROOT / folder).rglob("Passes.td")
        for name in re.findall(r'Pass<"([\w-]+)"', table.read_text())
    }
    if not declared:
        sys.exit("No Passes.td declares a pass.")
    tested = {
        word.lstrip("-")
        for test in TESTS.rglob("*.mlir")
        for command in re.findall(r"^// RUN:(.*)", test.read_text(), re.MULTILINE)
        for word in re.findall(r"[\w-]+", command)
    }
    if untested := sorted(declared - tested):
        sys.exit(f"These passes have no lit test in tests/passes: {', '.join(untested)}")


if __name__ == "__main__":
    main()
