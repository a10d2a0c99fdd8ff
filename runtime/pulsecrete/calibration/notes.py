"""What can be said of a calibration, and of the estimates that it gives."""

from pulsecrete.core.columns import Interval
from pulsecrete.core.notes import Note, Template, Voice
from pulsecrete.core.other_concrete import FEWEST_SPECIMENS

UNCALIBRATED = "uncalibrated strength"


ANOTHER_MODEL = Template(
    "another_model", "path", "{path} was made with another model", advice="refit it to this one"
)
NOT_CALIBRATION = Template(
    "not_calibration",
    "path cause",
    "{path} is not a site calibration, or is damaged ({cause})",
    advice="for a table of results, calibrate on it first",
)
REFITTED = Template(
    "refitted",
    "path model",
    "{path} was made with an earlier release of {model}, so it is refitted to this one, and its "
    "estimates may differ",
)
INPUTS_SET_ASIDE = Template(
    "inputs_set_aside",
    "columns",
    "inputs that no core has ({columns:names}) are not used",
    advice="give them for the cores too",
)


class OutsideCalibration(Note, frozen=True):
    code = "outside_calibration"
    column: str
    value: float
    range: Interval
    unit: str
    specimen: str | None = None  # of a strength, which the estimate beside it may not be shown for

    def finding(self, voice: Voice) -> str:
        if self.column == UNCALIBRATED:
            low, high = map(voice.strength, self.range)
            found, limits = f"{self.column} is {voice.strength(self.value)}", f"{low} to {high}"
            found += f" ({self.specimen})" if self.specimen else ""
        else:
            found = voice.reading(self.column, float(f"{self.value:.4g}"))
            limits = voice.span(self.range, self.unit)
        return f"{found}, outside the calibration's range of {limits}"

    def advice(self, voice: Voice) -> str:
        return "take a core here"


NO_STRENGTH_FROM_CORES_INPUTS = Template(
    "no_strength_from_cores_inputs", "", "the model gives no strength from the cores' inputs alone"
)
MAY_BE_LOADS = Template(
    "may_be_loads",
    "header ratio",
    "the column {header!r} states no unit. As strengths, its values are {ratio:.1f} times what the "
    "model expects, and they fit far better as loads in kN",
    advice="state the unit in its header",
)
FAR_ABOVE_ESTIMATES = Template(
    "far_above_estimates",
    "median_mpa ratio",
    "the measured strengths are about {median_mpa:strength}, which is {ratio:.1f} times what the "
    "model expects, and real concrete reaches about twice",
    advice="check that they are no loads in kN, and state their unit in the header",
)
TOO_FEW_SPECIMENS = Template(
    "too_few_specimens",
    "core reasons more",
    "the core at {core} is refused ({reasons:joined}), as it takes {fewest} specimens to vouch for "
    "such concrete",
    advice="bring {more} more",
    fewest=FEWEST_SPECIMENS,
)
UNLIKE_SPECIMENS = Template(
    "unlike_specimens",
    "core reasons other",
    "the core at {core} is refused ({reasons:joined}), and that at {other} is not of the same kind",
    advice="give each concrete a region of its own, with {fewest} or more specimens",
    fewest=FEWEST_SPECIMENS,
)
