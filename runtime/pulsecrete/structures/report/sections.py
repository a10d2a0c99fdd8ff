"""What the report shows of one region, read in one way."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pulsecrete.calibration.file import CoreCheck
from pulsecrete.core.columns import AGE, REMARKS
from pulsecrete.core.groups import Groups
from pulsecrete.core.notes import Note
from pulsecrete.core.places import UNNAMED_REGION
from pulsecrete.core.specimens import CYLINDER
from pulsecrete.core.tasks.carbonation import CARBONATED, CARBONATION
from pulsecrete.core.tasks.indirect import PULSE_TEST
from pulsecrete.core.tasks.pulse import Transmission
from pulsecrete.sheets.reading.dates import date_in_words
from pulsecrete.structures.assessment.answer import Assessment
from pulsecrete.structures.assessment.findings import Findings, PlaceFinding, estimate_with
from pulsecrete.structures.report.visits import VisitComparison, compare_visits, survey_dates
from pulsecrete.structures.survey.cores import Core
from pulsecrete.structures.survey.notes import SHOTS_LEFT_OUT

MOST_PLACES = 2000  # that are listed for a region; its figures use them all
MOST_SHOTS = 12  # that are listed for a place


class CoreRow(NamedTuple):
    core: Core
    factor: float
    strength_mpa: float  # as a 2:1 core
    on_line_mpa: float | None  # where a route uses the site line
    check: CoreCheck | None  # None for a core that did not calibrate the model
    exclusion: str
    place_mean_mpa: float | None  # where its place has several cores


class ShotRow(NamedTuple):
    inputs: dict[str, float]
    counts: bool
    is_earlier: bool
    date: str


class PlaceRow(NamedTuple):
    found: PlaceFinding
    is_slope: bool
    shots: list[ShotRow]
    shots_not_listed: int
    remarks: list[str]

    @property
    def notes(self) -> list[Note]:
        """Its estimate's, but not a count of shots left out that are all listed as earlier."""
        listed = SHOTS_LEFT_OUT(sum(shot.is_earlier for shot in self.shots))
        return [note for note in self.found.estimate.notes if note != listed]


@dataclass
class Section:
    answer: Assessment
    has_siblings: bool  # whether its region was also read in another way

    @property
    def findings(self) -> Findings:
        return self.answer.findings

    @property
    def title(self) -> str:
        name = self.answer.region or UNNAMED_REGION
        is_plain = self.findings.kind == Transmission.DIRECT and not self.has_siblings
        return name if is_plain else f"{name}, {self.answer.transmission or 'rebound'} readings"

    @cached_property
    def cores(self) -> list[CoreRow]:
        """Its own, and with the region's answer those that were read in other ways too."""
        site, given, results = self.findings.site, self.findings.cores, self.findings.conventional
        if given is None or results is None:
            return []
        own = given.calibrating
        checks = dict(zip(map(id, site.used), site.checks, strict=True)) if site else {}
        numbers = {core.number for core in own}
        others = [core for core in given.counted if core.number not in numbers]
        cores = own + others if self.answer.is_leading else own
        converted = given.converted(cores, CYLINDER)
        excluded = {
            place.key_in_region: place.exclusion for place in self.findings.region.exclusions()
        }
        places = Groups.of_keys(core.place_key for core in cores)
        is_shared = places.total(np.ones(len(cores), dtype=bool)) > 1
        place_means = places.to_rows(np.where(is_shared, places.mean(converted.strengths), 0))
        line = results.line if any(route.uses_line for route in results.routes.values()) else None
        test = results.evidence.pairs.test if results.evidence else PULSE_TEST
        rows = []
        for index, core in enumerate(cores):
            check = checks.get(id(core))
            reading = test.on_line_scale(np.array(core.value_in(test)))
            is_paired = index < len(own) or test != PULSE_TEST
            is_on_line = is_paired and not np.isnan(reading)
            on_line = float(line.strength(reading)) if line and is_on_line else None
            place_mean = place_means[index] or None
            exclusion = excluded.get(core.place.key_in_region, "")
            factor, strength = converted.factors[index], converted.strengths[index]
            rows.append(CoreRow(core, factor, strength, on_line, check, exclusion, place_mean))
        return rows

    @property
    def ages(self) -> list[float]:
        """Those that its shots state."""
        ages = self.findings.survey.shots.column(AGE)[self.findings.shots]
        return np.unique(ages[~np.isnan(ages)]).tolist()

    @cached_property
    def dates(self) -> list[str]:
        return survey_dates([self.findings])

    @cached_property
    def comparisons(self) -> list[VisitComparison]:
        return compare_visits(self.findings)

    @cached_property
    def carbonation_mm(self) -> list[float]:
        """At the places where it was measured."""
        depths = self.findings.readings.column(CARBONATION.name)
        return depths[~np.isnan(depths)].tolist()

    @property
    def has_carbonation_caution(self) -> bool:
        """Whether the estimate of any listed place carries it."""
        depths = self.findings.readings.column(CARBONATION.name)[:MOST_PLACES]
        measured = map(self.findings.at, np.flatnonzero(~np.isnan(depths)).tolist())
        return any(
            note.code == CARBONATED.code for found in measured for note in found.estimate.notes
        )

    @property
    def flagged(self) -> Iterator[PlaceFinding]:
        """Every possible defect, refused reading and exclusion."""
        findings, region = self.findings, self.findings.region
        flagged = (region.possible_defect | region.is_excluded | region.is_refused)[findings.rows]
        return map(findings.at, np.flatnonzero(flagged).tolist())

    @property
    def places(self) -> Iterator[PlaceRow]:
        findings = self.findings
        listed = min(len(findings.places), MOST_PLACES)
        by_place: list[list[int]] = [[] for _ in range(listed)]
        for index in np.flatnonzero(findings.shot_positions < listed).tolist():
            by_place[findings.shot_positions[index]].append(findings.shots[index])
        remarks = findings.survey.shots.text(REMARKS.name)
        for position, shots in enumerate(by_place):
            shown = shots[-MOST_SHOTS:]
            rows = list(map(self._shot_row, shown))
            is_slope = bool(findings.survey.values.is_slope[findings.rows[position]])
            said = list(dict.fromkeys(remarks[shot] for shot in shots if remarks[shot]))
            yield PlaceRow(findings.at(position), is_slope, rows, len(shots) - len(shown), said)

    def _shot_row(self, shot: int) -> ShotRow:
        survey = self.findings.survey
        inputs, values = survey.shots.row(shot), survey.values
        return ShotRow(
            inputs, bool(values.counts[shot]), bool(values.is_earlier[shot]), date_in_words(inputs)
        )


def bounds_of_rebound_alone(regions: Sequence[Findings]) -> list[float]:
    """The model's bounds without cores, as median shares of its estimates at such places.

    They come from its held-out errors. A model file states an RMSE only for places with a velocity.
    """
    shares = []
    for findings in regions:
        rows = np.flatnonzero(findings.counts & np.isnan(findings.velocity))[:MOST_PLACES]
        if len(rows):
            found = estimate_with(findings.file, findings.readings.take(rows), None)
            bounds = np.array([found.lower_mpa, found.upper_mpa]) / found.strength_mpa
            shares += bounds.T[found.scored].tolist()
    return np.median(shares, axis=0).tolist() if shares else []
