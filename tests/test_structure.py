"""Rules on the source as a whole that import-linter cannot state."""

import ast
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[1]


def nodes_in(*folders):
    for folder in folders:
        for path in (ROOT / folder).rglob("*.py"):
            yield from ast.walk(ast.parse(path.read_text(encoding="utf-8")))


def test_no_two_classes_share_a_name():
    nodes = nodes_in("runtime", "train", "export", "devices")
    counts = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in counts.items() if count > 1] == []


def test_devices_imports_at_most_15_modules_of_the_runtime():
    imported = set()
    for node in nodes_in("devices"):
        if isinstance(node, ast.ImportFrom):
            imported.add(node.module)
        elif isinstance(node, ast.Import):
            imported.update(alias.name for alias in node.names)
    assert 0 < len({name for name in imported if name.split(".")[0] == "pulsecrete"}) <= 15
