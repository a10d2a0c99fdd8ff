"""Copy the made-up example files that the manual uses into a folder.

examples:
  pulsecrete examples
  pulsecrete examples practice

A file that is already in the folder is left as it is.
"""

import shutil
from argparse import ArgumentParser, Namespace
from pathlib import Path

from pulsecrete.commands.options import say
from pulsecrete.core.errors import InputError
from pulsecrete.core.files import replacing
from pulsecrete.core.notes import plural

_PACKAGE = Path(__file__).parents[1]
_IN_A_WHEEL = _PACKAGE / "examples"
_IN_A_CHECKOUT = _PACKAGE.parents[1] / "examples"
_MADE_BY_RUNNING_THEM = {"node_modules", "model", "__pycache__"}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        nargs="?",
        type=Path,
        default=Path("examples"),
        metavar="FOLDER",
        help="default: %(default)s",
    )


def run(args: Namespace) -> int:
    originals = _IN_A_WHEEL if _IN_A_WHEEL.is_dir() else _IN_A_CHECKOUT
    copies = {file: args.folder / file.relative_to(originals) for file in _files_in(originals)}
    missing = {original: copy for original, copy in copies.items() if not copy.exists()}
    for original, copy in missing.items():
        try:
            copy.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot make the folder {copy.parent}: {error.strerror}.") from error
        with replacing(copy) as draft:
            shutil.copyfile(original, draft)
    say(f"The examples are in {args.folder}. Copied {plural(len(missing), 'file')}.")
    for original, copy in copies.items():
        if not copy.is_file() or copy.read_bytes() != original.read_bytes():
            say(f"Kept your {copy}, which differs from the example of that name.")
    return 0


def _files_in(folder: Path) -> list[Path]:
    files = []
    for entry in sorted(folder.iterdir()):
        if entry.name not in _MADE_BY_RUNNING_THEM:
            files += _files_in(entry) if entry.is_dir() else [entry]
    return files
