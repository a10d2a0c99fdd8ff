"""The station, the commands and Python agree on every number, whatever the survey."""

import csv
import json
from itertools import count

import msgspec
import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, event, given, settings
from hypothesis import strategies as st

import pulsecrete
from pulsecrete_devices.record.record import Record
from pulsecrete_devices.station.regions import regions_of
from pulsecrete_devices.web.app import create_app
from surveys import columns, traverse

UPV = pulsecrete.load("upv")
REGIONS = {"Étage 1": ["Étage 1", "étage  1"], "Pier": ["Pier", "PIER"]}
NUMBERS = ("strength_mpa", "lower_mpa", "upper_mpa", "cores")
ANSWER = ("locations", "cores", "characteristic_mpa", "fifth_percentile_mpa", "velocity_cov_pct")
TROUBLES = {
    "void": {"velocity_m_s": 1400},
    "far slower": {"velocity_m_s": 2400},
    "misspelt": {"velocity_m_s": 4000, "transmission": "indirct"},
    "no region": {"velocity_m_s": 1400, "region": "Site"},
}
_records = count()


class Crew:
    """Works at the station, and keeps the sheets that should give the same results."""

    def __init__(self, record):
        self.client = create_app(record).test_client()
        self.shots, self.cores, self.exclusions = {}, {}, {}

    def read(self, shot):
        answer = self.client.post("/api/readings", json=shot).json
        self.shots[answer["id"]] = shot
        return answer

    def correct(self, answer, changes):
        shot = self.shots[answer["id"]] | changes
        self._post(answer, f"readings/{answer['id']}", shot | {"reason": "slip"})
        self.shots[answer["id"]] = shot

    def withdraw(self, answer):
        self._post(answer, f"readings/{answer['id']}", {"withdraw": "", "reason": "slip"})
        del self.shots[answer["id"]]

    def drill(self, answer, place, core, is_withdrawn):
        self._post(answer, "cores", core)
        number = len(self.cores) + 1
        self.cores[number] = None if is_withdrawn else place | core
        if is_withdrawn:
            self._post(answer, f"cores/{number}", {"reason": "broken"})

    def exclude(self, answer, place):
        self._post(answer, "exclusion", {"reason": "repaired"})
        self.exclusions["/".join(place.values())] = "repaired"

    def _post(self, answer, action, form):
        response = self.client.post(f"/locations/{answer['location_id']}/{action}", data=form)
        assert response.status_code == 303, response.text


def work(crew, random, region, size, drilled, troubles):
    """Read a region with mistakes, core it, and then put the mistakes right."""
    corrections = []
    for number in range(size):
        place = {"region": region, "element": f"C{number // 2}", "location": "TB"[number % 2]}
        velocity = int(random.integers(3800, 4500))
        answers = []
        for _ in range(random.integers(1, 4)):
            shot = {"velocity_m_s": velocity + int(random.integers(-30, 30)), "age_days": 90}
            spelt = place | {"region": str(random.choice(REGIONS[region]))}
            answers.append(crew.read(spelt | shot))
        if random.random() < 0.2:
            slip = crew.read(place | {"velocity_m_s": 1200, "age_days": 90})
            corrections.append(
                (slip, {"velocity_m_s": velocity} if random.random() < 0.5 else None)
            )
        if number >= drilled and random.random() < 0.3:
            for shot in traverse(place["location"], velocity - 300, 15):
                crew.read(place | shot)
        for _ in range(random.choice([1, 1, 1, 2]) if number < drilled else 0):
            length = int(random.choice([100, 200]))
            strength = round(velocity / 100 - 10 + random.normal(0, 2), 4)
            core = {"measured_mpa": strength, "core_length_mm": length, "core_diameter_mm": 100}
            crew.drill(answers[0], place, core, is_withdrawn=number > 0 and random.random() < 0.05)
        if random.random() < 0.1:
            crew.exclude(answers[0], place)
    for trouble, is_excluded in troubles:
        place = {"region": TROUBLES[trouble].get("region", region), "element": region}
        place["location"] = trouble
        answer = crew.read(place | TROUBLES[trouble])
        if is_excluded:
            crew.exclude(answer, place)
    for answer, changes in corrections:
        crew.correct(answer, changes) if changes else crew.withdraw(answer)


def numbers_of(value):
    """Every number in nested results, with NaN for one that is withheld."""
    if isinstance(value, dict):
        value = [item for name, item in value.items() if name not in ("notes", "exclusions")]
    if isinstance(value, list | tuple):
        return [number for item in value for number in numbers_of(item)]
    return [] if isinstance(value, str) else [np.nan if value is None else float(value)]


def summary(site):
    """A site's numbers, as SITE.json holds them."""
    return numbers_of([site[name] for name in ("conventional", "checks", "ranges")])


def same(found, expected):
    if expected is None:
        return found is None
    return found == pytest.approx(expected, rel=1e-5, nan_ok=True)


PLANS = st.tuples(
    st.integers(11, 16),
    st.sampled_from([10, 11, 3]),
    st.lists(
        st.tuples(st.sampled_from(list(TROUBLES)), st.sampled_from([True, True, False])),
        max_size=2,
        unique_by=lambda trouble: trouble[0],
    ),
)


# Shrinking a survey takes minutes, and the seed shows a failure as well.
@settings(
    max_examples=10,
    phases=[Phase.generate],
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(plans=st.tuples(PLANS, PLANS), seed=st.integers(0, 999))
def test_every_interface_gives_the_same_numbers(plans, seed, cli, save, tmp_path):
    path = tmp_path / f"{next(_records)}.db"
    crew, random = Crew(path), np.random.default_rng(seed)
    for region, plan in zip(REGIONS, plans, strict=True):
        work(crew, random, region, *plan)
    shots, cores = list(crew.shots.values()), list(filter(None, crew.cores.values()))
    exported = {table: tmp_path / f"{table}.csv" for table in ("cores", "readings", "locations")}
    for table, file in exported.items():
        cli("report", "--record", path, "--out", file, "--table", table)

    def by_command(core_file, survey_file, *options):
        out = tmp_path / "site.json"
        result = cli("calibrate", "upv", core_file, "--survey", survey_file, "--out", out, *options)
        assert result.status == 0, result.err
        return summary(json.loads(out.read_text(encoding="utf-8")))

    for fetched in regions_of(Record(path), 1):
        name, findings = fetched.stored.name, fetched.findings[0]
        region = next((own for own, spellings in REGIONS.items() if name in spellings), None)
        if region is None:
            continue
        at_station = summary(msgspec.to_builtins(findings.site.record))
        exclusions = {
            p: why for p, why in crew.exclusions.items() if p.startswith((region, "Site"))
        }
        site = UPV.calibrate(
            columns(cores), survey=columns(shots), region=region, exclusions=exclusions
        )
        assert same(summary(msgspec.to_builtins(site.record)), at_station)

        excluding = [f"--exclude={place}={why}" for place, why in exclusions.items()]
        sheets = (save("lab.csv", cores), save("field.csv", shots))
        assert same(by_command(*sheets, "--region", region, *excluding), at_station)
        for table in ("readings", "locations"):
            assert same(
                by_command(exported["cores"], exported[table], "--region", region), at_station
            )

        answer = fetched.assessments[0]
        event(f"the route is {answer.route}")
        (expected, *_) = UPV.assess(
            columns(shots), columns(cores), region=region, exclusions=exclusions
        )
        options = ("--region", region, *excluding, "--format", "json")
        printed = cli("assess", "upv", sheets[1], "--cores", sheets[0], *options).json[0]
        for column in ANSWER:
            assert same(getattr(expected, column), getattr(answer, column))
            assert same(printed[column], getattr(answer, column))
        page = crew.client.get(f"/?region={fetched.stored.id}-0").text
        strength = answer.characteristic_mpa
        assert (f'"value">{strength:.1f} MPa' if strength else "Withheld") in page

        scored = cli("predict", "upv", exported["locations"], "--site", tmp_path / "site.json").rows
        own = [row for row in scored if row["region"] == name and row["velocity_m_s"]]
        for column in NUMBERS:
            direct = [row for row in own if row["transmission"] != "indirect"]
            stored = [float(row[f"input_{column}"]) for row in direct]
            assert same([float(row[column]) for row in direct], stored)

        suggested = cli("suggest", "upv", exported["readings"], "--site", tmp_path / "site.json")
        chosen = {
            (row["element"], row["location"])
            for row in csv.DictReader(suggested.out.splitlines())
            if row["region"] == name and row["transmission"] != "indirect"
        }
        on_the_page = [findings.places[position] for position in findings.suggest(3)]
        assert chosen == {(place.element, place.location) for place in on_the_page}
