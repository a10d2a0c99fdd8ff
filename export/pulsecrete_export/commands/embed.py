"""Write a model as C for firmware, and as a float32 ONNX file for phones and browsers.

examples:
  pulsecrete embed upv --out firmware/model
  pulsecrete embed plant.onnx --out firmware/plant --prefix plant

Where there is a C compiler, nothing is written unless the C matches the runtime.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pulsecrete import load
from pulsecrete.commands.api import add_format, add_model, marked, say, voice_in
from pulsecrete.core.api import Scale, refuse_overwriting
from pulsecrete.sheets.api import write_records

EXTRA = "embed"


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="FOLDER")
    parser.add_argument(
        "--prefix",
        default="pulsecrete",
        metavar="NAME",
        help="of the C files and their names, for several models in one firmware",
    )
    parser.add_argument(
        "--precision",
        choices=("single", "double"),
        help="of the C's arithmetic; default: single, if a C compiler here shows it to be accurate",
    )
    add_format(parser)


def run(args: Namespace) -> int:
    from pulsecrete_export.embedding.folder import embed

    model = load(args.model)
    embedded = embed(model, args.out, args.prefix, args.precision)
    refuse_overwriting(args.output, [args.out / name for name in embedded.files])
    summaries = [each.summary(Scale(args.unit)) for each in embedded.verdict.comparisons]
    write_records(marked(summaries, model.metadata.data.simulated), args.format, args.output)
    say(f"Wrote {', '.join(embedded.files)} into {args.out}.")
    if embedded.table_bytes:
        say(f"Beside its code, the C has {embedded.table_bytes / 1000:.1f} KB of tables.")
    for note in embedded.notes:
        say(voice_in(args.unit).sentence(note))
    return 0
