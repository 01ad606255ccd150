"""Reducing ResNet-50 under the flags of a forum question, which leave its variables behind."""

from collections.abc import Iterator

from measuring import Figure, Setup, timed

FLAGS = (
    "-tf-executor-island-coarsening -canonicalize --tf-device-decompose-resource-ops-in-cluster "
    "-tf-promote-resources-to-args --tf-promote-var-handles-to-args "
    "--tf-readonly-references-to-resources --tf-resource-device-inference "
    "--tf-resource-op-lifting-for-main-function --tf-parallel-execute-to-islands -canonicalize "
    "--xla-legalize-tf"
)


def measure(setup: Setup) -> Iterator[Figure]:
    model, file = setup.resnet, setup.scratch / "reduced.mlir"
    cost = timed(setup.stepwell, "reproduce", model, "--pipeline", FLAGS, "--reduce", "-o", file)
    yield Figure("Reducing", "s", cost.seconds, 60)
    yield Figure("The reduced file", "bytes", file.stat().st_size, 4096)
