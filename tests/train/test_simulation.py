import numpy as np
import pandas
import pytest

from made_up import write_csv
from pulsecrete_train import load_samples
from pulsecrete_train.data.simulation import simulate_lwac
from pulsecrete_train.evaluation.splits import make_splits

TABLE_1 = {
    "fixed_density": (1700, 1900, 1800.00, 100.08),
    "particle_density": (482, 1019, 750.50, 268.71),
    "laying_time_min": (15, 90, 48.75, 28.83),
    "vibration_time_s": (0, 80, 30.00, 28.31),
    "dry_density": (1069.80, 2486.84, 1673.35, 179.14),
    "velocity_m_s": (3044.25, 5253.73, 3778.89, 370.88),
    "segregation_index": (0.845, 1.136, 1.000, 0.0352),
    "measured_mpa": (2.99, 50.72, 21.55, 8.97),
}
TABLE_2_BELOW_THE_DIAGONAL = [
    *(0, 0, 0, 0, 0, 0),
    *(0.646, 0.170, -0.019, 0.082),
    *(0.520, -0.402, 0.150, 0.122, 0.482),
    *(-0.023, -0.012, 0.002, 0.014, 0.295, 0.378),
    *(0.295, 0.708, 0.046, 0.071, 0.649, 0.014, 0.184),
]


@pytest.mark.parametrize("seed", [0, 1])
def test_it_matches_the_papers_design_and_tables(seed):
    table = pandas.DataFrame(simulate_lwac(seed))
    assert table.groupby("specimen").size().tolist() == [4] * 160
    found = table[list(TABLE_1)].agg(["min", "max", "mean", "std"]).T
    np.testing.assert_allclose(found, list(TABLE_1.values()), rtol=0.005)
    spearman = table[list(TABLE_1)].corr("spearman").to_numpy()[np.tril_indices(8, -1)]
    np.testing.assert_allclose(spearman, TABLE_2_BELOW_THE_DIAGONAL, atol=0.05)


def test_the_index_is_derived_from_specimens_which_a_split_keeps_together(tmp_path):
    table = simulate_lwac()
    stated = table.pop("segregation_index")
    samples = load_samples(write_csv(tmp_path / "lwac.csv", table), task="lwac")
    np.testing.assert_allclose(samples.features[:, -1], stated, atol=1e-4)
    for rows, test in make_splits(samples, "mix").pairs:
        assert not set(rows // 4) & set(test // 4)


def test_everything_that_comes_of_it_says_simulated(cli, tmp_path):
    data, run, model = tmp_path / "lwac.csv", tmp_path / "run", tmp_path / "lwac.onnx"
    cli("simulate", "lwac", "--out", data)
    row = [f"{name}={figures[2]}" for name, figures in list(TABLE_1.items())[:-1]]
    for command in (
        ("train", "linear", data, "--task", "lwac", "--out", run, "--jobs", 1),
        ("evaluate", "linear", "--data", data, "--task", "lwac", "--jobs", 1),
        ("export", run, "--out", model),
        ("verify", run, model),
        ("models", model),
        ("predict", model, *row),
        ("explain", model, *row),
    ):
        rows = cli(*command).rows
        assert rows
        assert all("simulated" in str(row) for row in rows), command[0]


def test_it_does_not_replace_other_data(cli, tmp_path):
    (tmp_path / "lwac.csv").write_text("real,rows\n")
    assert cli("simulate", "lwac", "--out", tmp_path / "lwac.csv").status == 2
    assert (tmp_path / "lwac.csv").read_text() == "real,rows\n"


def test_a_real_table_that_mentions_simulation_is_not_replaced(cli, tmp_path):
    real = tmp_path / "lwac.csv"
    real.write_text("curing,measured_mpa\nsimulated seawater,31\n")
    assert cli("simulate", "lwac", "--out", real).status == 2
    assert "seawater" in real.read_text()
