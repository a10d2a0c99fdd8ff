"""Made-up tables and small settings for tests. They say nothing about real concrete."""

import csv
from pathlib import Path

import numpy as np
from hypothesis import assume

from pulsecrete import InputError
from pulsecrete.calibration.notes import FAR_ABOVE_ESTIMATES

REAL_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
REPOSITORY = Path(__file__).resolve().parents[1]

MIX = {"cement": 350, "water": 175, "nca": 550, "rca": 500, "nfa": 750, "age_days": 28}

SMALL_NETWORK = {"epochs": 4, "final_epochs": 2, "learning_rate": 0.01}
SMALL_MEMBERS = {f"{name}.n_estimators": 25 for name in ("gbdt", "lightgbm", "xgboost")}
# Enough XGBoost trees for them to be exported as look-ups.
SMALL_STACK = SMALL_MEMBERS | {
    "xgboost.n_estimators": 100,
    "rf.n_estimators": 5,
    "meta.n_estimators": 10,
    "folds": 3,
}


def mixes(rows=240, seed=0, studies=8):
    """Round amounts, as real mixes have, so that rows land on split thresholds."""
    random = np.random.default_rng(seed)
    study = np.arange(rows) % studies
    rca = random.choice([0, 250, 500, 1000], rows)
    table = {
        "cement": random.integers(26, 48, rows) * 10,
        "water": random.integers(30, 42, rows) * 5,
        "nca": 1050 - rca,
        "rca": rca,
        "nfa": random.integers(65, 85, rows) * 10,
        "fly_ash": random.choice([0, 0, 60, 90], rows),
        "age_days": random.choice([3, 7, 28, 90], rows),
    }
    scatter = random.normal(0, 0.15, studies)[study] + random.normal(0, 0.05, rows)
    strength = 9 * table["cement"] / table["water"] * table["age_days"] ** 0.2 * (1 - rca / 8000)
    return table | {
        "measured_mpa": strength * np.exp(scatter),
        "study": [f"lab {s}" for s in study],
    }


def readings(rows=240, seed=0, studies=8):
    """With gaps and categories. No reading is semi-direct."""
    random = np.random.default_rng(seed)
    study = np.arange(rows) % studies
    velocity = random.integers(330, 490, rows) * 10
    scatter = random.normal(0, 0.2, studies)[study] + random.normal(0, 0.08, rows)
    return {
        "velocity_m_s": velocity,
        "age_days": random.choice([7, 28, 365, np.nan], rows),
        "water_cement_ratio": random.choice([0.4, 0.5, 0.6, np.nan], rows),
        "transmission": random.choice(["direct", "indirect", ""], rows, p=[0.7, 0.2, 0.1]),
        "in_situ": np.where(study % 2, "true", "false"),
        "measured_mpa": 28 * np.exp((velocity - 4200) / 1400 + scatter),
        "study": [f"site {s}" for s in study],
    }


def hammered_readings(rows=240, seed=0, studies=8):
    """Readings, of which two in three have a rebound number that tells of the strength."""
    table = readings(rows, seed, studies)
    scatter = np.random.default_rng(seed + 1).normal(0, 0.04, rows)
    rebound = np.round(32 * (table["measured_mpa"] / 28) ** 0.5 * np.exp(scatter))
    return table | {"rebound": np.where(np.arange(rows) % 3, rebound, np.nan)}


def write_csv(path, table):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(table)
        for row in zip(*table.values(), strict=True):
            writer.writerow("" if cell != cell else cell for cell in row)
    return path


def set_options(settings):
    return [f"--set={name}={value}" for name, value in settings.items()]


def calibrated_unless_far_too_high(model, table, basis):
    """For generated results. Hypothesis rejects those that the product takes for loads."""
    try:
        return model.calibrate(table, basis)
    except InputError as error:
        assume(not FAR_ABOVE_ESTIMATES.matches(error.cause))
        raise
