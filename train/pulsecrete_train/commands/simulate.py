"""Write a simulated table with the LWAC paper's design. It proves nothing about accuracy.

example:
  pulsecrete simulate lwac --out lwac.csv
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pulsecrete.commands.api import say
from pulsecrete.core.api import InputError
from pulsecrete.sheets.api import write_table


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("task", choices=["lwac"])
    parser.add_argument(
        "--out", type=Path, required=True, metavar="FILE", help="a new .csv or .xlsx"
    )
    parser.add_argument("--seed", type=int, default=0, metavar="N")


def run(args: Namespace) -> int:
    from pulsecrete_train.data.simulation import simulate_lwac

    # A file of this name may well hold real measurements.
    if args.out.is_file() and args.out.stat().st_size and not _is_our_own(args.out):
        raise InputError(f"{args.out} exists. Choose a new name.")
    columns = simulate_lwac(args.seed)
    write_table(list(columns), [list(columns.values())], output=args.out)
    say(f"Wrote {len(columns['origin'])} simulated rows to {args.out}.")
    return 0


def _is_our_own(path: Path) -> bool:
    lines = path.read_bytes().splitlines()
    return len(lines) > 1 and all(line.startswith(b"simulated,") for line in lines[1:])
