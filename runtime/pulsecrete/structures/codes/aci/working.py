"""Each step of the sums, with its formula and its numbers, for checking by hand."""

from pulsecrete.core.notes import Note, Template, Voice
from pulsecrete.core.specimens import ASTM_FACTORS
from pulsecrete.structures.codes.aci import figures


class CorrectedCores(Note, frozen=True):
    code = "corrected_cores"
    cores: tuple[tuple[float, float, float], ...]  # each one's strength, and its two factors

    def finding(self, voice: Voice) -> str:
        products = "; ".join(
            f"{voice.number(mpa)} × {diameter:.4f} × {moisture:.2f} = "
            f"{voice.strength(mpa * diameter * moisture)}"
            for mpa, diameter, moisture in self.cores
        )
        return f"Each 2:1 core's strength is corrected for its diameter and moisture: {products}"


CORRECTED_STATISTICS = Template(
    "corrected_statistics",
    "count mean sd variation kc",
    "The n = {count} cored places have the corrected mean m = {mean:strength}, the standard "
    "deviation s = {sd:strength}, and V = s / m = {variation:.4f}. For that n, kc = {kc:.3f}",
)
EQUIVALENT_STRENGTH = Template(
    "equivalent_strength",
    "count mean variation kc strength",
    "Then f'ceq = {reduction:g}·m·(1 − {deviates:g}·√((kc·V)² / n + {variance:g})) = "
    "{reduction:g} × {mean:number} × (1 − {deviates:g} × √(({kc:.3f} × {variation:.4f})² / {count} "
    "+ {variance:g})) = {strength:strength}",
    reduction=figures.REDUCTION,
    deviates=figures.DEVIATES,
    variance=figures.VARIANCE_OF_FACTORS,
)
MEAN_AGAINST_SPECIFIED = Template(
    "mean_against_specified",
    "count mean relation limit",
    "As 2:1 cores, the {count} cored places have the mean {mean:strength}, which is {relation} "
    "{share:g}·f'c = {limit:strength}",
    share=figures.SHARE_OF_MEAN,
)
LOWEST_AGAINST_SPECIFIED = Template(
    "lowest_against_specified",
    "lowest relation limit",
    "The lowest core is {lowest:strength}, which is {relation} {share:g}·f'c = {limit:strength}",
    share=figures.SHARE_OF_LOWEST,
)


class AciConstants(Note, frozen=True):
    code = "aci_constants"

    def finding(self, voice: Voice) -> str:
        lengths = ", ".join(
            f"{factor:.2f} at {ratio:.2f}" for ratio, factor in ASTM_FACTORS.items()
        )
        diameters = ", ".join(
            f"{factor:.2f} at {voice.measure(mm, 'mm')}"
            for mm, factor in figures.DIAMETER_FACTORS.items()
        )
        moistures = " and ".join(f"{f:.2f} if {m}" for m, f in figures.MOISTURE_FACTORS.items())
        kc = ", ".join(f"{factor:.2f} at {count}" for count, factor in figures.KC.items())
        return (
            f"The factor for length/diameter is {lengths}, and 1 above that. For ACI 562, a core "
            f"is also multiplied by {diameters} or more, and by {moistures}. The factor kc is {kc} "
            f"or more. Each table is interpolated. "
            f"ACI 318's verdict takes {figures.FEWEST_FOR_VERDICT} cored places or more, corrected "
            f"for length alone: their mean must reach {figures.SHARE_OF_MEAN:.0%} of f'c, and each "
            f"core {figures.SHARE_OF_LOWEST:.0%}"
        )
