"""Give the depth of a surface crack, from two transit times across it.

examples:
  pulsecrete crack x_mm=150 t1_us=90.14 t2_us=158.11
  pulsecrete crack cracks.csv zero_offset_us=2.5

Put the transducers on the cracked face, each x_mm from the crack, and read t1_us.
Move each out to twice that distance, and read t2_us.
"""

from argparse import ArgumentParser, Namespace

import numpy as np

from pulsecrete.commands import options
from pulsecrete.commands.options import reading_options, say, split_inputs
from pulsecrete.commands.voice import VOICE
from pulsecrete.core.files import refuse_overwriting
from pulsecrete.sheets.reading.reader import open_table
from pulsecrete.sheets.writing.appending import write_with_columns
from pulsecrete.structures.survey.crack import CRACK, crack_depths


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        nargs="+",
        metavar="FILE|name=value",
        help="a table with a row for each crack, and values that hold for every row",
    )
    options.add_format(parser, has_strengths=False)
    options.add_reading_options(parser)


def run(args: Namespace) -> int:
    files, constants = split_inputs(args.inputs, most_files=1)
    refuse_overwriting(args.output, files)
    table = open_table(files[0] if files else None, CRACK.columns, reading_options(args, constants))
    layout = table.layout(CRACK)
    block = table.whole(layout)
    depth, velocity, notes = crack_depths(block.readings)
    reasons = [VOICE.joined(notes[row]) for row in range(len(depth))]
    names, added = ["depth_mm", "velocity_m_s", "reason"], [(block, [depth, velocity, reasons])]
    not_kept = write_with_columns(table, layout, names, added, args.format, args.output, decimals=0)
    for sentence in (*table.notes(layout, VOICE), *map(VOICE.sentence, not_kept)):
        say(sentence)
    refused = np.isnan(depth)
    if refused.any():
        say(f"Refused {refused.sum()} of {len(depth)} rows.")
    return 1 if refused.all() else 0
