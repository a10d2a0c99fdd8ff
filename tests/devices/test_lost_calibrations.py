"""A merge of projects says first that it would remove a calibration."""

import pytest

from pulsecrete.core.api import InputError
from pulsecrete_devices.station.project_form import save_project
from pulsecrete_devices.station.renaming import rename_project

SHORT_CORE = {"measured_mpa": 35, "core_length_mm": 150, "core_diameter_mm": 100}


def test_a_merge_into_a_project_that_cannot_convert_the_core(station, add, places):
    station.open_project("Bridge")
    save_project(station, {"code": "aci"}, {})
    station.add_core(add("A1", velocity_m_s=4200)["id"], SHORT_CORE)
    with pytest.raises(InputError) as refusal:
        rename_project(station, "Survey", may_merge=True)
    assert refusal.value.cause.code == "would_lose_calibration"
    assert (station.project().name, places()[0]["status"]) == ("Bridge", "calibrated")
    rename_project(station, "Survey", may_merge=True, may_uncalibrate=True)
    assert places()[0]["status"] == "screening"
