"""Each step of a route's sum, with its formula and its numbers, for checking by hand."""

from pulsecrete.core.notes import Note, Template, Voice
from pulsecrete.structures.codes.en13791 import figures
from pulsecrete.structures.codes.line import LEAST_SD_MPA

CORE_STATISTICS = Template(
    "core_statistics",
    "count mean sd",
    "The n = {count} cored places have the mean fm = {mean:strength} and the standard deviation "
    "s = {sd:strength}",
)
LINE_FIT = Template(
    "line_fit",
    "pairs a b sd symbol meaning unit",
    "Least squares through the n = {pairs} cored places gives f = a + b·{symbol}, with {symbol} "
    "{meaning}{unit:any_unit}, a = {a:number decimals} and b = {b:slope unit}. Their scatter "
    "about it is sc = √(Σ(core − f)² / (n − 2)), and at least {least_sd:strength}: "
    "sc = {sd:strength}",
    decimals=3,
    least_sd=LEAST_SD_MPA,
)
LINE_OVER_SURVEY = Template(
    "line_over_survey",
    "places mean_reading sd_reading mean sd symbol unit",
    "Over the m = {places} places that count, {symbol} has the mean "
    "{mean_reading:amount unit .4f} and the standard deviation {sd_reading:amount unit .4f}"
    "{unit:any_unit}. So fm = a + b × {mean_reading:amount unit .4f} = {mean:strength}, and "
    "se = b × {sd_reading:amount unit .4f} = {sd:strength}",
)
COMBINED_SCATTER = Template(
    "combined_scatter",
    "sd effective_count",
    "Together, s = √(sc² + se²) = {sd:strength}, and neff = s⁴ / (sc⁴ / (n − 2) + se⁴ / (m − 1)) "
    "= {effective_count:.2f}",
)
FACTORS = Template(
    "factors",
    "sd count k lowest_of lowest margin",
    "With s at least {least_variation:.0%} of fm, s = {sd:strength}. For {count}, k = {k:.3f}. "
    "The lowest {lowest_of} is {lowest:strength}, so M = {margin:strength}",
    least_variation=figures.LEAST_VARIATION,
)
LESSER = Template(
    "lesser",
    "mean k sd lowest margin strength",
    "Then fck,is = min(fm − k·s, lowest + M) = min({mean:number} − {k:.3f} × {sd:number}, "
    "{lowest:number} + {margin:number}) = {strength:strength}",
)
MEAN_OF_FEW = Template(
    "mean_of_few",
    "count mean share",
    "The {count} cored places range over {share:.1%} of their mean, within "
    "{small_region_range:.0%}. So fck,is is that mean, {mean:strength}",
    small_region_range=figures.SMALL_REGION_RANGE,
)
AGAINST_SPECIFIED = Template(
    "against_specified",
    "specified limit strength relation",
    "Concrete in place must reach {share:g}·fck = {share:g} × {specified:number} = "
    "{limit:strength}, and fck,is = {strength:strength} is {relation} that",
    share=figures.SHARE_IN_SITU,
)


class Constants(Note, frozen=True):
    code = "constants"

    def finding(self, voice: Voice) -> str:
        *tabled, (_, beyond) = reversed(figures.K.items())
        factors = ", ".join(f"{k:.2f} at {count}" for count, k in tabled)
        *edges, _ = figures.MARGINS_MPA.items()
        margins = ", ".join(
            f"{voice.strength(margin)} from {voice.strength(edge)}" for edge, margin in edges
        )
        return (
            f"The factor k is {factors} and {beyond:.2f} at infinity, interpolated in 1/n. Below "
            f"{figures.FEWEST_CORES} it is t(0.95, n − 1)·√(1 + 1/n). By the lowest strength, M is "
            f"{margins}, and {voice.strength(1)} below"
        )
