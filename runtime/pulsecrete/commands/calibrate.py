"""Tie a model to one region's cores, and give the conventional results beside it.

examples:
  pulsecrete calibrate upv cores.csv --out site.json
  pulsecrete calibrate upv cores.csv --survey survey.csv --exclude "B7=repaired" --out site.json
  pulsecrete calibrate rac trial-batches.csv --basis cube --out plant.json
  pulsecrete calibrate newer.onnx site.json --out refitted.json

CORES holds the model's inputs, measured_mpa, and core_length_mm and core_diameter_mm
unless you state --basis. It may hold location, region and rebound. For rac, water is
effective water: without what the aggregate absorbs.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from pulsecrete.columns import Column
from pulsecrete.commands.options import (
    add_format,
    add_model,
    add_reading_options,
    marked,
    parse_pairs,
    reading_options,
    say,
    split_inputs,
)
from pulsecrete.envelope import span
from pulsecrete.errors import InputError
from pulsecrete.files import refuse_overwriting
from pulsecrete.model import Model, load
from pulsecrete.readings import Readings
from pulsecrete.tables.reader import ReadOptions, open_table
from pulsecrete.tables.writer import write_records

if TYPE_CHECKING:
    from pulsecrete.calibration.record import SiteRecord
    from pulsecrete.calibration.site import Site


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument(
        "inputs",
        nargs="+",
        metavar="CORES|name=value",
        help="a table of cores, or a SITE.json to refit; and values that hold for every core",
    )
    parser.add_argument("--out", type=Path, required=True, metavar="SITE.json")
    parser.add_argument("--basis", choices=("cylinder", "cube"), help="of cores with no dimensions")
    parser.add_argument(
        "--rule", choices=("en", "astm"), default="en", help="converts short cores; default: en"
    )
    parser.add_argument("--region", metavar="NAME", help="the region whose cores to use")
    parser.add_argument(
        "--survey", metavar="FILE", help="the readings, for a characteristic strength"
    )
    parser.add_argument(
        "--exclude",
        action="append",
        default=[],
        metavar="LOCATION=REASON",
        help="leave a survey location out of the characteristic strength, and record why",
    )
    add_format(parser)
    add_reading_options(parser)


def run(args: Namespace) -> int:
    model = load(args.model)
    files, constants = split_inputs(args.inputs, most_files=1)
    for output in (args.out, args.output):
        refuse_overwriting(output, [*files, args.survey, args.model])
    if args.out.suffix.lower() != ".json":
        raise InputError(f"End the calibration's name in .json: {args.out} does not.")
    if args.output and args.output.resolve() == args.out.resolve():
        raise InputError("--out and --output must differ.")
    if args.exclude and not args.survey:
        raise InputError("--exclude names a location of a survey. Give --survey too.")
    if files and files[0].lower().endswith(".json"):
        if constants or args.survey or args.basis or args.region or args.rule != "en":
            raise InputError(
                "A SITE.json is refitted as it is. To change it, start from the cores' table."
            )
        site = model.load_site(files[0], refit=True)
    else:
        site = _from_tables(
            model, files[0] if files else None, reading_options(args, constants), args
        )
    site.save(args.out)
    checks = [msgspec.structs.asdict(check) for check in site.record.checks]
    write_records(marked(checks, model.metadata.data.simulated), args.format, args.output)
    for line in (*_calibration_lines(site.record), *_conventional_lines(site.record)):
        say(line)
    say(f"Wrote {args.out}.")
    return 0


def _from_tables(model: Model, source: str | None, options: ReadOptions, args: Namespace) -> "Site":
    from pulsecrete.calibration.cores import CORE_COLUMNS, take_cores
    from pulsecrete.calibration.coverage import SURVEY_COLUMNS, take_survey
    from pulsecrete.calibration.site import Site

    readings, places = _read(model, source, CORE_COLUMNS, options)
    cores = take_cores(readings, model.task, places, args.basis, args.rule, args.region)
    if not args.survey:
        return Site(model.file, cores)
    readings, places = _read(
        model, args.survey, SURVEY_COLUMNS, ReadOptions(decimal=options.decimal)
    )
    return Site(model.file, cores, take_survey(readings, places, cores, parse_pairs(args.exclude)))


def _read(
    model: Model, source: str | None, extra: tuple[Column, ...], options: ReadOptions
) -> tuple[Readings, list[str]]:
    table = open_table(source, model.task.columns + extra, options)
    layout = table.layout(model.task, extra)
    block = next(table.blocks(layout, None))
    for note in table.notes(layout):
        say(f"{table.name}: {note}" if table.name else note)
    return block.readings, [f"line {line or 1}" for line in block.lines]


def _calibration_lines(record: "SiteRecord") -> Iterator[str]:
    count = len(record.checks)
    region = f" of region {record.cores.region!r}" if record.cores.region else ""
    yield f"Calibrated on {count} core{'s' * (count > 1)}{region}. Basis: {record.basis}."
    yield (
        f"  Leave-one-out error: MAE {record.leave_one_out_mae_mpa:.1f} MPa, "
        f"RMSE {record.leave_one_out_rmse_mpa:.1f} MPa."
    )
    ranges = ", ".join(f"{name} {span(interval, '')}" for name, interval in record.ranges.items())
    yield f"  Range: {ranges} MPa ({record.margins})."
    for check in record.checks:
        if check.outlier:
            yield f"  The core at {check.location} is an outlier. It is kept: check it."
    yield from (f"  {note}" for note in record.notes)


def _conventional_lines(record: "SiteRecord") -> Iterator[str]:
    results = record.conventional
    if results.line is None and not results.notes:
        return
    yield "Conventional results, without the model, for a 2:1 core (V in km/s):"
    if record.survey:
        yield f"  The survey has {len(record.survey)} locations that bear on this region."
    if line := results.line:
        yield (
            f"  Site line: f = {line.intercept:.3f} {line.slope:+.3f} V, "
            f"residual SD {line.residual_sd:.2f} MPa."
        )
    routes = {
        "cores alone": results.characteristic_from_cores,
        "site line": results.characteristic_from_line,
    }
    for route, found in routes.items():
        if found:
            yield (
                f"  Characteristic in-situ strength from the {route}, following the method of "
                f"EN 13791: {found.strength_mpa:.2f} MPa."
            )
    if sonreb := results.sonreb:
        yield f"  SonReb: f = {sonreb.a:.4g} V^{sonreb.b:.3f} R^{sonreb.c:.3f}."
    yield from (f"  Excluded {name}: {reason}" for name, reason in results.exclusions)
    yield from (f"  {note}" for note in results.notes if note not in record.notes)
