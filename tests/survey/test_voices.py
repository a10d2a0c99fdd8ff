"""Each interface words a note in its own way."""

import re
import typing

import msgspec
import numpy as np
import pytest

import pulsecrete
from pulsecrete.commands.main import all_commands
from pulsecrete.commands.voice import VOICE
from pulsecrete.core.notes import Note
from pulsecrete.core.tasks.pulse import Transmission
from pulsecrete.plants.design.limits import Limit, Source
from pulsecrete.plants.design.quantities import WATER_BINDER
from pulsecrete.sheets.reading.notes import SummaryRow
from pulsecrete.structures.assessment.notes import ExcludedPlace
from pulsecrete.structures.codes.en13791.rules import from_cores
from pulsecrete.structures.codes.line import Line, fit_line
from pulsecrete.structures.codes.practice import Characteristic, Route
from pulsecrete.structures.voices import LABELS, PAGE, REPORT
from pulsecrete_devices.record.faults import kinds_of_note
from surveys import cores, shots, without

LOADED_ON_USE = ("pulsecrete_devices.web.app", "pulsecrete_train.data.notes")
for module in (*all_commands().values(), *LOADED_ON_USE):
    __import__(module)

KINDS = [kind for kind in kinds_of_note() if kind.finding is not Note.finding]
VARIABLES = "|".join(name for name in LABELS if "_" in name)
BY_FIELD = {"column": "path_mm", "columns": ("path_mm",), "rule": "en", "other_rules": ("astm",)}
BY_TYPE = {
    ExcludedPlace: ExcludedPlace("A1", (1745.0,), True, "honeycomb"),
    str: "A1",
    int: 2,
    float: 2.5,
    bool: True,
    Note: SummaryRow("Max"),
    Limit: Limit(WATER_BINDER, is_most=True, value=0.5, source=Source.USER),
    Route: Route.LINE,
    Transmission: Transmission.INDIRECT,
    Line: fit_line(np.array([3.8, 4.0, 4.3]), np.array([28.0, 30, 35])),
    Characteristic: from_cores(np.arange(30.0, 38)),
    dict: {"velocity_m_s": ("path_mm", "time_us")},
}


def example(annotation):
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is tuple:
        return tuple(example(part) for part in arguments if part is not Ellipsis)
    return BY_TYPE.get(origin or annotation) or example(arguments[0])


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.__name__)
def test_a_page_and_a_report_name_no_option_and_no_variable(kind):
    fields = msgspec.structs.fields(kind)
    note = kind(*(BY_FIELD.get(field.name) or example(field.type) for field in fields))
    assert VOICE.words(note)
    for voice in (PAGE, REPORT):
        assert not re.search(rf"--\w|{VARIABLES}", voice.words(note))


def test_codes_are_unique_and_the_commands_advice_is_for_known_ones():
    codes = [kind.__name__ for kind in KINDS]
    assert len(set(codes)) == len(codes)
    assert set(VOICE.own_advice) <= set(codes)


def test_one_refusal_in_each_interfaces_words(calibrate, client):
    odd = without(cores(core_length_mm=150), "velocity_m_s")[0]
    assert "--rule astm" in calibrate([odd], shots()).said
    client.post("/api/readings", json=shots())
    on_the_page = client.post("/locations/1/cores", data=odd).text.partition('id="problem"')[2]
    assert "ratio of 1.50" in on_the_page
    assert "--" not in on_the_page
    with pytest.raises(pulsecrete.InputError, match="convert by ASTM C42"):
        pulsecrete.load("upv").calibrate(odd | {"velocity_m_s": 4000})


def test_the_report_prints_no_variable(client):
    doubtful = [{"velocity_m_s": 1500}, {"path_mm": 50, "time_us": 12}, {"velocity_m_s": "x"}]
    client.post("/api/readings", json=[*shots(water_cement_ratio=0.16), *doubtful])
    client.post("/api/locations/3/cores", json=without(cores(), "velocity_m_s")[0])
    assert not re.search(VARIABLES, client.get("/report").text)
