"""Describe models: their inputs, ranges and measured error.

examples:
  pulsecrete models
  pulsecrete models rac
  pulsecrete models my-plant.onnx --format json
"""

import sys
from argparse import ArgumentParser, Namespace
from typing import Any

import msgspec

from pulsecrete.commands.options import add_format
from pulsecrete.commands.voice import VOICE
from pulsecrete.core.files import refuse_overwriting, replacing
from pulsecrete.core.modelfile.metadata import Derived, Input, Metadata
from pulsecrete.core.modelfile.shipped import SHIPPED
from pulsecrete.core.scale import Scale
from pulsecrete.model import load
from pulsecrete.sheets.writing.writer import choose_form, write_records


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "models", nargs="*", metavar="MODEL", help="names or .onnx files; default: all shipped"
    )
    add_format(parser)


def run(args: Namespace) -> int:
    refuse_overwriting(args.output, args.models)
    models = {name: load(name).metadata for name in args.models or SHIPPED}
    scale = Scale(args.unit)
    form = choose_form(args.format, args.output)
    if form == "json":
        described = [
            {"name": name, **_public(metadata, scale)} for name, metadata in models.items()
        ]
        content = msgspec.json.format(msgspec.json.encode(described)) + b"\n"
        if args.output:
            with replacing(args.output) as draft:
                draft.write_bytes(content)
        else:
            sys.stdout.buffer.write(content)
    elif form == "table" and not args.output:
        for name, metadata in models.items():
            print(_introduction(name, metadata, scale))
            write_records([_check(c) for c in metadata.inputs + metadata.derived], form)
            print()
    else:
        rows = [
            scale.record(_summary(name, metadata)) | _check(check)
            for name, metadata in models.items()
            for check in metadata.inputs + metadata.derived
        ]
        write_records(rows, form, args.output)
    return 0


def _public(metadata: Metadata, scale: Scale) -> dict[str, Any]:
    fields = msgspec.structs.asdict(metadata)
    fields["error"] = scale.record(msgspec.structs.asdict(metadata.error))
    for internal in ("site_prior", "background", "stages", "probes"):
        fields.pop(internal, None)
    return fields


def _introduction(name: str, metadata: Metadata, scale: Scale) -> str:
    data, error = metadata.data, metadata.error
    return (
        f"{name}: {metadata.summary}\n"
        f"  Recipe: {metadata.recipe}, on {data.rows} rows. Basis: {data.basis}.\n"
        f"  Error: RMSE {scale.text(error.rmse_mpa)}, MAE {scale.text(error.mae_mpa)} "
        f"({error.method}).\n" + "".join(f"  Data: {credit}\n" for credit in data.credits)
    )


def _summary(name: str, metadata: Metadata) -> dict[str, Any]:
    return {
        "model": name,
        "summary": metadata.summary,
        "basis": metadata.data.basis,
        "rmse_mpa": metadata.error.rmse_mpa,
        "mae_mpa": metadata.error.mae_mpa,
        "error_measured_by": metadata.error.method,
    }


def _check(check: Input | Derived) -> dict[str, Any]:
    categories = ", ".join(check.categories) if isinstance(check, Input) else ""
    return {
        "input": check.name,
        "trained on": categories or VOICE.span(check.range, check.unit),
        "refused outside": "" if categories else VOICE.span(check.limits, check.unit),
        "if empty": check.empty.replace("required", "refused") if isinstance(check, Input) else "",
        "meaning": check.description if isinstance(check, Input) else "derived from the inputs",
    }
