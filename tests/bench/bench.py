"""Runs the benchmarks, each beside its peer. `./run bench` calls this.

A benchmark is a file bench_NAME.py in this folder, whose measure(setup) yields Figures.
"""

import argparse
import importlib
import os
import sys
import tempfile
from pathlib import Path

from measuring import Setup

HERE = Path(__file__).parent


def main() -> int:
    names = sorted(path.stem.removeprefix("bench_") for path in HERE.glob("bench_*.py"))
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__.splitlines()[0])
    parser.add_argument("models", type=Path, help="the folder that holds the SavedModel resnet50")
    parser.add_argument("--only", action="append", choices=names, help="run this benchmark alone")
    parser.add_argument("--slow-peers", action="store_true", help="add the peers that take minutes")
    args = parser.parse_args()
    if not (args.models / "resnet50/saved_model.pb").exists():
        parser.error(f"{args.models} has no resnet50; docs/performance.md says how to make it")

    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}", flush=True)
    missed = False
    for name in args.only or names:
        with tempfile.TemporaryDirectory() as scratch:
            setup = Setup(Path(os.environ["STEPWELL"]), args.models, Path(scratch), args.slow_peers)
            for figure in importlib.import_module(f"bench_{name}").measure(setup):
                print(figure, flush=True)
                missed |= figure.missed
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
