"""A bundle's scratch memory, beside the least that the model's tensors allow."""

import json
import re
from collections.abc import Iterator

from measuring import Figure, Setup, timed


def measure(setup: Setup) -> Iterator[Figure]:
    model = setup.models / "resnet50"
    timed(setup.stepwell, "compile", model, "--emit", "shared", "-o", setup.scratch)
    header = (setup.scratch / "model.h").read_text()
    # The bound counts the inputs and outputs, which lie in the mutable region.
    planned = sum(map(int, re.findall(r"(?:ACTIVATIONS|MUTABLE)_MEM_SIZE (\d+)", header)))
    cost = json.loads(timed(setup.stepwell, "inspect", model, "--json").output)["cost"]
    live = float(cost["peak_activation_bytes"]["value"])
    title = f"Planned tensors, {planned / 1e6:.2f} MB, over the {live / 1e6:.2f} MB alive at once"
    yield Figure(title, "times", planned / live, 1.5)
