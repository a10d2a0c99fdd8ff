"""Tie a model to one region's cores, or to a plant's batches.

examples:
  pulsecrete calibrate upv cores.csv --out site.json
  pulsecrete calibrate upv cores.csv --survey survey.csv --exclude "B7=repaired" --out site.json
  pulsecrete calibrate upv cubes.csv --basis cube --strength 15 --out site.json
  pulsecrete calibrate rac batches.csv --basis cube --out plant.json
  pulsecrete calibrate newer.onnx site.json --out refitted.json

CORES holds the model's inputs, measured_mpa, and core_length_mm and core_diameter_mm
unless you state --basis. It may hold location, element, region and rebound. With --survey,
a core with no velocity takes its place's. The conventional results are given too.

For rac, the table is a plant's batch sheet: each mix, any batch name and date, and either
age_days and measured_mpa or a column for each age, such as "7 day" and "28 day". Estimates are
for today, on the sheet's --basis. Water is effective water: without what the aggregate absorbs.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from pulsecrete.calibrating import calibrate_sheets, results_form
from pulsecrete.calibration.base import Calibration
from pulsecrete.calibration.notes import UNCALIBRATED
from pulsecrete.commands import fieldwork, options
from pulsecrete.commands.options import marked, reading_options, say, split_inputs
from pulsecrete.commands.voice import voice_in
from pulsecrete.core.columns import AGE
from pulsecrete.core.errors import CheckFailedError, InputError
from pulsecrete.core.files import replacing
from pulsecrete.core.notes import Template, Voice, capital, plural
from pulsecrete.core.scale import CORE, Scale, unit_in_name
from pulsecrete.core.specimens import scale_for
from pulsecrete.core.tasks.batches import BATCH
from pulsecrete.core.tasks.indirect import INDIRECT_TESTS
from pulsecrete.core.tasks.pulse import Transmission
from pulsecrete.model import Model, load
from pulsecrete.plants.design.target import target_of
from pulsecrete.plants.plant import Plant
from pulsecrete.sheets.reading.dates import DATE
from pulsecrete.sheets.reading.numbers import Dialect
from pulsecrete.sheets.sheet_files import SheetFile
from pulsecrete.sheets.writing.writer import write_records
from pulsecrete.structures.codes.registry import task_for
from pulsecrete.structures.fieldwork import Choices
from pulsecrete.structures.notes import NO_VELOCITIES
from pulsecrete.structures.site import Site
from pulsecrete.structures.survey.columns import survey_form

REACHED = Template(
    "strength_reached",
    "strength_mpa basis velocity",
    "the lower bound reaches {strength_mpa:strength} ({basis}) from {velocity:.0f} m/s",
)


def add_arguments(parser: ArgumentParser) -> None:
    options.add_model(parser)
    parser.add_argument(
        "inputs",
        nargs="+",
        metavar="CORES|name=value",
        help="a table of cores or batches, or a SITE.json to refit; and values for every row",
    )
    parser.add_argument("--out", type=Path, required=True, metavar="SITE.json")
    parser.add_argument(
        "--survey", metavar="FILE", help="the readings, for a characteristic strength"
    )
    parser.add_argument("--survey-sheet", metavar="NAME", help="the survey workbook's sheet")
    parser.add_argument(
        "--transmission",
        choices=[kind.label for kind in Transmission],
        help="the readings to calibrate, where the cores were read in several ways",
    )
    parser.add_argument(
        "--strength",
        metavar="MPA",
        help="print the velocity from which the lower bound reaches it, such as 15 or 2500psi",
    )
    fieldwork.add_core_options(parser)
    options.add_format(parser)
    options.add_reading_options(parser)


def run(args: Namespace) -> int:
    model = load(args.model)
    files, constants = split_inputs(args.inputs, most_files=1)
    fieldwork.check_both_outputs(args, [*files, args.survey, args.model])
    if args.out.suffix.lower() != ".json":
        raise InputError(f"End the calibration's name in .json: {args.out} does not.")
    if args.exclude and not args.survey:
        raise InputError("--exclude names a place of a survey. Give --survey too.")
    if args.survey_sheet and not args.survey:
        raise InputError("--survey-sheet is for --survey. Give the workbook after --survey too.")
    source = files[0] if files else None
    choices = fieldwork.choices_from(args)._replace(transmission=args.transmission)
    if source and source.lower().endswith(".json"):
        if constants or args.survey or choices != Choices():
            raise InputError(
                "A SITE.json is refitted as it is. To change it, start from its table."
            )
        site, dialect = model.load_site(source, refit=True), Dialect()
    else:
        site, dialect = _from_tables(model, source, constants, choices, args)
    site.label = msgspec.structs.replace(site.label, name=site.label.name or args.out.stem)
    scale, voice = scale_for(args.unit, site.basis), voice_in(args.unit)
    checks = marked(scale.records(_check_rows(site)), model.metadata.data.simulated)
    reached, status = _velocity_lines(site, args.strength, scale, voice)
    with replacing(args.out) as draft:  # neither file changes unless both can be written
        site.save(draft)
        if args.output:
            write_records(checks, args.format, args.output, dialect=dialect)
    if not args.output:
        write_records(checks, args.format, dialect=dialect)
    for line in _calibration_lines(site, scale, voice):
        say(line)
    for line in _conventional_lines(site, scale, voice) if isinstance(site, Site) else ():
        say(line)
    for line in reached:
        say(line)
    say(f"Wrote {args.out}.")
    return status


def _velocity_lines(
    site: Calibration, strength: str | None, scale: Scale, voice: Voice
) -> tuple[list[str], int]:
    """With the exit status."""
    if strength is None:
        return [], 0
    if not isinstance(site, Site):
        raise InputError(NO_VELOCITIES())
    strength_mpa = target_of(strength, None, site.basis, None, scale.unit).mpa
    try:
        velocity = site.velocity_for(strength_mpa)
    except CheckFailedError as error:
        return [error.words(voice)], 1
    return [voice.sentence(REACHED(strength_mpa, site.basis, velocity))], 0


def _from_tables(
    model: Model, source: str | None, constants: list[str], choices: Choices, args: Namespace
) -> tuple[Calibration, Dialect]:
    task = task_for(model.task, choices.code)
    files = [SheetFile(source, results_form(task, bool(args.survey)), args.sheet)]
    if args.survey:
        files.append(SheetFile(args.survey, survey_form(task), args.survey_sheet))
    with fieldwork.reading_sheets(files, reading_options(args, constants)) as (cores, *survey):
        shots = survey[0].sheet if survey else None
        return calibrate_sheets(model.file, cores.sheet, shots, choices), cores.dialect


def _check_rows(site: Calibration) -> list[dict[str, Any]]:
    rows = [msgspec.structs.asdict(check) for check in site.checks]
    if not isinstance(site, Plant):
        return rows
    shown = ("strength_mpa", "left_out_estimate_mpa", "outlier")
    is_dated = any(result.date for result in site.used)
    return [
        {BATCH.name: result.batch or result.place.label}
        | ({DATE.name: str(result.date or "")} if is_dated else {})
        | {AGE: result.inputs[AGE]}
        | {name: row[name] for name in shown}
        for result, row in zip(site.used, rows, strict=True)
    ]


def _calibration_lines(site: Calibration, scale: Scale, voice: Voice) -> Iterator[str]:
    counted, error = plural(len(site.used), "core"), "Leave-one-out error"
    if isinstance(site, Plant):
        batches = "1 batch" if site.batches.count == 1 else f"{site.batches.count} batches"
        counted = f"{plural(len(site.used), 'result')} of {batches}"
        error = "Error on a batch that is left out"
    record = site.record
    region = f" of region {site.results.region!r}" if site.results.region else ""
    yield f"Calibrated on {counted}{region}. Basis: {scale.nominal(site.basis)}."
    yield (
        f"  {error}: MAE {scale.text(record.leave_one_out_mae_mpa)}, "
        f"RMSE {scale.labelled(record.leave_one_out_rmse_mpa)}."
    )
    ranges = [_range(name, low, high, scale) for name, (low, high) in record.ranges.items()]
    yield f"  Range: {', '.join(ranges)} ({scale.nominal(record.margins)})."
    yield from (f"  {voice.sentence(note)}" for note in site.cautions)


def _range(name: str, low: float, high: float, scale: Scale) -> str:
    if name == UNCALIBRATED:
        return f"{name} {scale.number(low)} to {scale.text(high)}"
    unit = unit_in_name(name)
    return f"{scale.name(name)} {scale.amount(low, unit)} to {scale.amount(high, unit)}"


def _conventional_lines(site: Site, scale: Scale, voice: Voice) -> Iterator[str]:
    results, code = site.conventional, site.cores.practice
    if results.line is None and not results.notes:
        return
    velocity_unit = voice.shown_unit("km/s")
    yield f"Conventional results, without the model, for a {CORE} (V in {velocity_unit}):"
    if site.region:
        counted = site.region.counted(site.cores.kind).sum()
        place = "place" if site.region.rests_on_rebound else f"{site.cores.transmission} place"
        yield f"  The survey has {plural(counted, place)} that count."
    if line := results.line:
        test = next(test for test in INDIRECT_TESTS if test.name == line.test)
        intercept, slope = (
            scale.value(line.intercept),
            float(scale.slope(line.slope, test.line_unit)),
        )
        yield (
            f"  Site line: f = {intercept:.3f} {slope:+g} {test.symbol}, "
            f"residual SD {scale.text(line.residual_sd, 1)}."
        )
    for route in results.routes:
        if found := results.characteristic(route):
            yield (
                f"  {capital(code.wording.headline)} from the {route}, following the "
                f"method of {code.title}: {scale.text(found.strength_mpa, 1)} ({CORE})."
            )
    if sonreb := results.sonreb:
        yield f"  SonReb: f = {sonreb.coefficient(scale):.4g} V^{sonreb.b:.3f} R^{sonreb.c:.3f}."
    yield from (f"  Excluded {place.label}: {place.exclusion}" for place in results.exclusions)
    yield from (f"  {voice.sentence(note)}" for note in results.notes if note not in site.notes)
