"""Find the cheapest or lowest-carbon mix whose lower bound reaches a strength or a class.

examples:
  pulsecrete design rac --materials materials.csv --class C30/37 --minimise co2 recycled_share=0.5
  pulsecrete design rac --materials materials.csv --strength 35 --minimise cost --site plant.json
  pulsecrete design rac --materials m.csv --class C30/37 --minimise cost --exposure XC4,XF1
  pulsecrete design rac --materials m.csv --class C30/37 --minimise co2 --show trials
  pulsecrete design rac --materials m.csv --class C30/37 --minimise co2 --out mix.html

The materials table has material (an input of the model), density_kg_m3, and price_per_t,
co2_kg_per_t or both. Only listed materials are used. It may have product, your own name for each.

A limit is NAME=VALUE or NAME=LOW..HIGH, and either end may be left out. It names an input
(in kg/m3), age_days (28 unless given), recycled_share (of the coarse aggregate, by mass),
recycled_sand_share, water_binder_ratio, water_cement_ratio, equivalent_water_cement_ratio (by
k-values), total_binder, sand_share, or an addition's share of the binder, such as slag_share.
Water is effective water: without what the aggregate absorbs.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from pulsecrete.commands import options
from pulsecrete.commands.options import marked, parse_pairs, reading_options, say
from pulsecrete.commands.voice import VOICE
from pulsecrete.core.errors import InputError
from pulsecrete.core.files import refuse_overwriting, replacing
from pulsecrete.core.notes import Voice
from pulsecrete.core.scale import Scale
from pulsecrete.core.specimens import scale_for
from pulsecrete.model import load
from pulsecrete.plants.design.designing import USUAL_AIR, Brief, basis_of, design_mix, only_plant
from pulsecrete.plants.design.exposure import exposure_of
from pulsecrete.plants.design.materials import OBJECTIVES, read_materials
from pulsecrete.plants.design.quantities import MATERIALS
from pulsecrete.plants.design.result import Design, Mix, OutOfReachError
from pulsecrete.plants.design.target import target_of
from pulsecrete.plants.mix_page import mix_page
from pulsecrete.sheets.writing.writer import choose_form, write_records

_MIXES, _TRADE_OFF, _REPLACEMENT, _TRIALS = "mixes", "trade-off", "replacement", "trials"
_RATIOS = {"water_binder_ratio": "w/b", "recycled_share": "recycled"}


def add_arguments(parser: ArgumentParser) -> None:
    options.add_model(parser)
    parser.add_argument("limits", nargs="*", metavar="NAME=VALUE|NAME=LOW..HIGH", help="limits")
    parser.add_argument("--materials", required=True, metavar="FILE")
    target = parser.add_mutually_exclusive_group(required=True)
    target.add_argument(
        "--strength", metavar="MPA", help="what lower_mpa must reach, such as 35 or 5000psi"
    )
    target.add_argument("--class", dest="strength_class", metavar="CLASS", help="such as C30/37")
    parser.add_argument(
        "--minimise", "--minimize", type=str.lower, choices=OBJECTIVES, help="per cubic metre"
    )
    parser.add_argument(
        "--exposure", action="append", metavar="CLASSES", help="of EN 206, such as XC4,XF1"
    )
    parser.add_argument(
        "--exposure-table", metavar="FILE.toml", help="your country's limits and k-values"
    )
    parser.add_argument("--site", metavar="SITE.json", help="the plant's, from `calibrate`")
    parser.add_argument(
        "--air", type=float, default=USUAL_AIR, metavar="PERCENT", help="default: %(default)g"
    )
    parser.add_argument(
        "--show",
        choices=(_MIXES, _TRADE_OFF, _REPLACEMENT, _TRIALS),
        default=_MIXES,
        help="the best mix and its alternatives (the default), the best mix at each strength, "
        "the best mix from 0 to 100%% recycled, or the trial batches as a batch sheet",
    )
    parser.add_argument(
        "--out", type=Path, metavar="MIX.html", help="one mix on a page to print, with no prices"
    )
    parser.add_argument(
        "--mix", type=int, metavar="ROW", help="which of the mixes to print (default: 1, the best)"
    )
    parser.add_argument("--plant", metavar="NAME", help="the plant's name, for the printed page")
    options.add_format(parser)
    options.add_output_basis(parser)
    options.add_reading_options(parser)


def run(args: Namespace) -> int:
    _check_outputs(args)
    if args.show == _TRIALS and args.site:
        raise InputError("Trial batches are for a plant with no calibration. Leave out --site.")
    model = load(args.model)
    site = only_plant(model.file, [model.load_site(args.site)] if args.site else [])
    basis = basis_of(model.file, site)
    scale = scale_for(args.unit, basis, args.output_basis)
    voice = replace(VOICE, scale=scale)
    target = target_of(args.strength, args.strength_class, basis, args.output_basis, args.unit)
    materials, account = read_materials(args.materials, reading_options(args), voice)
    # The design's own notes tell of any change.
    cautions = [note for note in site.cautions if note not in site.time_notes] if site else []
    for sentence in (*map(voice.sentence, cautions), *account):
        say(sentence)
    exposure = exposure_of(args.exposure, args.exposure_table)
    limits = parse_pairs(args.limits)
    brief = Brief(materials, target, args.minimise, limits, args.air, exposure, args.output_basis)
    failure = None
    try:
        design = design_mix(model.file, site, brief)
    except OutOfReachError as error:
        design, failure = error.design, error

    page = None
    if args.out and not failure:
        name = args.plant or (site.results.region if site else "")
        page = mix_page(model.file, site, design, _chosen(design, args.mix), name, scale)
    if records := _records(design, args.show, scale, voice):
        if choose_form(args.format, args.output) == "table":
            records = _for_a_terminal(records)
        records = marked(records, model.metadata.data.simulated)
        write_records(records, args.format, args.output, decimals=1)
    elif not failure:
        raise InputError("A replacement needs both nca and rca among the materials.")
    for line in _account(design, args, scale, voice):
        say(line)
    if failure:
        say(f"pulsecrete: {failure.words(voice)}")
    if page:
        with replacing(args.out) as draft:
            draft.write_text(page.render(args.unit), encoding="utf-8")
        say(f"Wrote {args.out}.")
    return failure.exit_status if failure and not records else 0


def _check_outputs(args: Namespace) -> None:
    for output in (args.output, args.out):
        refuse_overwriting(output, [args.materials, args.model, args.site, args.exposure_table])
    if args.out is None:
        if args.mix is not None or args.plant:
            raise InputError("--mix and --plant are for the printed page. Give --out MIX.html too.")
    elif args.out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"End the page's name in .html, or give --output for a table: {args.out}.")
    elif args.show != _MIXES:
        raise InputError("--out prints one of the mixes that reach the target. Leave out --show.")


def _chosen(design: Design, row: int | None) -> Mix:
    if row is not None and not 1 <= row <= len(design.mixes):
        raise InputError(f"--mix is {row}, and this design has mixes 1 to {len(design.mixes)}.")
    return design.mixes[(row or 1) - 1]


def _records(design: Design, shown: str, scale: Scale, voice: Voice) -> list[dict[str, Any]]:
    if shown == _TRIALS:
        return scale.records([mix.as_batch() for mix in design.trial_batches])
    tables = {_MIXES: design.mixes, _TRADE_OFF: design.trade_off, _REPLACEMENT: design.replacement}
    return scale.records([mix.to_dict(voice) for mix in tables[shown]])


def _for_a_terminal(records: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Narrower, without the columns that hold nothing, and with two decimals for the ratios."""
    spare = (*MATERIALS, "cores", "reason", "cost", "co2_kg")
    empty = {n for n in spare if not any(r.get(n) and r[n] == r[n] for r in records)}
    return [
        {
            _RATIOS.get(name, name): f"{cell:.2f}" if name in _RATIOS else cell
            for name, cell in record.items()
            if name not in empty
        }
        for record in records
    ]


def _account(design: Design, args: Namespace, scale: Scale, voice: Voice) -> Iterator[str]:
    named = f" for {design.target.strength_class}" if design.target.strength_class else ""
    yield (
        f"Target{named}: a lower bound of {scale.text(design.target.mpa)} at "
        f"{design.age_days:g} days. Basis: {args.output_basis or design.basis}. "
        f"Amounts are kg/m3, with {args.air:g}% of air."
    )
    if args.show != _TRADE_OFF:
        total = "cost" if design.minimised == "cost" else "co2_kg"
        pairs = (
            f"{mix.total(design.minimised):.0f} for {scale.text(mix.estimate.lower_mpa)}"
            for mix in design.trade_off
        )
        yield f"The least {total} for each lower bound (--show trade-off): {', '.join(pairs)}."
    if design.trial_batches and args.show != _TRIALS:
        yield "The trial batches that would teach the most (--show trials):"
        yield from (f"  {_recipe(mix)}" for mix in design.trial_batches)
    yield from map(voice.sentence, design.notes)


def _recipe(mix: Mix) -> str:
    return " ".join(f"{name}={value:g}" for name, value in mix.inputs.items() if value)
