"""Why the methods give no result, and what they say beside one."""

from pulsecrete.core.notes import Template
from pulsecrete.structures.codes.aci import figures

NOT_ASTM_FACTORS = Template(
    "not_astm_factors",
    "",
    "ACI 318 and ACI 562 take cores that are converted by ASTM C42, and another rule was chosen",
    advice="choose no rule for short cores",
)
NO_DIAMETER_FACTOR = Template(
    "no_diameter_factor",
    "diameter_mm",
    "a core is {diameter_mm:g} mm wide, and the factors for diameter start at {least_mm} mm",
    least_mm=min(figures.DIAMETER_FACTORS),
)
ONE_CORED_PLACE = Template(
    "one_cored_place",
    "",
    "the cores are from one place, and ACI 562 needs {needed}",
    advice="take another core",
    needed=figures.FEWEST_CORES,
)
DIAMETER_NOT_STATED = Template(
    "diameter_not_stated", "", "cores of no stated diameter are not corrected for it"
)
NO_RULE_FOR_SMALL_REGION = Template(
    "no_rule_for_small_region",
    "",
    "the region is stated to be small, which changes nothing, as ACI 562's formula holds from "
    "{fewest} cores up in a region of any size",
    fewest=figures.FEWEST_CORES,
)
TOO_FEW_FOR_VERDICT = Template(
    "too_few_for_verdict",
    "specified_mpa places",
    "no verdict on the specified {specified_mpa:strength}, as the cores are from "
    "{places:plural place} and ACI 318 needs {needed}",
    advice="take another core",
    needed=figures.FEWEST_FOR_VERDICT,
)
CORES_ADEQUATE = Template(
    "cores_adequate",
    "specified_mpa",
    "by ACI 318, the concrete meets the specified strength of {specified_mpa:strength}",
)
CORES_INADEQUATE = Template(
    "cores_inadequate",
    "specified_mpa",
    "by ACI 318, the concrete fails to meet the specified strength of {specified_mpa:strength}",
)
