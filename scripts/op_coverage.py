"""Rewrites the lists of operators in docs/formats.md from the lowerings' own tables."""

import subprocess
import sys
import textwrap
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs/formats.md"
MARK = "<!-- scripts/op_coverage.py writes the rest of this page. -->\n"


def current_page(build: Path) -> str:
    listing = subprocess.check_output([build / "bin/stepwell-opt", "--list-operators"], text=True)
    names: dict[str, list[str]] = {}
    for line in listing.splitlines():
        kind, name = line.split()
        names.setdefault(kind, []).append(f"`{name}`")
    sections = [
        f"\n### {kind}: {len(ops)} operators\n\n{textwrap.fill(', '.join(ops), 110)}\n"
        for kind, ops in names.items()
    ]
    return PAGE.read_text().partition(MARK)[0] + MARK + "".join(sections)


if __name__ == "__main__":
    PAGE.write_text(current_page(Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "build"))
