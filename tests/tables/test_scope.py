"""Concrete that a model is not for, whichever column says so."""

import pandas as pd
import pytest

import pulsecrete
from made_up import MIX
from pulsecrete.core.other_concrete import scope_refusals
from pulsecrete.core.tasks.lwac import LWAC
from pulsecrete.core.tasks.upv import UPV
from pulsecrete.structures.survey.columns import survey_form

MODELS = {name: pulsecrete.load(name) for name in ("upv", "rac")}
ROWS = {"upv": {"velocity_m_s": 4000}, "rac": MIX}
OUTSIDE = [
    ("upv", "Aggregate type", "Lightweight"),
    ("upv", "concrete_type", "light"),
    ("upv", "Core density", 1550),
    ("upv", "Betonart", "Leichtbeton"),
    ("upv", "Mix", "LC25/28"),
    ("upv", "Coarse aggregate", "expanded clay"),
    ("upv", "Lightweight", "yes"),
    ("upv", "Concrete", "heavyweight"),
    ("upv", "density", 1550),
    ("upv", "Oven-dry density (g/cm³)", 1.55),
    ("upv", "Unit weight (pcf)", 97),
    ("upv", "Density", "1 550 kg/m3"),
    ("upv", "Density (lb/yd3)", 2600),
    ("upv", "Curing temperature", -15),
    ("upv", "Temp (°F)", 5),
    ("rac", "Curing temperature (°C)", -15),
    ("rac", "curing_temp", "−15 °C"),
    ("rac", "Curing temp", "(15)"),
    ("rac", "Curing temp", "15-"),
    ("rac", "T (°C)", 400),
    ("rac", "Temperature", 5),
    ("rac", "Aggregate", "LWA"),
]
INSIDE = [
    ("upv", "Aggregate type", "not lightweight"),
    ("upv", "Remarks", "light cracking after heavy rain"),
    ("upv", "Aggregate", "crushed granite"),
    ("upv", "Location", "LC1"),
    ("upv", "Concrete", "light grey concrete"),
    ("upv", "Remarks", "light grey concrete"),
    ("upv", "Lightweight", "no"),
    ("upv", "Density", 2350),
    ("upv", "Density", 2.35),
    ("upv", "Density", "not measured"),
    ("upv", "Aggregate bulk density", 1550),
    ("upv", "Air temperature", 4),
    ("upv", "reason", "train an lwac model for lightweight concrete"),
    ("rac", "Curing temperature", "20 ± 2"),
    ("rac", "Curing temperature (°F)", 73),
    ("rac", "Curing temperature", "18-22"),
    ("rac", "Fresh concrete temperature", 8),
]


@pytest.mark.parametrize(("task", "header", "cell"), OUTSIDE)
def test_it_is_refused_with_the_cause(task, header, cell, predict):
    row = ROWS[task] | {header: cell}
    for columns in (row, pd.DataFrame([row])):
        found = MODELS[task].predict(columns)
        assert found.status[0] == "refused"
        assert header in found.reason[0]
    assert predict(task, *(f"{name}={value}" for name, value in row.items())).status == 1


@pytest.mark.parametrize(("task", "header", "cell"), INSIDE)
def test_ordinary_concrete_is_scored(task, header, cell):
    assert MODELS[task].predict(ROWS[task] | {header: cell}).status[0] == "screening"


@pytest.mark.parametrize("task", ROWS)
@pytest.mark.parametrize("header", ["Remarks", "Description", "Element"])
def test_a_remark_only_raises_a_caution(task, header):
    found = MODELS[task].predict(ROWS[task] | {header: "next to lightweight partition"})
    assert found.strength_mpa == MODELS[task].predict(ROWS[task]).strength_mpa
    assert [note.code for note in found.at(0).notes] == ["mentions_other_concrete"]


def test_only_the_row_is_refused_and_an_ignored_column_says_nothing(predict, save):
    path = save("upv;Wet density;Dry density\n4000;2.400;2.300\n4000;2.050;1.850\n")
    assert list(map(bool, predict("upv", path).strengths)) == [True, False]
    assert all(predict("upv", path, "--ignore", "Dry density").strengths)


@pytest.mark.parametrize("shots", [{"upv": 4000}, {"path": 400, "Time 1": 100, "Time 2": 101}])
@pytest.mark.parametrize(("header", "cell"), [case[1:] for case in OUTSIDE if case[0] == "upv"])
def test_a_surveys_form_refuses_it_too_but_not_for_lwac(shots, header, cell):
    columns = shots | {header: cell}
    refused = survey_form(UPV).read_columns(columns).readings
    assert len(scope_refusals(refused, UPV.scope)) == refused.size
    assert not survey_form(LWAC).read_columns(columns | {"dry_density": 1550}).readings.problems()


def test_a_lightweight_core_stops_a_calibration():
    cores = {"velocity_m_s": [4000, 4200], "measured_mpa": [25, 30], "Density": [2300, 1550]}
    with pytest.raises(pulsecrete.InputError, match="normal-weight"):
        MODELS["upv"].calibrate(cores, basis="cylinder")
