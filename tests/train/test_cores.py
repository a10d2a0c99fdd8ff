"""A training table's cores are brought to the table's basis."""

import numpy as np
import pytest

import made_up
from pulsecrete import InputError
from pulsecrete.core.notes import Voice
from pulsecrete_train import load_run, load_samples
from worded import NoteWith, notes_in

ROWS = 24
VELOCITIES = np.linspace(3600, 4700, ROWS).round()
STRENGTHS = np.linspace(20, 40, ROWS)


@pytest.fixture
def cores(tmp_path):
    """Write 100 mm cores. The first ones have these lengths, and the rest are 2:1."""

    def write(*lengths, **other_columns):
        table = {
            "velocity_m_s": VELOCITIES,
            "Length (mm)": [*lengths, *[200] * (ROWS - len(lengths))],
            "Diameter (mm)": [100] * ROWS,
            "measured_mpa": STRENGTHS,
        }
        return made_up.write_csv(tmp_path / "cores.csv", table | other_columns)

    return write


def test_short_cores_become_cylinders_and_it_is_said(cores):
    notes = []
    samples = load_samples(cores(100), task="upv", tell=notes.append)
    assert samples.measured[:2] == pytest.approx(STRENGTHS[:2] * [0.82, 1])
    assert samples.basis == "cylinder"
    assert NoteWith("cores_converted", cores=24, shape="cylinder", standard="EN 13791") in notes_in(
        Voice().joined(notes)
    )


def test_cores_become_cubes_in_a_table_of_cubes(cores):
    samples = load_samples(cores(100, basis=["cube"] * ROWS), task="upv")
    assert samples.measured[:2] == pytest.approx(STRENGTHS[:2] / [1, 0.82])
    assert samples.basis == "cube"


def test_the_length_is_not_taken_for_the_path(cores):
    times = 300_000 / VELOCITIES
    path = cores(100, path_mm=[300] * ROWS, time_us=times, velocity_m_s=[np.nan] * ROWS)
    assert load_samples(path, task="upv").features[:, 0] == pytest.approx(VELOCITIES)


@pytest.mark.parametrize("length", [150, 0, np.nan])
def test_a_row_that_cannot_be_converted_is_left_out_by_line(length, cores):
    notes = []
    samples = load_samples(cores(length), task="upv", tell=notes.append)
    assert samples.measured == pytest.approx(STRENGTHS[1:])
    assert "1 of 24 rows are left out of training.\n  line 2:" in Voice().joined(notes)


def test_a_row_with_no_length_is_on_the_stated_basis(cores):
    samples = load_samples(cores(np.nan), task="upv", basis="cube")
    assert samples.measured[:2] == pytest.approx(STRENGTHS[:2] / [1, 0.82])


def test_a_rule_with_no_factor_for_cubes_stops_training(cores):
    with pytest.raises(InputError, match="no factor for cubes"):
        load_samples(cores(100), task="upv", basis="cube", rule="astm")


def test_beside_a_target_of_ones_own_the_sizes_are_inputs(cores):
    samples = load_samples(cores(100), target="measured_mpa", keep=["velocity_m_s"])
    assert "Length (mm)" in samples.names
    assert samples.measured == pytest.approx(STRENGTHS)


def test_only_the_command_advises_an_option(cores, cli, tmp_path):
    notes = []
    load_samples(cores(150), task="upv", tell=notes.append)
    assert "--rule" not in Voice().joined(notes)
    result = cli(
        "train", "best", cores(150), "--task", "upv", "--out", tmp_path / "run", "--jobs=1"
    )
    assert "--rule astm" in result.err


def test_the_command_converts_by_the_chosen_rule(cores, cli, tmp_path):
    options = ["--task=upv", "--rule=astm", "--jobs=1", "--out", tmp_path / "run"]
    result = cli("train", "best", cores(150), *options)
    assert "by ASTM C42, with factors of 0.96 to 1.00" in result.err
    assert load_run(tmp_path / "run").samples.measured[0] == pytest.approx(0.96 * STRENGTHS[0])
