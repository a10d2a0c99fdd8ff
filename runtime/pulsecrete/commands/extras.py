"""How to add an extra to this copy of Pulsecrete."""

import json
import sys
import tomllib
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path
from typing import Any


def install_advice(extra: str) -> str:
    """The install line for the tool that installed this copy, and for where it came from."""
    origin = json.loads(_installer_file("direct_url.json") or "{}")  # as in PEP 610
    receipt = Path(sys.prefix, "uv-receipt.toml")
    if origin and receipt.is_file():
        # uv removes any extra that the line does not name again.
        extras = ",".join(sorted({extra, *_extras_in(receipt)}))
        return f'Run: uv tool install "pulsecrete[{extras}] @ {_address(origin)}"'
    pip = "uv pip" if _installer_file("INSTALLER") == "uv" else "pip"
    advice = f'In the Pulsecrete folder, run: {pip} install ".[{extra}]"'
    if origin and "dir_info" not in origin:
        advice += f'\nOr, from anywhere: {pip} install "pulsecrete[{extra}] @ {_address(origin)}"'
    return advice


def _installer_file(name: str) -> str:
    try:
        return (distribution("pulsecrete").read_text(name) or "").strip()
    except PackageNotFoundError:
        return ""


def _address(origin: dict[str, Any]) -> str:
    if repository := origin.get("vcs_info"):
        return f"{repository['vcs']}+{origin['url']}@{repository['commit_id']}"
    return origin["url"]


def _extras_in(receipt: Path) -> list[str]:
    requirements = tomllib.loads(receipt.read_text(encoding="utf-8"))["tool"]["requirements"]
    return requirements[0].get("extras", [])  # the tool's own comes first
