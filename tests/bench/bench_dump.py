"""How soon the first step of a 200 MB log is there, beside mlir-opt reading all its dumps."""

from collections.abc import Iterator
from pathlib import Path

from measuring import TOOLS, Figure, Setup, timed

OPS = 10_000
LOG_BYTES = 200_000_000


def write_log(setup: Setup) -> Path:
    """What mlir-opt prints for one pass on a long function, over and over."""
    source, tree = setup.scratch / "long.mlir", setup.scratch / "long-dumps"
    body = "".join(f"  %{i + 1} = arith.mulf %{i}, %a : tensor<8x8xf32>\n" for i in range(OPS))
    source.write_text(
        "func.func @f(%a: tensor<8x8xf32>) -> tensor<8x8xf32> {\n"
        f"  %0 = math.exp %a : tensor<8x8xf32>\n{body}  return %{OPS} : tensor<8x8xf32>\n}}\n"
    )
    timed(
        TOOLS / "mlir-opt",
        source,
        "--cse",
        "--mlir-print-ir-after-all",
        f"--mlir-print-ir-tree-dir={tree}",
    )
    dump = next(tree.rglob("*.mlir")).read_text()
    log = setup.scratch / "long.log"
    with log.open("w") as file:
        file.writelines([dump] * (LOG_BYTES // len(dump) + 1))
    return log


def measure(setup: Setup) -> Iterator[Figure]:
    log = write_log(setup)
    own = timed(setup.stepwell, "run", log, "--from=0")
    with log.open() as file:
        header = file.readline().strip()
    peer = timed(TOOLS / "mlir-opt", log, f"--split-input-file={header}", "-o", "/dev/null")
    yield Figure("First step of a 200 MB log", "s", own.seconds, 2, "mlir-opt", peer.seconds)
    small = timed(setup.stepwell, "run", setup.scratch / "long.mlir", "--pipeline=")
    extra = max(own.gigabytes - small.gigabytes, 0) * 1000
    yield Figure("Memory for that log, beyond one module's", "MB", extra, 50)
