"""Options and messages that several commands share."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pulsecrete.core.errors import InputError
from pulsecrete.core.modelfile.shipped import SHIPPED
from pulsecrete.core.scale import UNITS
from pulsecrete.sheets.writing.writer import FORMATS

# The table reader is imported on use, as a single reading starts quicker without it.
if TYPE_CHECKING:
    from pulsecrete.sheets.reading.answers import ColumnMap
    from pulsecrete.sheets.reading.reader import ReadOptions


def say(message: str) -> None:
    """Tell the user something, beside the results."""
    print(message, file=sys.stderr, flush=True)


def marked(records: list[dict[str, Any]], simulated: bool) -> list[dict[str, Any]]:
    """Results that say so if they rest on simulated data."""
    return [record | {"data": "simulated"} for record in records] if simulated else records


def add_model(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help=f"{', '.join(SHIPPED)}, or an .onnx file")


def add_unit(parser: ArgumentParser, default: str | None = "MPa") -> None:
    parser.add_argument(
        "--unit",
        type=_canonical_unit,
        choices=UNITS,
        default=default,
        help="of the strengths that are printed",
    )


def _canonical_unit(typed: str) -> str:
    return next((unit for unit in UNITS if unit.lower() == typed.lower()), typed)


def add_output_basis(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--output-basis",
        choices=("cylinder", "cube"),
        help="give the strengths for this specimen, with cylinder = 0.82 x cube",
    )


def add_format(parser: ArgumentParser, has_strengths: bool = True) -> None:
    if has_strengths:
        add_unit(parser)
    parser.add_argument(
        "--format", choices=FORMATS, help="default: a table on a terminal, CSV in a pipe"
    )
    parser.add_argument(
        "--output", type=Path, metavar="FILE", help="write to a .csv, .json or .xlsx file"
    )


def add_reading_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("reading tables")
    group.add_argument(
        "--columns", type=Path, metavar="MAP.toml", help="a map, from `pulsecrete columns`"
    )
    group.add_argument(
        "--column",
        action="append",
        default=[],
        metavar="HEADER=NAME",
        help='read a column as an input, with its unit if need be: "speed=velocity km/s"',
    )
    group.add_argument(
        "--ignore", action="append", default=[], metavar="HEADER", help="leave a column unread"
    )
    group.add_argument("--decimal", choices=("point", "comma"), help="the decimal mark")
    group.add_argument("--encoding", metavar="NAME", help="of a text file, such as cp1250 or gbk")
    group.add_argument("--sheet", metavar="NAME", help="the workbook's sheet")


def has_reading_options(args: Namespace) -> bool:
    return any((args.columns, args.column, args.ignore, args.decimal, args.encoding, args.sheet))


def reading_options(args: Namespace, constants: Iterable[str] = ()) -> "ReadOptions":
    """The options that `add_reading_options` added, with any name=value arguments."""
    from pulsecrete.sheets.reading.answers import IGNORE
    from pulsecrete.sheets.reading.reader import ReadOptions

    renames = parse_pairs(args.column, split_last=True) | dict.fromkeys(args.ignore, IGNORE)
    decimal = {"point": ".", "comma": ","}.get(args.decimal)
    column_map = _read_map(args.columns) if args.columns else None
    return ReadOptions(
        renames, parse_pairs(constants), decimal, args.sheet, args.encoding, column_map
    )


def _read_map(path: Path) -> "ColumnMap":
    from pulsecrete.commands.sheet_kinds import every_column
    from pulsecrete.sheets.map_file import read_map

    return read_map(path, every_column())


def parse_pairs(pairs: Iterable[str], split_last: bool = False) -> dict[str, str]:
    """Arguments of the form name=value."""
    parsed: dict[str, str] = {}
    for pair in pairs:
        name, equals, value = pair.rpartition("=") if split_last else pair.partition("=")
        if not name or not equals:
            raise InputError(f"Expected name=value, not {pair!r}.")
        if name in parsed:
            raise InputError(f"{name} is given twice.")
        parsed[name] = value
    return parsed


def split_inputs(
    arguments: list[str], most_files: int | None = None
) -> tuple[list[str], list[str]]:
    """The arguments that are files, and those of the form name=value."""
    files = [a for a in arguments if "=" not in a or Path(a).is_file()]
    if most_files and len(files) > most_files:
        raise InputError(f"Give one file, and other values as name=value. Found: {files}.")
    return files, [a for a in arguments if a not in files]
