"""Write a site's values as one line, ready to send to a device.

examples:
  pulsecrete site-values upv site.json --output site.txt
  pulsecrete site-values upv site.json --name "Car park, columns"

The line is "site", a space, and the numbers between commas, as the example firmware takes it.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from msgspec.structs import replace

from pulsecrete.calibration import seal
from pulsecrete.commands.options import add_model, say
from pulsecrete.commands.voice import VOICE
from pulsecrete.core.errors import InputError
from pulsecrete.core.files import refuse_overwriting, replacing
from pulsecrete.model import load


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument("site", metavar="SITE.json")
    parser.add_argument("--name", help="for the display; default: the region's, or the file's")
    parser.add_argument("--output", type=Path, metavar="FILE", help="default: standard output")


def run(args: Namespace) -> int:
    refuse_overwriting(args.output, [args.site, args.model])
    if args.name and seal.as_shown(args.name) != args.name:
        raise InputError(
            f"A device takes a name of one line and {seal.NAME_BYTES} bytes, and would show that "
            f"one as {seal.as_shown(args.name)!r}. Give a shorter one."
        )
    site = load(args.model).load_site(args.site)
    name = seal.as_shown(args.name or site.label.name or Path(args.site).stem)
    site.label = replace(site.label, name=name)
    values = site.device_values
    line = "site " + ",".join(repr(value).removesuffix(".0") for value in values.tolist())
    if args.output:
        with replacing(args.output) as draft:
            draft.write_bytes(f"{line}\n".encode())
    else:
        print(line)
    for note in site.origin_notes:
        say(VOICE.sentence(note))
    say(f"{len(values)} values for {name!r}, calibrated on {site.label.date or 'an unknown day'}.")
    return 0
