"""Checks the project's includes against cmake/folders.txt, and for cycles between files."""

import graphlib
import re
from collections.abc import Iterator
from pathlib import Path

INCLUDE = re.compile(r'^\s*#\s*include\s*(["<])([^">]+)', re.MULTILINE)
# Only these folders may see MLIR, XLA and TensorFlow, since the app's process has none of them.
COMPILER_FOLDERS = ("core/engine", "pipelines/passes")
COMPILER_HEADERS = ("mlir/", "mlir-c/", "xla/", "tensorflow/core/")


def allowed_folders(table: Path) -> dict[str, set[str]]:
    """For each folder of the table, all that it may include, itself among them."""
    allowed: dict[str, set[str]] = {}
    for line in table.read_text().splitlines():
        if line and not line.startswith("#"):
            folder, _, uses = line.partition(":")
            allowed[folder] = {folder}.union(*(allowed[use] for use in uses.split()))
    return allowed


def faults(root: Path) -> Iterator[str]:
    """A line for each include that breaks a rule, and for one cycle if there are any."""
    allowed = allowed_folders(root / "cmake/folders.txt")
    tops = sorted({folder.split("/")[0] for folder in allowed})

    def folder_of(name: Path) -> str | None:
        return next((str(parent) for parent in name.parents if str(parent) in allowed), None)

    # A header and the source beside it count as one file.
    graph: dict[Path, set[Path]] = {}
    for path in sorted(path for top in tops for path in (root / top).rglob("*")):
        if path.suffix not in (".c", ".cpp", ".h"):
            continue
        name = path.relative_to(root)
        folder = folder_of(name)
        if folder is None:
            yield f"{name}: its folder is not in cmake/folders.txt"
            continue
        for bracket, header in INCLUDE.findall(path.read_text()):
            if header.startswith(COMPILER_HEADERS) and not folder.startswith(COMPILER_FOLDERS):
                yield f"{name}: {folder} may not include {header}, which only engines can link"
            beside = (path.parent / header).resolve()
            is_relative = bracket == '"' and beside.is_file()
            included = beside.relative_to(root.resolve()) if is_relative else Path(header)
            if included.parts[0] not in (*tops, "tests"):
                continue
            if folder_of(included) not in allowed[folder]:
                yield f"{name}: {folder} may not include {included}; see cmake/folders.txt"
            if included.with_suffix("") != name.with_suffix(""):
                graph.setdefault(name.with_suffix(""), set()).add(included.with_suffix(""))
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as cycle:
        yield "these files include each other: " + " -> ".join(map(str, reversed(cycle.args[1])))


def check_includes(root: Path) -> bool:
    print("==> includes", flush=True)
    found = list(faults(root))
    for fault in found:
        print(fault, flush=True)
    return not found
