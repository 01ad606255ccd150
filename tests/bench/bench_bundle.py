"""The memory of a bundle and of a program, beside the least that the model allows."""

import re
from collections.abc import Iterator

import numpy as np
from measuring import Figure, Setup, timed


def measure(setup: Setup) -> Iterator[Figure]:
    model = setup.resnet
    timed(setup.stepwell, "compile", model, "--emit", "shared", "-o", setup.scratch)
    header = (setup.scratch / "model.h").read_text()
    # The bound counts the inputs and outputs, which lie in the mutable region.
    planned = sum(map(int, re.findall(r"(?:ACTIVATIONS|MUTABLE)_MEM_SIZE (\d+)", header)))
    cost = setup.report("inspect", model)["cost"]
    live = float(cost["peak_activation_bytes"]["value"])
    title = f"Planned tensors, {planned / 1e6:.2f} MB, over the {live / 1e6:.2f} MB alive at once"
    yield Figure(title, "times", planned / live, 1.5)

    timed(setup.stepwell, "compile", model, "-o", setup.scratch)
    np.save(setup.scratch / "x.npy", np.zeros((1, 224, 224, 3), "f4"))
    peak = timed(setup.scratch / "model", setup.scratch / "x.npy", "--bench", 5).gigabytes * 1e9
    weights = float(cost["weight_bytes"]["value"])
    yield Figure("The program's peak memory beyond the weights", "MB", (peak - weights) / 1e6, 40)
