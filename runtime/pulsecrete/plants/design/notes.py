"""What a design says beside its mixes."""

from collections.abc import Iterable
from itertools import groupby

from pulsecrete.core.notes import Note, Template, Voice
from pulsecrete.plants.design.limits import LIMITED, Limit, LimitOrigin
from pulsecrete.plants.design.quantities import EQUIVALENT_RATIO, EQUIVALENT_WATER

# For the quantities that a user does not name, whatever the voice.
_IN_WORDS = {column.name: column.label for column in LIMITED} | {
    EQUIVALENT_WATER: "water (with what superplasticizer saves)",
    EQUIVALENT_RATIO: "water/binder ratio (with what superplasticizer saves)",
    "paste_volume": "paste volume",
    "superplasticizer_share": "superplasticizer's share of the binder",
    "additions_share": "the additions' share of the binder",
}


def _in_words(limit: Limit, voice: Voice) -> str:
    name, unit = limit.quantity.name, limit.quantity.unit
    called = _IN_WORDS[name] if limit.origin == LimitOrigin.REAL_MIXES else voice.name(name)
    if limit.is_most and limit.value == 0:
        return f"no {called}"
    side = "at most" if limit.is_most else "at least"
    if limit.origin == LimitOrigin.REAL_MIXES and name.endswith("_share"):
        return f"{called} {side} {100 * limit.value:.3g}%"
    return f"{called} {side} {limit.value:.4g} {voice.unit(unit)}".rstrip()


def _distinct(limits: Iterable[Limit], voice: Voice) -> Iterable[str]:
    """The equivalent ratio is several limits, which read alike."""
    return dict.fromkeys(_in_words(limit, voice) for limit in limits)


def _listed(limits: tuple[Limit, ...], voice: Voice) -> str:
    return "; ".join(_distinct(limits, voice))


class LimitsConflict(Note, frozen=True):
    code = "limits_conflict"
    limits: tuple[Limit, ...]

    def finding(self, voice: Voice) -> str:
        named = (
            f"{', '.join(_distinct(limits, voice))} ({origin.value})"
            for origin, limits in groupby(self.limits, key=lambda limit: limit.origin)
        )
        return f"these limits cannot all hold: {'; '.join(named)}"


class NothingInside(Note, frozen=True):
    """Every mix within the limits would be extrapolated, as one of them is for these reasons."""

    code = "nothing_inside"

    reasons: tuple[Note, ...]

    def finding(self, voice: Voice) -> str:
        found = "; ".join(reason.finding(voice) for reason in self.reasons)
        return f"every mix within the limits would be extrapolated or refused. In one, {found}"


OUT_OF_REACH = Template(
    "out_of_reach",
    "target_mpa highest_mpa batches",
    "no mix within the limits has a lower bound of {target_mpa:strength}, "
    "and the highest that was found is {highest_mpa:strength}",
    advice="widen the limits, add a material, or calibrate with {batches} batches",
)
NEEDS_A_TRIAL = Template(
    "needs_a_trial",
    "",
    "the model knows nothing of slump or durability",
    advice="check workability in a trial batch, and that the mix suits its exposure",
)


class ForExposure(Note, frozen=True):
    code = "for_exposure"
    classes: tuple[str, ...]
    least_class: str
    limits: tuple[Limit, ...]
    needs: tuple[str, ...]

    def finding(self, voice: Voice) -> str:
        kept = ", ".join([f"at least {self.least_class}", *_distinct(self.limits, voice)])
        unchecked = f". It also needs {' and '.join(self.needs)}" if self.needs else ""
        return f"exposure {', '.join(self.classes)} asks for {kept}{unchecked}"


TARGET_RAISED = Template(
    "target_raised",
    "strength_class",
    "the target is raised to {strength_class}, the least for the exposure",
)


class AtTheEdge(Note, frozen=True):
    code = "at_the_edge"
    limits: tuple[Limit, ...]

    def finding(self, voice: Voice) -> str:
        return f"the best mix stands at these limits of real mixes: {_listed(self.limits, voice)}"


class Loosened(Note, frozen=True):
    code = "loosened"
    usual: tuple[Limit, ...]

    def finding(self, voice: Voice) -> str:
        return f"to meet your limits, the mixes leave what is usual: {_listed(self.usual, voice)}"


class CostOfNoBatches(Note, frozen=True):
    """The binder of the best mix, and that of the best once the trial batches are calibrated on."""

    code = "cost_of_no_batches"

    binder_kg: float | None  # None if no mix reaches the target now
    calibrated_binder_kg: float

    def finding(self, voice: Voice) -> str:
        unit = voice.unit("kg/m3")
        would_do = (
            f"the trial batches test as estimated, {self.calibrated_binder_kg:.0f} {unit} "
            "of binder will reach the target"
        )
        if self.binder_kg is None:
            return f"if {would_do}"
        extra = round(self.binder_kg) - round(self.calibrated_binder_kg)
        wide = "without your own batches the bounds are wide"
        if extra <= 0:
            return f"{wide}, but that costs no binder here, as the limits allow little less"
        return (
            f"{wide}, which costs about {extra} {unit} of binder. "
            f"The best mix has {self.binder_kg:.0f}, and if {would_do}"
        )


BORROWED_SUMMARY = Template(
    "borrowed_summary",
    "",
    "the model file has no summary of its mixes, so that of the shipped rac is used",
    advice="export the model again to design among its own",
)
UNSEEN_MATERIALS = Template(
    "unseen_materials", "materials", "not used, as the model has seen none: {materials:names}"
)
ENTRAINED_AIR = Template(
    "entrained_air",
    "percent",
    "the model does not see the {percent:g}% of air, so the strengths hold only if the "
    "calibration's batches had as much",
)
