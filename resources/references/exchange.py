"""The side of a reference script that faces Stepwell. README.md has the interface."""

from __future__ import annotations

import contextlib
import importlib
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

NOT_INSTALLED = 3


def import_first(names: Sequence[str]) -> Any:
    for name in names:
        with contextlib.suppress(ImportError):
            return importlib.import_module(name)
    sys.exit(NOT_INSTALLED)


def numbered(names: Sequence[str]) -> list[str]:
    """Tells equal names apart: y, y, y become y, y#1, y#2."""
    repeats = [names[:at].count(name) for at, name in enumerate(names)]
    return [f"{name}#{repeats[at]}" if repeats[at] else name for at, name in enumerate(names)]


def serve(modules: Sequence[str], run: Callable[..., dict[str, Any]]) -> None:
    """Calls run(runtime, model, signature, inputs), with the first of the modules that there is.

    Inputs and outputs are arrays by name. Those that share a name are numbered().
    """
    model, signature, folder, *ports = sys.argv[1:]
    runtime = import_first(modules)
    import numpy as np  # A Python without the runtime may lack it too.

    input_names = [port[3:] for port in ports if port.startswith("in:")]
    output_names = [port[4:] for port in ports if port.startswith("out:")]
    names = numbered(input_names)
    inputs = {name: np.load(Path(folder, f"in{at}.npy")) for at, name in enumerate(names)}
    try:
        outputs = run(runtime, model, signature, inputs)
    except Exception as error:  # The runtimes' errors share no other base.
        sys.exit(" ".join(str(error).split()))
    keys = numbered(output_names)
    for at, name in enumerate(output_names):
        if name in outputs:
            np.save(Path(folder, f"out{at}.npy"), outputs.get(keys[at], outputs[name]))
        else:
            print(f"The runtime does not show '{name}'.")
