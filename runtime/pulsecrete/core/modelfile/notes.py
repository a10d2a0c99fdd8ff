"""Why a row lies outside what a model has seen."""

from pulsecrete.core.columns import Interval
from pulsecrete.core.notes import Note, Template, Voice

OUTSIDE_TRAINING = Template(
    "outside_training",
    "column value range unit",
    "{value:reading column}, outside the training range of {range:span unit}",
    advice="confirm the strength by a test",
)


class OutsideLimits(Note, frozen=True):
    code = "outside_limits"
    column: str
    value: float
    limits: Interval
    unit: str
    is_derived: bool
    likely_unit: str

    def finding(self, voice: Voice) -> str:
        found = voice.reading(self.column, self.value)
        limits = voice.span(self.limits, self.unit)
        if self._is_negative():
            return f"{found}, and cannot be negative (limits {limits})"
        return f"{found}, outside the limits of {limits}"

    def advice(self, voice: Voice) -> str:
        if self._is_negative():
            return "check it"
        if self.is_derived:
            return "check that the amounts are all there, and make one cubic metre of concrete"
        if self.likely_unit:
            return f"it looks like {self.likely_unit}, so give m/s or state the unit"
        return "check the value and its unit, or train on data that covers it"

    def _is_negative(self) -> bool:
        return self.value < 0 <= self.limits[0]


class NeverVaried(Note, frozen=True):
    code = "never_varied"
    column: str
    value: float
    only: float
    unit: str

    def finding(self, voice: Voice) -> str:
        only = voice.measure(self.only, self.unit)
        return f"{voice.reading(self.column, self.value)}, but the model has only seen {only}"

    def advice(self, voice: Voice) -> str:
        return "train on data in which it varies"


UNSEEN_CATEGORY = Template(
    "unseen_category",
    "column known",
    "{column:name} is of a kind that the model never saw (it knows {known:list})",
    advice="train on such readings",
)
LIGHTWEIGHT_MIX = Template(
    "lightweight_mix",
    "mass least",
    "total mass is {mass:g}, and a mix under {least:g} {unit:unit} is lightweight concrete, which "
    "the model is not for",
    advice="check that the amounts are all there, and make one cubic metre of concrete",
    unit="kg/m3",
)
NO_STRENGTH = Template(
    "no_strength",
    "",
    "the model gives no positive strength for these inputs",
    advice="test the concrete",
)
SIMULATED_MODEL = Template(
    "simulated_model",
    "",
    "the model was trained on simulated data, and says nothing about real concrete",
)
