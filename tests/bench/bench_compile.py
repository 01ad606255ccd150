"""Time and memory from a SavedModel to an executable, beside stock MLIR tools."""

from collections.abc import Iterator
from pathlib import Path

from measuring import TOOLS, Figure, Setup, timed

STOCK_PASSES = [
    "--one-shot-bufferize=bufferize-function-boundaries",
    "--convert-linalg-to-affine-loops",
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
]


def stock_tools(setup: Setup, model: Path) -> tuple[float, float]:
    """From linalg to an object file. Their part above linalg is not counted."""
    linalg, llvm, ir, code = (setup.scratch / name for name in ("a.mlir", "b.mlir", "c.ll", "d.o"))
    timed(setup.stepwell, "run", model, "--target", "linalg", "-o", linalg)
    costs = [
        timed(TOOLS / "mlir-opt", linalg, *STOCK_PASSES, "-o", llvm),
        timed(TOOLS / "mlir-translate", "--mlir-to-llvmir", llvm, "-o", ir),
        timed(TOOLS / "clang", "-O2", "-w", "-c", ir, "-o", code),
    ]
    return sum(cost.seconds for cost in costs), max(cost.gigabytes for cost in costs)


def measure(setup: Setup) -> Iterator[Figure]:
    model = setup.resnet
    ours = timed(setup.stepwell, "compile", model, "-o", setup.scratch / "out")
    seconds, gigabytes = stock_tools(setup, model) if setup.slow_peers else (None, None)
    peer = "stock tools, from linalg on"
    yield Figure("SavedModel to executable", "s", ours.seconds, 30, peer, seconds)
    yield Figure("Peak memory of all processes", "GB", ours.gigabytes, 3, peer, gigabytes)
