"""List the symbols that some objects need and that libtensorflow_cc has but does not export."""

import argparse
import subprocess
from collections.abc import Iterator
from pathlib import Path

ANCHOR = "TF_NewGraph"


def symbols(nm: str, *arguments: str) -> Iterator[list[str]]:
    """Yield each symbol as its name, its kind, and its address if it has one."""
    listing = subprocess.run(
        [nm, "--portability", "--no-sort", *arguments], check=True, capture_output=True, text=True
    )
    for line in listing.stdout.splitlines():
        if len(fields := line.split()) > 1:
            yield [fields[0].partition("@")[0], *fields[1:]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nm", required=True)
    parser.add_argument("--libraries", nargs="+", required=True, help="libtensorflow_cc first")
    parser.add_argument("--objects", nargs="+", required=True)
    parser.add_argument("--output", type=Path, required=True)
    options = parser.parse_args()

    objects = [path for path in options.objects if path.endswith(".o")]
    needed = {name for name, *_ in symbols(options.nm, "--undefined-only", *objects)}
    needed -= {name for name, *_ in symbols(options.nm, "--defined-only", *objects)}
    needed -= {name for name, *_ in symbols(options.nm, "-D", *options.libraries)}
    needed = {name for name in needed if name.startswith("_Z")} | {ANCHOR}

    library = Path(options.libraries[0])
    found: dict[str, tuple[str, int]] = {}
    for name, kind, *rest in symbols(options.nm, "--defined-only", str(library)):
        if name in needed:
            if name in found:
                raise SystemExit(f"{library.name} has more than one {name}")
            found[name] = (kind, int(rest[0], 16))

    lines = [f"LIBRARY({found.pop(ANCHOR)[1]:#x})"]
    with library.open("rb") as image:
        for number, (name, (kind, offset)) in enumerate(sorted(found.items())):
            # Code is mapped at its offset in the file, and is never relocated.
            image.seek(offset)
            start = int.from_bytes(image.read(8), "little") if kind == "t" else 0
            lines.append(f'HIDDEN({number}, "{name}", {offset:#x}, {start:#x}ULL)')
    options.output.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
