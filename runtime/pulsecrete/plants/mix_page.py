"""A chosen mix on one printed page. It may go to a customer, so it has no prices."""

import datetime
from functools import cache
from pathlib import Path

import jinja2
from msgspec import Struct

from pulsecrete.core.columns import shape_of
from pulsecrete.core.modelfile.file import ModelFile
from pulsecrete.core.notes import Note, Voice, capital
from pulsecrete.core.release import __version__
from pulsecrete.core.scale import Scale
from pulsecrete.core.tasks.ingredients import AMOUNTS, WATER
from pulsecrete.plants.design import notes
from pulsecrete.plants.design.limits import EQUIVALENT_WATER_CEMENT, LIMITED
from pulsecrete.plants.design.quantities import MATERIALS, vector
from pulsecrete.plants.design.result import Design, Mix
from pulsecrete.plants.notes import LevelChanged
from pulsecrete.plants.plant import Plant

_VOICE = Voice({column.name: column for column in LIMITED}, advises=False)
_LABELS = {column.name: capital(column.label) for column in AMOUNTS}
# These speak of the search or of the plant's past, or the page has its own words for them.
_NOT_PRINTED = (
    notes.AtTheEdge.code,
    notes.CostOfNoBatches.code,
    notes.NEEDS_A_TRIAL.code,
    LevelChanged.code,
)


class Ingredient(Struct, frozen=True):
    material: str
    product: str  # the plant's own name for it, if it has one
    kg: float


class MixPage(Struct, frozen=True):
    """All that is printed. The record stores it, so that a later print is the same."""

    plant: str
    date: datetime.date
    strength_class: str
    exposure: tuple[str, ...]
    specimen: str
    age_days: float
    air_percent: float
    ingredients: tuple[Ingredient, ...]
    ratios: dict[str, float]
    recycled_share: float
    target_mpa: float
    strength_mpa: float
    lower_mpa: float
    upper_mpa: float
    batches: int  # behind the calibration
    model_checksum: str
    remarks: tuple[str, ...]

    def title(self, unit: str = "MPa") -> str:
        return self.strength_class or Scale(unit).text(self.target_mpa)

    def render(self, unit: str = "MPa", way_back: str = "", print_script: str = "") -> str:
        """One HTML file. Only with an address to go back to does it have buttons."""
        return _template().render(
            mix=self,
            scale=Scale(unit),
            labels=_LABELS,
            version=__version__,
            way_back=way_back,
            print_script=print_script,
        )


def mix_page(
    file: ModelFile,
    plant: Plant | None,
    design: Design,
    mix: Mix,
    plant_name: str = "",
    scale: Scale | None = None,
) -> MixPage:
    """Dated today. Its strengths are for the specimen of any `scale`."""
    factor = scale.shape_factor if scale else 1.0
    specimen = scale.specimen if scale and factor != 1 else design.basis
    amounts = {name: mix.inputs.get(name, 0) for name in MATERIALS}
    said: list[Note] = [*mix.estimate.notes, *design.notes]
    return MixPage(
        plant=plant_name,
        date=datetime.date.today(),
        strength_class=design.target.strength_class,
        exposure=next((n.classes for n in said if isinstance(n, notes.ForExposure)), ()),
        specimen=specimen if shape_of(specimen) else f"not known ({specimen})",
        age_days=design.age_days,
        air_percent=design.air_percent,
        ingredients=tuple(
            Ingredient(name, design.materials.products.get(name, ""), kg)
            for name, kg in amounts.items()
            if kg
        ),
        ratios=_ratios(design, mix, amounts),
        recycled_share=mix.recycled_share,
        target_mpa=factor * design.target.mpa,
        strength_mpa=factor * mix.estimate.strength_mpa,
        lower_mpa=factor * mix.estimate.lower_mpa,
        upper_mpa=factor * mix.estimate.upper_mpa,
        batches=plant.batches.count if plant else 0,
        model_checksum=file.metadata.checksum,
        remarks=tuple(_VOICE.sentence(note) for note in said if note.code not in _NOT_PRINTED),
    )


def _ratios(design: Design, mix: Mix, amounts: dict[str, float]) -> dict[str, float]:
    ratios = {
        "Water/binder ratio": mix.water_binder_ratio,
        "Water/cement ratio": amounts[WATER.name] / amounts["cement"],
    }
    by_k_values = [
        float(limit.quantity.of(vector(amounts)))
        for limit in design.limits
        if limit.quantity.name == EQUIVALENT_WATER_CEMENT.name
    ]
    if by_k_values:
        ratios["Equivalent water/cement ratio"] = max(by_k_values)
    return ratios


@cache
def _template() -> jinja2.Template:
    text = Path(__file__).with_suffix(".html").read_text(encoding="utf-8")
    return jinja2.Template(text, autoescape=True, trim_blocks=True, lstrip_blocks=True)
