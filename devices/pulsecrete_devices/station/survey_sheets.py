"""Take a survey's sheet as a source or as a revision of one, whether imported or watched."""

import json
from collections.abc import Iterable

from msgspec.structs import replace

from pulsecrete.core.api import InputError, Note, Place, name_key, region_key
from pulsecrete.sheets.api import element_name
from pulsecrete_devices.record.projects import Project
from pulsecrete_devices.record.record import Record
from pulsecrete_devices.record.sources import SheetRow
from pulsecrete_devices.station import notes
from pulsecrete_devices.station.differences import Revision
from pulsecrete_devices.station.intake import NewReading, is_numbered
from pulsecrete_devices.station.recognising import SourceMatch
from pulsecrete_devices.station.revising import ShotStore
from pulsecrete_devices.station.storing import Arrivals

_EXPORTED_PLACE_HEADERS = {"project", "shots", "inputs", "calibration_id"}


class SurveySheet:
    """A file's shots, apart from those that are the project's own, exported."""

    def __init__(
        self,
        record: Record,
        project: Project,
        name: str,
        shots: list[NewReading],
        has_elements: bool,
    ) -> None:
        self._record, self._project, self.name = record, project, name
        self._has_elements = has_elements
        self.shots = [shot for shot in shots if not self._is_exported(shot)]
        self.exported = len(shots) - len(self.shots)
        self.new_ids: list[int] = []

    @property
    def notes(self) -> list[Note]:
        return [notes.OWN_EXPORT(self.name, self.exported)] if self.exported else []

    def take(
        self, found: SourceMatch, rows: list[SheetRow], region: str = "", keeps_apart: bool = False
    ) -> Revision:
        """`region` holds if the sheet names none.

        With `keeps_apart`, its numbered points get an element of their own even if none clashes.
        """
        record, said = self._record, [*self.notes, *found.notes]
        for row in found.rows:
            if not row.is_named_as_typed and row.place.is_named:  # its release kept no former names
                record.places.add_former_names(self._project.id, row.place, row.place_id)
        known = self._known_places(found.rows, region)
        region = region or self._only_region(known.values())
        source = found.source or record.sources.add(self._project.id, "readings", self.name)
        if not found.rows and (keeps_apart or self._numbers_clash(region)):
            source = record.sources.set_label(source, source.name)
            if not keeps_apart:
                said.append(notes.POINTS_KEPT_APART(source.name))
        arrivals = Arrivals(record, self._project.id, self.name)
        place_ids: dict[Place, int] = {}

        def place_of(shot: NewReading) -> int:
            if shot.place not in place_ids:
                place_id = known.get(shot.place.key) if known and shot.place.is_named else None
                if place_id is None:
                    own = shot._replace(place=self._completed(shot, source.label, region))
                    place_id = arrivals.place_of(own)
                place_ids[shot.place] = place_id
            return place_ids[shot.place]

        rows = [
            row._replace(place_id=place_of(shot)) if shot.place.is_named else row
            for row, shot in zip(rows, self.shots, strict=True)
        ]
        revised = ShotStore(record, arrivals, self.shots, place_of).revise(source, found.rows, rows)
        self.new_ids = arrivals.new_ids
        return revised._replace(file_name=self.name, notes=said)

    def _known_places(self, earlier: list[SheetRow], region: str) -> dict[tuple[str, ...], int]:
        """Where the sheet's names led before. A survey with no region may be given one now."""
        known: dict[tuple[str, ...], int] = {row.place.key: row.place_id for row in earlier}
        if region and not any(key[0] for key in known):
            return known if region_key(self._only_region(known.values())) else {}
        return known

    def _only_region(self, place_ids: Iterable[int]) -> str:
        if any(shot.place.region for shot in self.shots):
            return ""
        regions = {stored.place.region for stored in self._record.places.with_ids(set(place_ids))}
        return regions.pop() if len(regions) == 1 else ""

    def _completed(self, shot: NewReading, label: str, region: str) -> Place:
        place = replace(shot.place, region=shot.place.region or region, exclusion="")
        if is_numbered(shot) and not self._has_elements:
            return replace(place, element=element_name(place.element, label))
        return place

    def _numbers_clash(self, region: str) -> bool:
        """Point 1 of one sheet is not point 1 of the next."""
        record = self._record
        numbered = [] if self._has_elements else filter(is_numbered, self.shots)
        places = {self._completed(shot, "", region) for shot in numbered}
        found = (record.places.find(self._project.id, place) for place in places)
        return any(place_id and record.readings.count_at(place_id) for place_id in found)

    def _is_exported(self, shot: NewReading) -> bool:
        record, cells = self._record, shot.cells
        if "project" not in cells:
            return False
        if cells.keys() >= _EXPORTED_PLACE_HEADERS:
            is_ours = name_key(cells["project"]) == name_key(self._project.name)
            return is_ours and record.places.find(self._project.id, shot.place) is not None
        try:
            reading = record.readings.get(int(float(cells["reading"])))
            stored = record.places.get(reading.place_id)
            is_ours = stored is not None and stored.project_id == self._project.id
            return is_ours and json.loads(cells["cells"]) == reading.cells
        except (KeyError, ValueError, OverflowError, InputError):
            return False
