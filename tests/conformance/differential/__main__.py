"""Compiles seeded small models by both routes, and compares them with their formats' runtimes.

A case is named FORMAT/OP/SEED. Give that name to run it alone.
"""

import argparse
import random
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from fnmatch import fnmatchcase
from itertools import batched, count, islice
from pathlib import Path

from cases import Case
from references import FORMATS, References, format_named, generate
from trials import ROUTES, Kind, Route, Trial, prepare

# Compile time grows faster than a model does.
BATCH = 40
# A round of an op has so many seeds, and takes the first whose types the runtime has a kernel for.
SEEDS_PER_ROUND = 20


def ops_matching(patterns: list[str]) -> list[str]:
    formats = [f for f in FORMATS if any(fnmatchcase(f, p.split("/")[0]) for p in patterns)]
    ops = [f"{name}/{op}" for name in formats for op in format_named(name).generators]
    return [op for op in ops if any(fnmatchcase(op, p) or op.startswith(p + "/") for p in patterns)]


def draw(ops: list[str], first_round: int, references: References) -> Iterator[Trial]:
    """Each round has a case for every op, in an order of its own."""
    for number in count(first_round):
        seeds = range(number * SEEDS_PER_ROUND, (number + 1) * SEEDS_PER_ROUND)
        drawn = 0
        for op in random.Random(number).sample(ops, len(ops)):
            trials = (prepare(generate(f"{op}/{seed}"), references) for seed in seeds)
            if trial := next(filter(None, trials), None):
                drawn += 1
                yield trial
            else:
                print(f"skipped  {op}: its runtime takes none of the seeds from {seeds[0]}")
        if not drawn:
            return


def describe(case: Case) -> None:
    for tensor in case.tensors:
        print(f"{tensor.name}: {tensor.dtype}{tensor.shape}", tensor.scale or "")
        for array in tensor.feeds:
            print("   ", *array.ravel()[:40])
    for node in case.nodes:
        names = [getattr(operand, "name", None) for operand in node.inputs]
        print(node.op, names, node.attributes, f"(version {case.version})")


def judge(trials: list[Trial], args: argparse.Namespace, references: References) -> None:
    groups = defaultdict(list)
    for trial in trials:
        groups[trial.case.format, trial.case.version].append(trial)
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for batch in (batch for group in groups.values() for batch in batched(group, BATCH)):
            for preset in args.preset or ROUTES:
                if rest := [trial for trial in batch if trial.verdict.kind < Kind.REFUSED]:
                    Route(args.stepwell, preset, folder, references).judge(rest)
            for trial in batch:
                if trial.verdict.kind >= (Kind.DISPUTED if args.verbose else Kind.BROKE):
                    kind = trial.verdict.kind.name.lower()
                    print(f"{kind:9}{trial.case.name} {trial.verdict.detail}", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(prog="differential", description=__doc__)
    parser.add_argument("stepwell", type=Path)
    parser.add_argument("names", nargs="*", help="cases, or formats, or patterns as onnx/Reduce*")
    parser.add_argument("--count", type=int, help="of cases; by default one for each op")
    parser.add_argument("--round", type=int, default=0, help="the first round of seeds")
    parser.add_argument("--preset", action="append", choices=ROUTES, help="by default both")
    parser.add_argument("--keep", type=Path, help="a folder for the last model and its program")
    parser.add_argument("--verbose", action="store_true", help="list refusals and disputes too")
    args = parser.parse_intermixed_args()
    named = [generate(name) for name in args.names if name.count("/") == 2]
    ops = [] if named else ops_matching(args.names or ["*"])
    with closing(References(verbose=bool(named))) as references:
        if named:
            trials = list(filter(None, (prepare(case, references) for case in named)))
        else:
            trials = list(islice(draw(ops, args.round, references), args.count or len(ops)))
        if len(named) == 1:
            describe(named[0])
        judge(trials, args, references)
    counts = Counter(trial.verdict.kind for trial in trials)
    print(f"{len(trials)} cases:", ", ".join(f"{counts[k]} {k.name.lower()}" for k in Kind))
    return 1 if counts[Kind.WRONG] or counts[Kind.BROKE] or not trials else 0


if __name__ == "__main__":
    sys.exit(main())
