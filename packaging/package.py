"""Makes the relocatable archive, or installs what would be in it. `./run` calls this."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from stage import stage


def write_archive(root: Path, archive: Path) -> None:
    plain = root.with_name("archive.tar")
    anyones = ["--owner=0", "--group=0", "--numeric-owner", "--mode=a+rX,go-w"]
    command = ["tar", "--create", "--sort=name", *anyones, "--file", plain.name, root.name]
    subprocess.run(command, cwd=root.parent, check=True)
    size = plain.stat().st_size
    subprocess.run(["libdeflate-gzip", "-6", plain], check=True)
    plain.with_suffix(".tar.gz").replace(archive)
    print(
        f"Wrote {archive}: {archive.stat().st_size / 1e6:.0f} MB, and {size / 1e6:.0f} MB unpacked"
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a finished build")
    parser.add_argument("--install", type=Path, metavar="PREFIX")
    args = parser.parse_args()
    build = args.build.resolve()
    version = subprocess.check_output([build / "bin/stepwell", "--version"], text=True).split()[-1]
    with tempfile.TemporaryDirectory(dir=build) as scratch:
        root = Path(scratch) / f"stepwell-{version}"
        stage(build, root)
        if args.install:
            return subprocess.run([root / "install.sh", args.install], check=False).returncode
        write_archive(root, build / f"{root.name}-linux-x86_64.tar.gz")
    return 0


if __name__ == "__main__":
    sys.exit(main())
