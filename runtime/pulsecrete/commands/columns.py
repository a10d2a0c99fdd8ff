"""Show each column's role in a table, and write a map of them to edit.

examples:
  pulsecrete columns upv survey.csv
  pulsecrete columns rac batches.xlsx --out map.toml
  pulsecrete calibrate rac batches.xlsx --columns map.toml --out plant.json

Every command that reads a table takes the map as --columns. Its entries for headers that a
table lacks do nothing, and --column, --ignore and name=value outrank it.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pulsecrete.commands import options
from pulsecrete.commands.options import reading_options, say, split_inputs
from pulsecrete.commands.sheet_kinds import KINDS, columns_of, forms_of
from pulsecrete.commands.voice import VOICE
from pulsecrete.core.errors import InputError
from pulsecrete.core.files import refuse_overwriting, replacing
from pulsecrete.core.notes import Note
from pulsecrete.model import load
from pulsecrete.sheets.forms import Form
from pulsecrete.sheets.header_roles import HeaderRole, roles_of
from pulsecrete.sheets.map_file import map_text
from pulsecrete.sheets.questions import lacking_values, problems_in
from pulsecrete.sheets.reading.answers import ColumnMap
from pulsecrete.sheets.reading.reader import Table, open_table
from pulsecrete.sheets.sheet_files import ReadSheet
from pulsecrete.sheets.writing.writer import write_records


def add_arguments(parser: ArgumentParser) -> None:
    options.add_model(parser)
    parser.add_argument(
        "inputs",
        nargs="+",
        metavar="FILE|name=value",
        help="a table (- for standard input), and values that hold for every row",
    )
    parser.add_argument("--out", type=Path, metavar="MAP.toml", help="write a map to edit")
    parser.add_argument(
        "--kind", choices=KINDS, help="of the table; default: the one that reads most columns"
    )
    options.add_format(parser, has_strengths=False)
    options.add_reading_options(parser)


def run(args: Namespace) -> int:
    forms = _forms(args)
    files, constants = split_inputs(args.inputs, most_files=1)
    if not files:
        raise InputError("Give a table's file.")
    refuse_overwriting(args.output, [*files, args.model])
    _check_out(args, files)
    reading = reading_options(args, constants)
    column_map = reading.column_map or ColumnMap()
    unmapped = reading._replace(column_map=None)
    table = open_table(files[0], columns_of(*forms.values()), unmapped, column_map.renames)
    table = table.with_options(reading)
    tables = {kind: table.with_answers(form.columns) for kind, form in forms.items()}
    roles = {kind: roles_of(tables[kind], form) for kind, form in forms.items()}
    kind = max(forms, key=lambda kind: sum(role.column is not None for role in roles[kind]))
    problems = _problems(tables[kind], forms[kind])

    write_records(list(map(_record, roles[kind])), args.format, args.output)
    sheet = f"the sheet {table.sheet!r} of " if table.sheet else ""
    say(f"Read {sheet}{table.name} as a table of the kind {kind!r}.")
    for problem in problems:
        say(f"To settle: {InputError(problem).words(VOICE)}")
    if args.out:
        # A map that serves several tables keeps its entries for the others.
        renames = {h: name for h, name in column_map.renames.items() if not table.has_column(h)}
        renames |= tables[kind].options.renames
        values = {**column_map.values, **reading.constants}
        lacking = lacking_values(problems, forms[kind], roles[kind])
        text = map_text(roles[kind], forms[kind].columns, lacking, renames, values)
        with replacing(args.out) as draft:
            draft.write_text(text, encoding="utf-8")
        say(f"Wrote {args.out}. Edit it, and give it to any command as --columns.")
    return 0


def _forms(args: Namespace) -> dict[str, Form]:
    forms = forms_of(load(args.model).task)
    if args.kind and args.kind not in forms:
        raise InputError(f"{args.model} takes no {args.kind}. Its kinds: {', '.join(forms)}.")
    return {args.kind: forms[args.kind]} if args.kind else forms


def _check_out(args: Namespace, files: list[str]) -> None:
    if not args.out:
        return
    if args.out.suffix.lower() != ".toml":
        raise InputError("End the map's name in .toml. For the roles as a table, give --output.")
    refuse_overwriting(args.out, files)
    if args.out.exists() and not (args.columns and args.out.samefile(args.columns)):
        raise InputError(
            f"{args.out} exists, and may hold your answers. To add to it, also give "
            f"--columns {args.out}. Otherwise choose another name."
        )


def _problems(table: Table, form: Form) -> list[Note | str]:
    """Why the table could not be read as it stands."""
    try:
        ReadSheet.of(table, form)
    except InputError as error:
        return problems_in(error)
    return []


def _record(role: HeaderRole) -> dict[str, str]:
    return {
        "header": role.header,
        "role": role.role,
        "read_as": role.column.name if role.column else "",
        "unit": role.unit,
        "likeliest": role.likely[0] if role.likely else "",
    }
