"""Gathers a finished build, and what it needs of the environment, in one relocatable folder."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import shell_help

HERE = Path(__file__).resolve().parent
ENVIRONMENT = Path(sys.prefix).resolve()
# What is opened by name at run time, and so is not among any program's libraries.
LOADED = [
    "lib/qt6/plugins/platforms/libqxcb.so",
    "lib/qt6/plugins/platforms/libqwayland.so",
    "lib/qt6/plugins/platforms/libqoffscreen.so",
    "lib/qt6/plugins/platforminputcontexts/libcomposeplatforminputcontextplugin.so",
    "lib/qt6/plugins/platforminputcontexts/libibusplatforminputcontextplugin.so",
    "lib/qt6/plugins/platformthemes/libqxdgdesktopportal.so",
    "lib/qt6/plugins/wayland-shell-integration/libxdg-shell.so",
    "lib/qt6/plugins/wayland-decoration-client/libbradient.so",
    "lib/qt6/plugins/iconengines/libqsvgicon.so",
    "lib/qt6/plugins/imageformats/libqsvg.so",
]
DATA = [
    "fonts/Ubuntu-R.ttf",
    "fonts/Ubuntu-B.ttf",
    "fonts/SourceCodePro-Regular.ttf",
    "fonts/SourceCodePro-Bold.ttf",
    "share/X11/xkb",
    "share/X11/locale",
]
# Packages that leave no file of their own: their code is linked in, or they hold a licence.
LINKED_IN = [
    "lld",
    "mlir",
    "compiler-rt",
    "sysroot_linux-64",
    "flatbuffers",
    "xxhash",
    "freetype",
    "tensorflow-base",
]
# Below this, symbols are not worth the risk that a library's patched headers confuse the stripper.
STRIPPED_FROM_BYTES = 8_000_000


def libraries_of(programs: list[Path]) -> set[Path]:
    """Those from the environment, under the names by which they are asked for."""
    listing = subprocess.check_output(["ldd", *programs], text=True)
    if missing := re.findall(r"(\S+) => not found", listing):
        sys.exit(f"error: the build needs {', '.join(missing)}, which is gone; run ./run again")
    found = (Path(path) for path in re.findall(r"=> (/.*) \(0x", listing))
    plain = {path.parent.resolve() / path.name for path in found}
    return {path for path in plain if path.is_relative_to(ENVIRONMENT)}


def copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(
            source, target, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__")
        )
    elif ".so" in source.suffixes and source.stat().st_size >= STRIPPED_FROM_BYTES:
        subprocess.run(["llvm-strip", "--strip-unneeded", source, "-o", target], check=True)
    else:
        shutil.copy(source, target)


def copy_program(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run(["llvm-strip", "--strip-unneeded", source, "-o", target], check=True)
    subprocess.run(
        ["patchelf", "--set-rpath", "$ORIGIN:$ORIGIN/../lib:$ORIGIN/../lib/graphviz", target],
        check=True,
    )


def copy_licences(bundled: set[Path], folder: Path) -> None:
    """Of each package that owns a bundled file, from the installer's copy of the package."""
    names = {path.resolve().relative_to(ENVIRONMENT) for path in bundled}
    rows = []
    for record in sorted((ENVIRONMENT / "conda-meta").glob("*.json")):
        package = json.loads(record.read_text())
        files = set(map(Path, package["files"]))
        if package["name"] not in LINKED_IN and not any(
            names & {file, *file.parents} for file in files
        ):
            continue
        unpacked = Path(package["extracted_package_dir"])
        if not unpacked.is_dir():
            sys.exit(
                f"error: the licence of {package['name']} was in {unpacked}, which is gone. "
                f"Delete {ENVIRONMENT}, and ./run fetches the packages again"
            )
        if (unpacked / "info/licenses").is_dir():
            copy(unpacked / "info/licenses", folder / package["name"])
        for file in files:
            if file.is_relative_to("share/licenses"):
                copy(ENVIRONMENT / file, folder / package["name"] / file.name)
        rows.append(f"{package['name']} {package['version']}: {package.get('license', '')}\n")
    heading = (
        "Stepwell holds parts of these conda-forge packages, whose recipes name their sources."
    )
    (folder / "README").write_text(heading + "\n\n" + "".join(rows))
    copy(HERE.parent / "LICENSE", folder / "stepwell/LICENSE")


def stage(build: Path, root: Path) -> None:
    catalogues = set((build / "libexec").glob("*.catalogue"))
    programs = [build / "bin/stepwell", *sorted({*(build / "libexec").iterdir()} - catalogues)]
    for catalogue in catalogues:
        copy(catalogue, root / catalogue.relative_to(build))
    for program in programs:
        copy_program(program, root / program.relative_to(build))
    for folder in "lib/stepwell", "share/stepwell":
        copy(build / folder, root / folder)

    loaded = [ENVIRONMENT / name for name in LOADED]
    bundled = libraries_of(programs + loaded) | {*loaded, *(ENVIRONMENT / name for name in DATA)}
    for path in bundled:
        copy(path, root / path.relative_to(ENVIRONMENT))
    copy_licences(bundled, root / "share/licenses")

    copy(HERE / "files", root)
    copy(
        HERE.parent / "resources/icons/stepwell.svg",
        root / "share/icons/hicolor/scalable/apps/stepwell.svg",
    )
    for name in "README.md", "CHANGELOG.md", "LICENSE", "docs":
        copy(HERE.parent / name, root / "share/doc/stepwell" / name)
    shell_help.write_all(build / "bin/stepwell", root / "share")
