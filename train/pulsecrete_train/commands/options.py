"""Options that the commands which fit models share."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from pulsecrete.commands.api import (
    VOICE,
    add_reading_options,
    parse_pairs,
    reading_options,
    say,
    split_inputs,
)
from pulsecrete.core.api import DEFAULT_RULE, RULES, SHAPES, TASKS, InputError, Note

if TYPE_CHECKING:
    from pulsecrete_train.data.samples import Samples
    from pulsecrete_train.recipes import Recipe

DATA_HELP = "files, or upv, rac or yeh; several are joined, and name=value fills a column"


def add_data_options(parser: ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("--task", choices=TASKS)
    what.add_argument("--target", metavar="COLUMN", help="predict it from the other columns")
    parser.add_argument("--basis", choices=SHAPES, help="the specimens behind your own strengths")
    parser.add_argument(
        "--rule",
        choices=RULES,
        default=DEFAULT_RULE,
        help=f"with --task: converts your own short cores; default: {DEFAULT_RULE}",
    )
    parser.add_argument(
        "--keep",
        action="append",
        default=[],
        metavar="COLUMN",
        help="with --target: an input that looks like a serial number, a remark or the target",
    )
    parser.add_argument(
        "--reserved", action="store_true", help="also use a download's reserved test studies"
    )
    add_reading_options(parser)


def add_fitting_options(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=0, metavar="N")
    parser.add_argument(
        "--device", choices=("auto", "cpu", "gpu"), default="auto", help="auto is the CPU"
    )
    parser.add_argument(
        "--jobs", type=int, default=-1, metavar="N", help="fits at a time; default: one per core"
    )
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="a hyper-parameter, such as epochs=200 or xgboost.max_depth=4",
    )
    parser.add_argument(
        "--grid",
        action="append",
        default=[],
        metavar="NAME=A,B",
        help="choose a hyper-parameter by cross-validation inside each training split",
    )


def say_note(note: Note) -> None:
    say(VOICE.words(note))


def samples_from(args: Namespace) -> "Samples":
    """The samples that `args.data` and `add_data_options` describe."""
    from pulsecrete_train.data.loading import load_samples

    files, constants = split_inputs(args.data)
    return load_samples(
        *files,
        task=args.task,
        target=args.target,
        basis=args.basis,
        rule=args.rule,
        options=reading_options(args, constants),
        keep=args.keep,
        reserved=args.reserved,
        tell=say_note,
    )


def recipes_from(args: Namespace, names: Sequence[str]) -> dict[str, "Recipe"]:
    """The named recipes, with the options that `add_fitting_options` added.

    With several recipes, a setting starts with its recipe's name: `convgru.epochs=200`.
    """
    from pulsecrete_train.compute.hardware import check_device
    from pulsecrete_train.recipes import Recipe

    if args.jobs == 0:
        raise InputError("--jobs is 1 or more, or -1 for one per core.")
    check_device(args.device)
    recipes = {name: Recipe(name, {}, args.seed, args.device) for name in names}

    def owner(key: str) -> tuple[Recipe, str]:
        name, _, setting = key.partition(".")
        if name in recipes and setting:
            return recipes[name], setting
        if len(recipes) > 1:
            raise InputError(f"Say which recipe {key!r} is for, as in {names[0]}.{key}.")
        return recipes[names[0]], key

    for key, text in parse_pairs(args.set).items():
        recipe, setting = owner(key)
        recipe.settings[setting] = parse_setting(text)
    for key, text in parse_pairs(args.grid).items():
        recipe, setting = owner(key)
        values = parse_setting(text)
        recipe.grid[setting] = values if isinstance(values, list) else [values]
    return recipes


def say_placement(args: Namespace, recipes: Iterable["Recipe"], samples: "Samples") -> None:
    """After the fits: if a GPU was asked for, say what trained on it."""
    from pulsecrete_train.compute.hardware import describe_placement

    if args.device == "gpu":
        say(describe_placement(recipe.build(samples) for recipe in recipes))


def add_scheduler_option(parser: ArgumentParser) -> None:
    parser.add_argument("--scheduler", metavar="ADDRESS", help="send the fits to a Dask cluster")


def parse_setting(text: str) -> Any:
    """A number, true, false, null, a list such as 36,18 or rf,gbdt, or else text."""
    if "," in text and "[" not in text:
        return [parse_setting(part) for part in text.split(",")]
    try:
        return json.loads(f"[{text}]" if "]," in text else text)
    except ValueError:
        return {"None": None, "True": True, "False": False}.get(text, text)
