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

from pulsecrete.commands.api import say
from pulsecrete.core.api import VISUAL_CPP, InputError, replacing_folder

_GLIBC = ("_2_31", "_2_28", "_2_27", "_2_17", "2014")
PLATFORMS = {
    "linux-aarch64": [f"manylinux{glibc}_aarch64" for glibc in _GLIBC],
    "linux-x86-64": [f"manylinux{glibc}_x86_64" for glibc in _GLIBC],
    "macos-arm64": ["macosx_14_0_arm64"],
    "windows": ["win_amd64"],
}
_FIELD_FILES = Path(__file__).parents[1] / "field"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("platform", choices=PLATFORMS)
    parser.add_argument("--out", type=Path, required=True, metavar="FOLDER", help="a new folder")
    parser.add_argument("--python", default="3.11", metavar="VERSION", help="default: %(default)s")
    parser.add_argument(
        "--source",
        type=Path,
        default=Path(),
        metavar="PATH",
        help="Pulsecrete's folder, or its wheel",
    )


def run(args: Namespace) -> int:
    is_wheel = args.source.suffix == ".whl" and args.source.is_file()
    if not is_wheel and not (args.source / "runtime" / "pulsecrete").is_dir():
        raise InputError(
            "Run this in the Pulsecrete folder, or name that folder or its wheel with --source."
        )
    if args.out.exists():
        raise InputError(f"{args.out} exists. Choose a new folder.")
    say("Collecting wheels...")
    with TemporaryDirectory() as scratch, replacing_folder(args.out) as draft:
        for file in _FIELD_FILES.glob("[!_]*"):
            shutil.copyfile(file, draft / file.name)
        pip = _new_pip(Path(scratch))
        _run(*pip, "wheel", "--no-deps", "--wheel-dir", scratch, args.source.resolve())
        (wheel,) = Path(scratch).glob("*.whl")
        wanted = [f"{wheel}[devices]"]
        if args.platform == "windows":
            # pip judges a dependency's conditions by this computer, and would miss Windows's own.
            wanted.append("colorama")
        target = [f"--platform={tag}" for tag in PLATFORMS[args.platform]]
        target += ["--python-version", args.python, "--only-binary=:all:"]
        _run(*pip, "download", *target, "--dest", draft / "wheels", *wanted)
    say(f"Wrote {args.out}. Copy it over, and there run install.py with Python {args.python}.")
    if args.platform == "windows":
        say(f"That computer also needs {VISUAL_CPP}. Take its installer along.")
    return 0


def _new_pip(scratch: Path) -> list[str | Path]:
    """The command that runs pip in a new environment, as those of uv and pipx lack it."""
    _run(sys.executable, "-m", "venv", scratch / "env")
    programs = scratch / "env" / ("Scripts" if sys.platform == "win32" else "bin")
    return [programs / "python", "-m", "pip"]


def _run(*command: str | Path) -> None:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise InputError(f"The wheels cannot be collected:\n{(done.stderr or done.stdout)[-1500:]}")
