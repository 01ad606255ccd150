"""Finding a fault that is planted in one step of to-cpu, with its op."""

from collections.abc import Iterator

from measuring import Figure, Setup, timed


def measure(setup: Setup) -> Iterator[Figure]:
    small = setup.stepwell.parents[1] / "share/stepwell/samples/matmul.mlir"
    for title, model, step, limit in [
        ("ResNet-50, in tf", setup.resnet, "stepwell-prepare-entry", 120),
        ("ResNet-50, in HLO", setup.resnet, "xla-legalize-tf", 120),
        ("ResNet-50, in linalg", setup.resnet, "stepwell-fuse-elementwise", 120),
        ("ResNet-50, in the llvm dialect", setup.resnet, "convert-to-llvm", 120),
        ("a small function", small, "linalg-generalize-named-ops", 10),
    ]:
        output = timed(setup.stepwell.with_name("fault_bench"), model, step).output
        seconds = {name: float(value) for name, value in map(str.split, output.splitlines())}
        peer = "validating without the fault"
        yield Figure(f"A fault in {title}", "s", seconds["search"], limit, peer, seconds["clean"])
