"""Each interface words a note in its own way."""

import pickle
import re
import typing
from string import Formatter

import msgspec
import pytest
from msgspec.structs import replace

import pulsecrete
from pulsecrete.commands.main import all_commands
from pulsecrete.commands.voice import VOICE
from pulsecrete.core.notes import KINDS, Note, Template
from pulsecrete.core.scale import Scale, unit_in_name
from pulsecrete.core.tasks.pulse import Transmission
from pulsecrete.plants.design.limits import Limit, LimitOrigin
from pulsecrete.plants.design.quantities import WATER_BINDER
from pulsecrete.sheets.reading.notes import SUMMARY_ROW
from pulsecrete.structures.assessment.notes import ExcludedPlace
from pulsecrete.structures.voices import LABELS, PAGE, REPORT
from surveys import cores, shots, without

LOADED_ON_USE = (
    "pulsecrete_devices.web.app",
    "pulsecrete_export.embedding.notes",
    "pulsecrete_train.data.notes",
)
for module in (*all_commands().values(), *LOADED_ON_USE):
    __import__(module)

VARIABLES = "|".join(name for name in LABELS if "_" in name)
BY_FIELD = {"column": "path_mm", "columns": ("path_mm",), "other_rules": ("astm",)}
BY_FORMAT = dict.fromkeys(("", "name", "unit"), "A1")
BY_FORMAT |= dict.fromkeys(("names", "list", "quoted", "count", "and"), ("A1", "A2"))
BY_FORMAT |= {"span": (1, 2), "words": SUMMARY_ROW("Max"), "joined": (SUMMARY_ROW("Max"),)}
BY_TYPE = {
    ExcludedPlace: ExcludedPlace("A1", (1745.0,), True, "honeycomb"),
    str: "A1",
    int: 2,
    float: 2.5,
    bool: True,
    Note: SUMMARY_ROW("Max"),
    Limit: Limit(WATER_BINDER, is_most=True, value=0.5, origin=LimitOrigin.USER),
    Transmission: Transmission.INDIRECT,
    dict: {"velocity_m_s": ("path_mm", "time_us")},
}


def example(annotation):
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is tuple:
        return tuple(example(part) for part in arguments if part is not Ellipsis)
    return BY_TYPE.get(origin or annotation) or example(arguments[0])


def example_of(kind):
    if not isinstance(kind, Template):
        fields = msgspec.structs.fields(kind)
        return kind(*(BY_FIELD.get(field.name) or example(field.type) for field in fields))
    parts = Formatter().parse(kind.finding + kind.advice)
    formats = {name: spec.partition(" ")[0] for _, name, spec, _ in parts if name}
    formats |= {name: "g" for name in formats if unit_in_name(name) and not formats[name]}
    by_format = [BY_FORMAT.get(formats.get(name, ""), 2) for name in kind.fields]
    return kind(*map(BY_FIELD.get, kind.fields, by_format))


@pytest.mark.parametrize("code", sorted(KINDS))
def test_a_page_and_a_report_name_no_option_and_no_variable(code):
    note = example_of(KINDS[code])
    assert note.code == code
    assert pickle.loads(pickle.dumps(note)) == note
    assert VOICE.words(note)
    for voice in (PAGE, REPORT):
        assert not re.search(rf"--\w|{VARIABLES}", voice.words(note))


@pytest.mark.parametrize("code", sorted(KINDS))
def test_in_us_units_no_number_has_an_si_unit(code):
    words = replace(PAGE, scale=Scale("psi")).words(example_of(KINDS[code]))
    assert not re.search(r"\d (MPa|k?m/s|mm)\b", words)


def test_the_commands_advice_is_for_known_codes():
    assert set(VOICE.own_advice) <= set(KINDS)


def test_a_code_is_used_once():
    with pytest.raises(ValueError, match="summary_row"):
        Template("summary_row", "", "other words")


def test_a_users_braces_stay_text():
    assert PAGE.words(SUMMARY_ROW("{word.__class__}")).startswith("'{word.__class__}'")


def test_one_refusal_in_each_interfaces_words(calibrate, client):
    odd = without(cores(core_length_mm=150), "velocity_m_s")[0]
    assert "--rule astm" in calibrate([odd], shots()).said
    client.post("/api/readings", json=shots())
    on_the_page = client.post("/locations/1/cores", data=odd, follow_redirects=True).text
    assert "ratio of 1.50" in on_the_page
    assert "--rule" not in on_the_page
    with pytest.raises(pulsecrete.InputError, match="convert by ASTM C42"):
        pulsecrete.load("upv").calibrate(odd | {"velocity_m_s": 4000})


def test_the_report_prints_no_variable(client):
    doubtful = [{"velocity_m_s": 1500}, {"path_mm": 50, "time_us": 12}, {"velocity_m_s": "x"}]
    client.post("/api/readings", json=[*shots(water_cement_ratio=0.16), *doubtful])
    client.post("/api/locations/3/cores", json=without(cores(), "velocity_m_s")[0])
    assert not re.search(VARIABLES, client.get("/report").text)
