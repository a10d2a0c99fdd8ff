"""What the commands that score a table share."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, NamedTuple

from pulsecrete.commands import options
from pulsecrete.commands.options import reading_options, say, split_inputs
from pulsecrete.commands.voice import voice_in
from pulsecrete.core.files import refuse_overwriting
from pulsecrete.core.scale import Scale
from pulsecrete.core.specimens import scale_for
from pulsecrete.model import Model, load
from pulsecrete.tally import Tally

if TYPE_CHECKING:
    from pulsecrete.calibration.base import Calibration
    from pulsecrete.scoring import Scoring


def add_scoring_arguments(parser: ArgumentParser) -> None:
    options.add_model(parser)
    parser.set_defaults(site=[])
    parser.add_argument(
        "inputs",
        nargs="+",
        metavar="FILE|name=value",
        help="a table (- for standard input), and values that hold for every row",
    )
    options.add_format(parser)
    options.add_output_basis(parser)
    options.add_reading_options(parser)


def add_site_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--site",
        action="append",
        default=[],
        metavar="SITE.json",
        help="a calibration, from `calibrate`; give one for each region",
    )


class Inputs(NamedTuple):
    model: Model
    source: str | None
    constants: list[str]  # as name=value
    sites: list["Calibration"]
    scale: Scale


def open_inputs(args: Namespace) -> Inputs:
    model = load(args.model)
    files, constants = split_inputs(args.inputs, most_files=1)
    refuse_overwriting(args.output, [*files, args.model, *args.site])
    sites = [model.load_site(path) for path in args.site]
    for site in sites:
        for note in site.origin_notes:
            say(voice_in(args.unit).sentence(note))
    # A model whose own basis is unstated takes that of the cores.
    bases = {site.basis for site in sites} or {model.metadata.data.basis}
    scale = scale_for(args.unit, bases.pop() if len(bases) == 1 else "mixed", args.output_basis)
    source = files[0] if files else None
    return Inputs(model, source, constants, sites, scale)


def start_scoring(args: Namespace, inputs: Inputs) -> "Scoring":
    from pulsecrete.scoring import Scoring  # the table reader is slow to import

    model, source, constants, sites, scale = inputs
    reading = reading_options(args, constants)
    return Scoring(model, source, reading, voice_in(args.unit), sites, scale)


def finish_scoring(scoring: Tally) -> int:
    """Print the summary, and return the exit status."""
    for note in scoring.notes():
        say(note)
    return 1 if scoring.refused == scoring.rows else 0
