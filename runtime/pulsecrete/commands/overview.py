"""The text of `pulsecrete --help`: every command, under the job that it serves."""

import ast
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path

JOBS = {
    "Start here": ("examples", "models", "columns"),
    "Assess a structure": ("assess", "predict", "suggest", "calibrate", "explain", "crack"),
    "Run the station": (
        "serve",
        "listen",
        "watch",
        "import",
        "report",
        "backup",
        "use",
        "instrument",
        "bundle",
    ),
    "Design a mix (predict, calibrate and explain take mixes too)": ("design",),
    "Put a model in a device": ("train", "export", "embed", "site-values", "verify"),
    "Compare methods": ("evaluate", "study", "simulate"),
}


def overview(modules: Mapping[str, str]) -> str:
    """`modules` has each installed command's module, by the command's name."""
    with_a_job = {name for names in JOBS.values() for name in names}
    from_other_packages = tuple(name for name in modules if name not in with_a_job)
    paragraphs = [
        "usage: pulsecrete COMMAND ...",
        "Concrete strength from pulse velocity or a mix design.",
    ]
    for job, names in (JOBS | {"Other commands": from_other_packages}).items():
        lines = [f"  {name:<11} {_summary(modules[name])}" for name in names if name in modules]
        if lines:
            paragraphs.append("\n".join([f"{job}:", *lines]))
    paragraphs.append("`pulsecrete COMMAND --help` has the options and an example.")
    return "\n\n".join(paragraphs)


def _summary(module: str) -> str:
    """The docstring's first line, read from the source, as importing every command is slow."""
    spec = find_spec(module)
    assert spec and spec.origin
    docstring = ast.get_docstring(ast.parse(Path(spec.origin).read_bytes()))
    return (docstring or "").partition("\n")[0]
