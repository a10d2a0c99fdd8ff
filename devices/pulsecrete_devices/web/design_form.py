"""What the design form holds, as the runtime takes it."""

import math
import re
from collections.abc import Iterable, Mapping

from werkzeug.datastructures import FileStorage

from pulsecrete import Model
from pulsecrete.core.api import Column, InputError, PulsecreteError, Voice, cols
from pulsecrete.plants.api import (
    LIMITED,
    MATERIAL,
    MATERIALS,
    MATERIALS_TABLE,
    PRODUCT,
    STRENGTH,
    Design,
    Plant,
    batch_form,
    read_batches,
    read_materials,
)
from pulsecrete.sheets.api import Form, ReadSheet
from pulsecrete.structures.api import LABELS as PAGE_LABELS
from pulsecrete_devices.record.plants import StoredBatches
from pulsecrete_devices.web.column_step import ColumnStep
from pulsecrete_devices.web.forms import notation_of, settled_number
from pulsecrete_devices.web.kept_plant import calibrated
from pulsecrete_devices.web.scratch import KeptFile, in_users_names, scratch

AIR = Column("air", "%", "air")
MATERIAL_FIGURES = MATERIALS_TABLE.inputs
LIMIT_COLUMNS = tuple(column for column in LIMITED if column.name != cols.AGE)
LABELS = PAGE_LABELS | {c.name: c for c in (*LIMIT_COLUMNS, *MATERIAL_FIGURES, STRENGTH, AIR)}
VOICE = Voice(LABELS)
IN_RECORD = "record"  # in place of a file's token

_ENDS = ("least", "most")
# Each field that holds a number, and its column.
_NUMBERS = (
    {name: LABELS[name] for name in (STRENGTH.name, cols.AGE, AIR.name)}
    | {f"{name}.{figure.name}": figure for name in MATERIALS for figure in MATERIAL_FIGURES}
    | {f"{column.name}.{end}": column for column in LIMIT_COLUMNS for end in _ENDS}
)
_PRODUCTS = {name: f"{name}.{PRODUCT.name}" for name in MATERIALS}
_LASTING = (
    "plant",
    "model",
    "basis",
    "class",
    "exposure",
    "minimise",
    *_NUMBERS,
    *_PRODUCTS.values(),
)


class DesignForm:
    """It comes back as it was typed. A file of materials is put into their fields."""

    def __init__(self, fields: Mapping[str, str]) -> None:
        self.fields = {name: text.strip() for name, text in fields.items()}
        self.batches: KeptFile | None = None
        self.account: list[str] = []  # how the materials were read
        self.refused_field = ""
        self.steps: dict[str, ColumnStep] = {}
        self._files: list[KeptFile] = []
        self._batch_sheet: ReadSheet | None = None

    def __getitem__(self, field: str) -> str:
        return self.fields.get(field, "")

    def has_limit_among(self, columns: Iterable[Column]) -> bool:
        return any(self[f"{column.name}.{end}"] for column in columns for end in _ENDS)

    def in_users_names(self, sentence: str) -> str:
        return in_users_names(sentence, self._files)

    @property
    def has_target(self) -> bool:
        return bool(self["class"] or self[STRENGTH.name])

    @property
    def lasting_fields(self) -> dict[str, str]:
        """Those that the record keeps, which are not about a file."""
        return {name: self[name] for name in _LASTING if self[name]}

    def take_files(self, uploads: Mapping[str, FileStorage], model: Model) -> None:
        """A browser cannot choose a file again, so each is kept for the next time.

        Raises InputError once both are read, if there is a question on either.
        """
        if materials := self._file("materials", uploads):
            self._fill_in(materials)
        self.batches = self._file("batches", uploads)
        if self.batches and not self.batches.name.lower().endswith(".json"):
            step = self.steps["batches"] = ColumnStep(self.batches, batch_form(model.task), VOICE)
            self._batch_sheet = step.read()
        if asked := [step.file.name for step in self.steps.values() if step.problems]:
            raise InputError(f"No mix yet. First answer the questions on {' and '.join(asked)}.")

    def chosen_batches(self, model: Model, kept: StoredBatches | None) -> StoredBatches | None:
        """From a batch sheet, a SITE.json or the record. Raises InputError if unusable."""
        if self.batches and self._batch_sheet:
            results = read_batches(self._batch_sheet.sheet, self["basis"] or None)
            account = list(map(self.in_users_names, self._batch_sheet.account(VOICE)))
            chosen = StoredBatches.of(self.batches.name, results, account)
        elif self.batches:
            site = Plant.load(model.file, self.batches.path, refit=True)
            account = [self.in_users_names(VOICE.sentence(note)) for note in site.origin_notes]
            chosen = StoredBatches.of(self.batches.name, site.results, account)
        elif self["kept_batches"] != IN_RECORD:
            return None
        elif kept:
            chosen = kept
        else:
            raise InputError("The station no longer has the batches. Choose them again.")
        basis = calibrated(model, chosen.results).basis
        if not self._batch_sheet and self["basis"] not in ("", basis):
            raise InputError(
                f"{chosen.file_name} was read as {basis}s. To change that, choose its sheet again."
            )
        return chosen

    def design(self, model: Model, site: Plant | None, exposure_table: str | None) -> Design:
        numbers, listed = self._numbers(), self.listed
        if not listed:
            raise InputError("Choose a file of materials, or fill in those that you have.")
        table = {
            figure.name: [numbers[f"{name}.{figure.name}"] for name in listed]
            for figure in MATERIAL_FIGURES
        }
        ends = {c.name: [numbers[f"{c.name}.{end}"] for end in _ENDS] for c in LIMIT_COLUMNS}
        limits = {name: pair for name, pair in ends.items() if any(pair)}
        age = {cols.AGE: numbers[cols.AGE]} if numbers[cols.AGE] else {}
        return model.design(
            {MATERIAL.name: listed, PRODUCT.name: [self[_PRODUCTS[n]] for n in listed], **table},
            numbers[STRENGTH.name] or None,
            strength_class=self["class"] or None,
            minimise=self["minimise"] or None,
            site=site,
            exposure=self["exposure"],
            exposure_table=exposure_table,
            limits=limits | age,
            air_percent=float(numbers[AIR.name]) if numbers[AIR.name] else None,
        )

    def _file(self, name: str, uploads: Mapping[str, FileStorage]) -> KeptFile | None:
        if upload := uploads.get(name):
            file = scratch().keep(upload)
        elif self[f"kept_{name}"] in ("", IN_RECORD):
            return None
        elif kept := scratch().get(self[f"kept_{name}"]):
            file = kept
        elif name == "materials" and self["materials_read"]:
            return None  # its figures are in the fields
        else:
            raise InputError(f"The station no longer has the {name}. Choose them again.")
        self._files.append(file)
        return file

    def _fill_in(self, file: KeptFile) -> None:
        """Only for a new file or a new answer, so that the fields can be edited."""
        step = self.steps["materials"] = ColumnStep(file, Form(MATERIALS_TABLE, ()), VOICE)
        if self["materials_read"] == step.answers_key:
            return
        self.fields["materials_read"] = ""
        if read := step.attempt(lambda options: read_materials(file.path, options, VOICE)):
            materials, account = read
            self.fields["materials_read"] = step.answers_key
            self.account += map(self.in_users_names, account)
            for figure in MATERIAL_FIGURES:
                for name, value in zip(MATERIALS, getattr(materials, figure.name), strict=True):
                    self.fields[f"{name}.{figure.name}"] = _spelt(value)
            for name, field in _PRODUCTS.items():
                self.fields[field] = materials.products.get(name, "")

    @property
    def listed(self) -> list[str]:
        columns = (*MATERIAL_FIGURES, PRODUCT)
        return [n for n in MATERIALS if any(self[f"{n}.{c.name}"] for c in columns)]

    def _numbers(self) -> dict[str, str]:
        """Each numeric field, spelt beyond doubt. One decimal mark holds for all."""
        notation = notation_of({field: self[field] for field in _NUMBERS})
        numbers = {}
        for field, column in _NUMBERS.items():
            try:
                settled = settled_number(self[field], column, notation)
            except PulsecreteError:
                self.refused_field = field
                raise
            numbers[field] = "" if settled == "nan" else settled
        return numbers


def _spelt(value: float) -> str:
    """With a fourth decimal if it has three, which beside a decimal comma would be thousands."""
    return "" if math.isnan(value) else re.sub(r"(\.\d{3})$", r"\g<1>0", f"{value:.10g}")
