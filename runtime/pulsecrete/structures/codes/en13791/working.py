"""Each step of a route's sum, with its formula and its numbers, for checking by hand."""

from pulsecrete.core.notes import Note, Template, Voice
from pulsecrete.structures.codes.en13791.figures import (
    FEWEST_CORES,
    LEAST_VARIATION,
    MARGINS_MPA,
    SMALL_REGION_RANGE,
    K,
)
from pulsecrete.structures.codes.line import LEAST_SD_MPA, Line
from pulsecrete.structures.codes.practice import Characteristic

CORE_STATISTICS = Template(
    "core_statistics",
    "count mean sd",
    "The n = {count} cored places have the mean fm = {mean:strength} and the standard deviation "
    "s = {sd:strength}",
)


class LineFit(Note, frozen=True):
    code = "line_fit"
    line: Line

    def finding(self, voice: Voice) -> str:
        line = self.line
        return (
            f"Least squares through the n = {line.pairs} cored places gives f = a + b·V, with V in "
            f"km/s, a = {voice.number(line.intercept, 3)} and b = {voice.number(line.slope, 3)}. "
            f"Their scatter about it is sc = √(Σ(core − f)² / (n − 2)), and at least "
            f"{voice.strength(LEAST_SD_MPA)}: sc = {voice.strength(line.residual_sd)}"
        )


LINE_OVER_SURVEY = Template(
    "line_over_survey",
    "places mean_km_s sd_km_s mean sd",
    "Over the m = {places} places that count, V has the mean {mean_km_s:.4f} and the standard "
    "deviation {sd_km_s:.4f} km/s. So fm = a + b × {mean_km_s:.4f} = {mean:strength}, and se = b "
    "× {sd_km_s:.4f} = {sd:strength}",
)
COMBINED_SCATTER = Template(
    "combined_scatter",
    "sd effective_count",
    "Together, s = √(sc² + se²) = {sd:strength}, and neff = s⁴ / (sc⁴ / (n − 2) + se⁴ / (m − 1)) "
    "= {effective_count:.2f}",
)


class Factors(Note, frozen=True):
    code = "factors"
    result: Characteristic
    count: int
    is_effective: bool

    def finding(self, voice: Voice) -> str:
        result = self.result
        count = f"neff + 1, rounded to {self.count}" if self.is_effective else f"n = {self.count}"
        return (
            f"With s at least {LEAST_VARIATION:.0%} of fm, s = {voice.strength(result.sd_mpa)}. "
            f"For {count}, k = {result.k:.3f}. The lowest "
            f"{'core or value of f' if self.is_effective else 'core'} is "
            f"{voice.strength(result.lowest_mpa)}, so M = {voice.strength(result.margin_mpa)}"
        )


class Lesser(Note, frozen=True):
    code = "lesser"
    result: Characteristic

    def finding(self, voice: Voice) -> str:
        result = self.result
        mean, sd, lowest, margin = map(
            voice.number, (result.mean_mpa, result.sd_mpa, result.lowest_mpa, result.margin_mpa)
        )
        return (
            f"Then fck,is = min(fm − k·s, lowest + M) = min({mean} − {result.k:.3f} × {sd}, "
            f"{lowest} + {margin}) = {voice.strength(result.strength_mpa)}"
        )


MEAN_OF_FEW = Template(
    "mean_of_few",
    "count mean share",
    "The {count} cored places range over {share:.1%} of their mean, within "
    "{small_region_range:.0%}. So fck,is is that mean, {mean:strength}",
    small_region_range=SMALL_REGION_RANGE,
)


class Constants(Note, frozen=True):
    code = "constants"

    def finding(self, voice: Voice) -> str:
        *tabled, (_, beyond) = reversed(K.items())
        factors = ", ".join(f"{k:.2f} at {count}" for count, k in tabled)
        *edges, _ = MARGINS_MPA.items()
        margins = ", ".join(
            f"{voice.strength(margin)} from {voice.strength(edge)}" for edge, margin in edges
        )
        return (
            f"The factor k is {factors} and {beyond:.2f} at infinity, interpolated in 1/n. Below "
            f"{FEWEST_CORES} it is t(0.95, n − 1)·√(1 + 1/n). By the lowest strength, M is "
            f"{margins}, and {voice.strength(1)} below"
        )
