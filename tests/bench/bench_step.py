"""What a step costs beyond its pass, beside TensorFlow's text API."""

import statistics
import time
from collections.abc import Iterator

from measuring import Figure, Setup, timed


def measure(setup: Setup) -> Iterator[Figure]:
    import tensorflow as tf

    model = setup.resnet
    steps = setup.report("run", model, "--preset", "to-llvm")["steps"]
    passes = [step for step in steps if step["pipeline"]]

    # With no pass to run, all of a call's time is overhead.
    module = setup.scratch / "import.mlir"
    timed(setup.stepwell, "run", model, "--pipeline=", "-o", module)
    text, peer = module.read_text(), []
    for _ in range(3):
        start = time.perf_counter()
        tf.mlir.experimental.run_pass_pipeline(text, "")
        peer.append((time.perf_counter() - start) * 1000)

    for title, chosen in [
        ("Step overhead", passes),
        ("Step overhead, changed steps only", [s for s in passes if s["status"] == "changed"]),
    ]:
        overhead = statistics.median(step["total_ms"] - step["pass_ms"] for step in chosen)
        yield Figure(title, "ms", overhead, 50, "TensorFlow's text API", statistics.median(peer))
