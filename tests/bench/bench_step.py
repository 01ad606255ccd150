"""What a step costs beyond its pass, beside TensorFlow's text API."""

import json
import statistics
import time

from measuring import Figure, timed


def measure(setup):
    import tensorflow as tf

    model = setup.models / "resnet50"
    report = timed(setup.stepwell, "run", model, "--preset", "to-llvm", "--json").output
    steps = json.loads(report)["steps"]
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
