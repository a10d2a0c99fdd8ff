"""The options that make a report a firm's own."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pulsecrete.commands.options import parse_pairs
from pulsecrete.core.errors import InputError
from pulsecrete.core.files import refuse_overwriting
from pulsecrete.core.sizes import read_file
from pulsecrete.sheets.reading.sources import encoding_of
from pulsecrete.structures.report.letter import Letter
from pulsecrete.structures.report.pictures import LARGEST_BYTES, LARGEST_MB, Picture, picture_of
from pulsecrete.structures.report.settings import DETAILS


def add_letter(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--detail",
        action="append",
        default=[],
        metavar="NAME=TEXT",
        help=f"for the report's first page: {', '.join(DETAILS)}",
    )
    parser.add_argument(
        "--conclusions", type=Path, metavar="FILE", help="the engineer's, as plain text"
    )
    parser.add_argument(
        "--logo", type=Path, metavar="FILE", help=f"PNG, JPEG or SVG, of {LARGEST_MB} MB at most"
    )
    parser.add_argument(
        "--figure",
        action="append",
        nargs=2,
        default=[],
        metavar=("FILE", "CAPTION"),
        help="a drawing or a photograph, of the same types and size",
    )


def is_report(out: Path | None) -> bool:
    return out is not None and out.suffix.lower() in (".html", ".htm")


def letter_from(args: Namespace) -> Letter:
    files = [args.conclusions, args.logo, *(name for name, _ in args.figure)]
    names = [str(file) for file in files if file]
    if names and not is_report(args.out):
        raise InputError("--conclusions, --logo and --figure are for a report: --out REPORT.html.")
    refuse_overwriting(args.out, names)
    details = {name.strip().lower(): text for name, text in parse_pairs(args.detail).items()}
    if unknown := [name for name in details if name not in DETAILS]:
        raise InputError(f"There is no detail {unknown[0]!r}. The details: {', '.join(DETAILS)}.")
    if args.conclusions:
        if "conclusions" in details:
            raise InputError("The conclusions are given twice.")
        details["conclusions"] = _plain_text(args.conclusions)
    logo = _picture(args.logo) if args.logo else None
    return Letter(details, logo, [_picture(name, caption) for name, caption in args.figure])


def _picture(path: Path | str, caption: str = "") -> Picture:
    return picture_of(read_file(path, LARGEST_BYTES), str(path), caption)


def _plain_text(path: Path) -> str:
    content = read_file(path, LARGEST_BYTES)
    text = content.decode(encoding_of(content), errors="replace")
    if "\0" in text or text.startswith(("{\\rtf", "%PDF")):
        raise InputError(f"{path} is not plain text. Save the conclusions as a .txt file.")
    return "\n".join(line.rstrip() for line in text.strip().splitlines())
