"""A write that fails names its file, and leaves the earlier one whole."""

import errno
import os
import subprocess
import sys

import pytest

from made_up import REPOSITORY

resource = pytest.importorskip("resource", reason="Windows has no limit on a file's size")
PROGRAM = "import sys; from pulsecrete.commands.main import program; sys.exit(program())"
EXAMPLES = REPOSITORY / "examples"
SURVEY = EXAMPLES / "car-park" / "survey.csv"


def run_with_room(most_bytes, *arguments, **options):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))

    return subprocess.run(
        [sys.executable, "-B", "-c", PROGRAM, *map(str, arguments)],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=limit,
        check=False,
        **options,
    )


def too_large(name):
    return f"pulsecrete: Cannot write {name}: {os.strerror(errno.EFBIG)}."


def assert_stops_cleanly(arguments, output, most_bytes=1000):
    output.write_text("earlier")
    before = set(output.parent.iterdir())
    result = run_with_room(most_bytes, *arguments, output)
    assert (result.returncode, result.stderr.splitlines()[-1]) == (2, too_large(output))
    assert "Traceback" not in result.stderr
    assert (output.read_text(), set(output.parent.iterdir())) == ("earlier", before)


@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        (("assess", "upv", SURVEY, "--output"), "out.xlsx"),
        (("assess", "upv", SURVEY, "--out"), "out.html"),
        (("calibrate", "rac", EXAMPLES / "plant/batches.csv", "--basis=cube", "--out"), "out.json"),
    ],
)
def test_a_file_that_does_not_fit_is_named(arguments, name, tmp_path):
    assert_stops_cleanly(arguments, tmp_path / name)


@pytest.mark.parametrize(
    ("rows", "source", "output"),
    [
        (500, "in.csv", "out.csv"),
        # A long sheet fails in a library's temporary file, and a short one in the workbook.
        (500, "in.csv", "out.xlsx"),
        (1, "in.csv", "out.xlsx"),
        (500, "in.xlsx", "out.xlsx"),
        (1, "in.xlsx", "out.xlsx"),
    ],
)
def test_so_is_a_scored_table(rows, source, output, cli, tmp_path):
    (tmp_path / "in.csv").write_text("velocity_m_s\n" + "4200\n" * rows)
    cli("predict", "upv", tmp_path / "in.csv", "--output", tmp_path / "in.xlsx")
    arguments = ("predict", "upv", tmp_path / source, "--output")
    assert_stops_cleanly(arguments, tmp_path / output, 4000)


def test_so_is_standard_output(tmp_path):
    with (tmp_path / "out.txt").open("w") as output:
        result = run_with_room(10, "--help", stdout=output)
    assert result.returncode == 2
    assert result.stderr.splitlines() == [too_large("standard output or a temporary file")]
