"""Read the card of one place: a reading for each of its times, and one for its rebound number."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import numpy as np

from pulsecrete.core.api import IMPOSSIBLE, InputError, Note, Template, cols
from pulsecrete.sheets.api import Form
from pulsecrete_devices.station.intake import NewReading, is_usable, read_one, read_typed
from pulsecrete_devices.station.notes import NOT_GIVEN
from pulsecrete_devices.web.forms import notation_of, settled_number, settled_numbers

TIMES = (cols.TIME.name, "time_2", "time_3")
IMPACTS = tuple(f"R{number}" for number in range(1, 13))
AS_READ = "as_read"  # the field by which the user insists on a very slow pulse

_PULSES = dict.fromkeys(TIMES, cols.TIME) | {cols.VELOCITY.name: cols.VELOCITY}
_MEASURED = _PULSES | dict.fromkeys((*IMPACTS, cols.REBOUND.name), cols.REBOUND)
_HAMMER_SETTINGS = ("hammer_angle_deg", "hammer")
_PULSE_SETTINGS = (cols.PATH.name, cols.TRANSMISSION.name, "zero_offset_us", "frequency_khz")

SLIP_OR_VOID = Template(
    "slip_or_void",
    "column velocity",
    "{velocity:reading column}, which only a void or a crack can explain",
    advice="check the time and its decimal mark",
)
NUMBER_AND_IMPACTS = Template(
    "number_and_impacts", "column", "give the impacts or their rebound number, and not both"
)


class Card:
    """What can be read of it, and by field the slips that keep it from being stored.

    The rebound number is a reading of its own, so that it outlasts any of the place's shots.
    """

    def __init__(self, typed: Mapping[str, str], form: Form) -> None:
        self.pulses: list[NewReading] = []
        self.rebound: NewReading | None = None
        self.slips: dict[str, InputError] = {}
        self._form = form
        cells = {name: text for name, text in typed.items() if text}
        self._is_insisted_on = bool(cells.pop(AS_READ, ""))
        measured = {name: cells.pop(name) for name in _MEASURED if name in cells}
        self.impacts = [name for name in IMPACTS if name in measured]
        with self._noting_slip(cols.TIME.name):
            self._read(cells, measured)

    @property
    def readings(self) -> list[NewReading]:
        if self.rebound is None:
            return self.pulses
        if cols.REBOUND.name in self._form.task.required_any:
            return [*self.pulses, self.rebound]
        return [self.rebound, *self.pulses[1:]]  # see `_read`

    def _read(self, cells: dict[str, str], measured: dict[str, str]) -> None:
        numeric = {column.name for column in self._form.columns if column.is_number}
        numbers = measured | {name: cell for name, cell in cells.items() if name in numeric}
        notation = notation_of(numbers)._replace(mark=None)
        cells = settled_numbers(cells, self._form.columns, notation)
        settled = {}
        for name, cell in measured.items():
            with self._noting_slip(name):
                settled[name] = settled_number(cell, _MEASURED[name], notation)
        if not measured:
            lacking = cols.TIME if cols.PATH.name in cells else cols.PATH
            raise InputError(NOT_GIVEN(lacking.name))
        if measured.keys() & TIMES and cols.PATH.name not in cells:
            raise InputError(NOT_GIVEN(cols.PATH.name))

        for name, column in _PULSES.items():
            if name in settled:
                with self._noting_slip(name):
                    self._read_pulse(
                        _without(cells, _HAMMER_SETTINGS) | {column.name: settled[name]}
                    )

        if hammer_cells := _without(settled, tuple(_PULSES)):
            settings = _without(cells, _PULSE_SETTINGS)
            if self.pulses and cols.REBOUND.name not in self._form.task.required_any:
                settings = cells | self.pulses[0].cells  # such a model takes no number alone
            with self._noting_slip(list(hammer_cells)[-1]):
                self._read_rebound(settings, hammer_cells)

    def _read_pulse(self, cells: dict[str, str]) -> None:
        pulse = read_typed(cells, self._form)
        if not is_usable(pulse) and not self._is_insisted_on:
            raise InputError(SLIP_OR_VOID(cols.VELOCITY.name, pulse.inputs[cols.VELOCITY.name]))
        self.pulses.append(pulse)

    def _read_rebound(self, settings: dict[str, str], hammer_cells: dict[str, str]) -> None:
        column = cols.REBOUND
        for name, cell in hammer_cells.items():
            if not column.allows(np.array(float(cell))):
                self.slips[name] = InputError(
                    IMPOSSIBLE(column.name, float(cell), column.limits, "")
                )
        if self.slips.keys() & {*IMPACTS, column.name}:
            return
        if self.impacts and column.name in hammer_cells:
            raise InputError(NUMBER_AND_IMPACTS(column.name))
        if self.impacts:  # a lone R1 would not be known as an impact
            hammer_cells = dict.fromkeys((column.name, *IMPACTS[:2]), "") | hammer_cells
        reading = read_one(settings | hammer_cells, self._form)
        if column.name not in reading.inputs and reading.cautions:
            raise InputError(reading.cautions[0])
        self.rebound = read_typed(settings | hammer_cells, self._form)

    @contextmanager
    def _noting_slip(self, field: str) -> Iterator[None]:
        """A slip is put down to this field, unless it names a field that all readings share."""
        try:
            yield
        except InputError as error:
            self.slips.setdefault(_shared_field(error.cause) or field, error)


def _shared_field(cause: Note | str) -> str:
    if isinstance(cause, str):
        return ""
    name, _ = cause.typed_cell() or (cause.values.get("column", ""), "")
    return "" if name in _MEASURED else name


def _without(cells: Mapping[str, str], names: tuple[str, ...]) -> dict[str, str]:
    return {name: cell for name, cell in cells.items() if name not in names}
