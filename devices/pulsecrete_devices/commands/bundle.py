"""Build a folder that installs the station on a computer with no network.

example, in the Pulsecrete folder:
  pulsecrete bundle linux-aarch64 --out for-the-pi

The other computer needs the same Python version, and runs `python install.py` in the folder.
"""

import shutil
import subprocess
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from pulsecrete.commands.options import say
from pulsecrete.errors import InputError

_GLIBC = ("_2_31", "_2_28", "_2_27", "_2_17", "2014")
PLATFORMS = {
    "linux-aarch64": [f"manylinux{glibc}_aarch64" for glibc in _GLIBC],
    "linux-x86-64": [f"manylinux{glibc}_x86_64" for glibc in _GLIBC],
    "windows": ["win_amd64"],
}
_FIELD_FILES = Path(__file__).parents[1] / "field"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("platform", choices=PLATFORMS)
    parser.add_argument("--out", type=Path, required=True, metavar="FOLDER", help="a new folder")
    parser.add_argument("--python", default="3.11", metavar="VERSION", help="default: %(default)s")
    parser.add_argument(
        "--source", type=Path, default=Path(), metavar="FOLDER", help="Pulsecrete's own"
    )


def run(args: Namespace) -> int:
    if not (args.source / "runtime" / "pulsecrete").is_dir():
        raise InputError("Run this in the Pulsecrete folder, or name that folder with --source.")
    if args.out.exists():
        raise InputError(f"{args.out} exists. Choose a new folder.")
    with TemporaryDirectory(dir=args.out.resolve().parent) as scratch:
        draft = Path(scratch) / "bundle"
        shutil.copytree(_FIELD_FILES, draft, ignore=shutil.ignore_patterns("__*"))
        say("Collecting wheels...")
        _pip("wheel", "--no-deps", "--wheel-dir", scratch, args.source.resolve())
        (wheel,) = Path(scratch).glob("*.whl")
        # pip judges a dependency's conditions by this computer, and would miss Windows's own.
        windows_only = ["colorama"] * (args.platform == "windows")
        _pip(
            "download",
            "--only-binary=:all:",
            "--python-version",
            args.python,
            "--dest",
            draft / "wheels",
            *(f"--platform={tag}" for tag in PLATFORMS[args.platform]),
            f"{wheel}[devices]",
            *windows_only,
        )
        draft.rename(args.out)
    say(f"Wrote {args.out}. Copy it over, and there run install.py with Python {args.python}.")
    return 0


def _pip(*arguments: str | Path) -> None:
    done = subprocess.run([sys.executable, "-m", "pip", *arguments], capture_output=True, text=True)
    if done.returncode:
        raise InputError(f"pip {arguments[0]} failed:\n{done.stderr[-1500:]}")
