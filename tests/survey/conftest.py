import json
from types import SimpleNamespace

import pytest

from pulsecrete_devices.web.app import create_app


@pytest.fixture
def save(tmp_path):
    """Write a table, given as text or as rows, and return its path."""

    def write(name, table):
        if not isinstance(table, str):
            header = list(dict.fromkeys(key for row in table for key in row))
            lines = [header, *([row.get(key, "") for key in header] for row in table)]
            table = "\n".join(",".join(map(str, line)) for line in lines)
        (tmp_path / name).write_text(table + "\n", encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def calibrate(cli, save, tmp_path):
    """Run `calibrate` on tables, and return what it said and wrote."""

    def run(cores, survey=None, *options, out="site.json"):
        path = tmp_path / out
        path.unlink(missing_ok=True)
        arguments = [save("cores.csv", cores), "--out", path, *options]
        if survey:
            arguments += ["--survey", save("survey.csv", survey)]
        result = cli("calibrate", "upv", *arguments)
        site = json.loads(path.read_text(encoding="utf-8")) if path.exists() else None
        results = site["conventional"] if site else {}
        strengths = {
            route: (results.get(f"characteristic_from_{route}") or {}).get("strength_mpa")
            for route in ("cores", "line")
        }
        return SimpleNamespace(
            status=result.status,
            said=result.err,
            site=site,
            path=path,
            from_cores=strengths["cores"],
            from_line=strengths["line"],
        )

    return run


@pytest.fixture
def record(tmp_path):
    return tmp_path / "record.db"


@pytest.fixture
def client(record):
    return create_app(record).test_client()


@pytest.fixture
def report(cli, save, tmp_path):
    def write(survey, lab=None, *options):
        arguments = [save("s.csv", survey), *(["--cores", save("c.csv", lab)] if lab else [])]
        result = cli("assess", "upv", *arguments, "--out", tmp_path / "r.html", *options)
        assert result.status == 0, result.err
        return (tmp_path / "r.html").read_text(encoding="utf-8")

    return write
