"""A plant's materials: their densities, and their prices and emission factors."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import category

import numpy as np

from pulsecrete.core.arrays import Flags, Floats
from pulsecrete.core.columns import Column, label
from pulsecrete.core.errors import InputError
from pulsecrete.core.notes import Note, Template, Voice
from pulsecrete.core.readings import EMPTY_CELL, IMPOSSIBLE, Readings
from pulsecrete.core.tasks.ingredients import AMOUNTS, USUAL_DENSITIES
from pulsecrete.core.tasks.task import Task
from pulsecrete.core.units import Unit, squash
from pulsecrete.plants.design.quantities import LITRES, MATERIALS
from pulsecrete.sheets.reading.memory import read_columns
from pulsecrete.sheets.reading.numbers import Notation, excerpt, find_marks, parse_numbers
from pulsecrete.sheets.reading.reader import ReadOptions, open_table
from pulsecrete.sheets.reading.recognition import matches

_KG_PER_T = 1000
_DENSITY_TOLERANCE = 0.25  # of the usual density. A bulk density lies further off.
_MAY_BE_CREDITED = ("rca", "rfa")  # by a gate fee, or by the CO2 that crushed concrete takes up
# The least price and CO2 of a tonne, in any currency. A kilogram's figures lie below them.
_LEAST_PER_T = {
    "cement": (10, 10),
    "superplasticizer": (10, 10),
    "silica_fume": (10, 0.1),
    "slag": (1, 1),
    "fly_ash": (0.5, 0.1),
    "water": (0, 0),
}
_LEAST_PER_T_OF_AGGREGATE = (0.1, 0.1)
_NEEDED = (("cement",), ("water",), ("nca", "rca"), ("nfa", "rfa"))
_MOST_ROWS = 100


MATERIAL, PRODUCT = label("material"), label("product")
DENSITY = Column("density_kg_m3", "kg/m3", "particle density", (700, 4500), "required")
PRICE = Column("price_per_t", description="price per tonne", limits=(-1000, 1e9))
CO2 = Column("co2_kg_per_t", description="CO2 in kg per tonne", limits=(-1000, 20_000))
OBJECTIVES = {"cost": PRICE, "co2": CO2}
MATERIALS_TABLE = Task(
    "materials", "A plant's materials", (DENSITY, PRICE, CO2), helpers=(MATERIAL, PRODUCT)
)


NOT_PER_TONNE = Template(
    "not_per_tonne",
    "column value per_tonne",
    "{column:name} is {value:g}, which looks like a figure per kg",
    advice="give it per tonne, which would be {per_tonne:g}",
)


class BadMaterial(Note, frozen=True):
    code = "bad_material"
    material: str
    fault: Note

    def finding(self, voice: Voice) -> str:
        return f"for {voice.name(self.material)}, {self.fault.finding(voice)}"

    def advice(self, voice: Voice) -> str:
        return self.fault.advice(voice)


UNLIKELY_DENSITY = Template(
    "unlikely_density",
    "column value limits unit",
    IMPOSSIBLE.finding,
    advice="give the density of its particles, not a bulk density or a specific gravity",
)
NO_RATE = Template("no_rate", "column", EMPTY_CELL.finding, advice="give a value, or 0 for none")


class Materials(NamedTuple):
    """By MATERIALS. NaN is not given, and a material with no density is not listed."""

    density_kg_m3: Floats
    price_per_t: Floats
    co2_kg_per_t: Floats
    products: Mapping[str, str] = {}  # the plant's own name for a material

    @property
    def is_listed(self) -> Flags:
        return ~np.isnan(self.density_kg_m3)

    @property
    def litres_per_kg(self) -> Floats:
        """A material that is not listed has its usual density."""
        usual = np.array([USUAL_DENSITIES[name] for name in MATERIALS])
        return LITRES / np.where(self.is_listed, self.density_kg_m3, usual)

    @property
    def objectives(self) -> list[str]:
        """Those for which any material has a figure."""
        return [name for name in OBJECTIVES if not np.isnan(self.per_kg(name)).all()]

    def per_kg(self, objective: str) -> Floats:
        return getattr(self, OBJECTIVES[objective].name) / _KG_PER_T

    def total(self, objective: str, mixes: Floats) -> Floats:
        """Each mix's cost or CO2. NaN if it holds a material that has no such figure."""
        return np.where(mixes > 0, mixes * self.per_kg(objective), 0).sum(axis=-1)

    def rates(self, objective: str) -> Floats:
        """What a kilogram of each counts. Raises InputError if a listed material has no figure."""
        for position in np.flatnonzero(self.is_listed & np.isnan(self.per_kg(objective))):
            raise InputError(BadMaterial(MATERIALS[position], NO_RATE(OBJECTIVES[objective].name)))
        rates = np.nan_to_num(self.per_kg(objective))
        if not rates.any():
            raise InputError(f"Every {OBJECTIVES[objective].name} is 0, so no mix is the best.")
        return rates


_UNKNOWN = np.full(len(MATERIALS), np.nan)
NO_MATERIALS = Materials(_UNKNOWN, _UNKNOWN, _UNKNOWN)


def read_materials(
    source: str | Path, options: ReadOptions, voice: Voice
) -> tuple[Materials, list[str]]:
    """A file's materials, and the account of how it was read."""
    table = open_table(source, MATERIALS_TABLE.columns, options)
    layout = table.layout(MATERIALS_TABLE, strict=True)
    block = next(table.blocks(layout, _MOST_ROWS + 1))
    try:
        materials = _checked(block.readings)
    except InputError as error:
        raise error.within(table.name) from None
    return materials, [f"{table.name}: {said}" for said in table.notes(layout, voice)]


def materials_of(given: Any) -> Materials:
    """From a file's path, a mapping of columns, or a DataFrame."""
    if isinstance(given, str | Path):
        return read_materials(given, ReadOptions(), Voice())[0]
    return _checked(read_columns(given, MATERIALS_TABLE, strict=True))


def _checked(readings: Readings) -> Materials:
    if MATERIAL.name not in readings.texts:
        raise InputError(f"The materials need a column {MATERIAL.name!r}, which names each one.")
    if readings.size > _MOST_ROWS:
        raise InputError(f"The materials are over the limit of {_MOST_ROWS} rows.")
    _read_prices_with_signs(readings)
    figures = readings.features([column.name for column in MATERIALS_TABLE.inputs])
    found: dict[str, Floats] = {}
    problems, products = readings.problems(), {}
    stated = readings.text(PRODUCT.name)
    for row, cell in enumerate(readings.text(MATERIAL.name)):
        name = _material_named(cell)
        if name in found:
            raise InputError(f"{name} is listed twice. Give one row for it, or for its blend.")
        found[name] = figures[row]
        if product := stated[row].strip() or _own_name(cell, name):
            products[name] = product
        if faults := problems.get(row) or _faults(name, figures[row]):
            raise InputError(BadMaterial(name, faults[0]))
    for alternatives in _NEEDED:
        if found.keys().isdisjoint(alternatives):
            lacking = " or ".join(alternatives)
            raise InputError(f"The materials lack {lacking}. Only those that are listed are used.")
    densities, prices, co2 = np.array([found.get(n, np.full(3, np.nan)) for n in MATERIALS]).T
    materials = Materials(densities, prices, co2, products)
    if not materials.objectives:
        raise InputError(f"The materials need {PRICE.name}, {CO2.name} or both.")
    return materials


def _read_prices_with_signs(readings: Readings) -> None:
    """A spreadsheet saves a price as it shows it, such as "$1,500.00". All need the same sign."""
    unreadable = readings.unreadable.get(PRICE.name, {})
    typed = {row: found[1] for row, why in unreadable.items() if (found := why.typed_cell())}
    signs = {letter for cell in typed.values() for letter in cell if category(letter) == "Sc"}
    if len(signs) != 1:
        return
    sign = signs.pop()
    cells = {row: cell.replace(sign, "").strip() for row, cell in typed.items() if sign in cell}
    notation = Notation.from_marks(find_marks(cells.values()), point_is_likely=False)
    for row, cell in cells.items():
        (price,), faults = parse_numbers([cell], PRICE, Unit("", 1), notation)
        readings.numbers[PRICE.name][row] = price
        if faults:
            unreadable[row] = faults[0]
        else:
            del unreadable[row]


def _material_named(cell: str) -> str:
    names = [match.column.name for match in matches(cell[:200], AMOUNTS)]
    if len(names) > 1:
        raise InputError(f"The material {excerpt(cell)!r} may be {' or '.join(names)}. Say which.")
    if not names:
        raise InputError(
            f"The material {excerpt(cell)!r} is none that a model of mixes takes: "
            f"{', '.join(MATERIALS)}. Rename it, or remove its row."
        )
    return names[0]


def _own_name(cell: str, material: str) -> str:
    """Empty if the cell only gives the material's standard name."""
    return "" if squash(cell) == squash(material) else cell.strip()


def _faults(material: str, figures: Floats) -> list[Note]:
    density, *rates = figures.tolist()
    if math.isnan(density):
        return [EMPTY_CELL(DENSITY.name)]
    usual = USUAL_DENSITIES[material]
    likely = (round(usual * (1 - _DENSITY_TOLERANCE)), round(usual * (1 + _DENSITY_TOLERANCE)))
    if not likely[0] <= density <= likely[1]:
        return [UNLIKELY_DENSITY(DENSITY.name, density, likely, DENSITY.unit)]
    faults: list[Note] = []
    floors = _LEAST_PER_T.get(material, _LEAST_PER_T_OF_AGGREGATE)
    for column, rate, least in zip(OBJECTIVES.values(), rates, floors, strict=True):
        low, high = column.limits if material in _MAY_BE_CREDITED else (0, column.limits[1])
        if rate < low or rate > high:
            faults.append(IMPOSSIBLE(column.name, rate, (low, high), column.unit))
        elif 0 < rate < least:
            faults.append(NOT_PER_TONNE(column.name, rate, rate * _KG_PER_T))
    return faults
