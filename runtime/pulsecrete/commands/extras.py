"""How to add an extra to this copy of Pulsecrete."""

import json
from importlib.metadata import PackageNotFoundError, distribution


def install_advice(extra: str) -> str:
    """The install line, and a second one for a copy that came from a wheel or a git URL."""
    advice = f'In the Pulsecrete folder, run: pip install ".[{extra}]"'
    if source := _installed_from():
        advice += f'\nOr, from anywhere: pip install "pulsecrete[{extra}] @ {source}"'
    return advice


def _installed_from() -> str | None:
    """The archive or the commit that the installer noted, as PEP 610 has it do."""
    try:
        noted = json.loads(distribution("pulsecrete").read_text("direct_url.json") or "{}")
    except PackageNotFoundError:
        return None
    if repository := noted.get("vcs_info"):
        return f"{repository['vcs']}+{noted['url']}@{repository['commit_id']}"
    return noted["url"] if "archive_info" in noted else None
