"""What can be said of a plant's calibration, in a plant's words."""

from pulsecrete.calibration.notes import OutsideCalibration
from pulsecrete.core.columns import AGE
from pulsecrete.core.notes import Note, Template, Voice

UNUSABLE_RESULT = Template(
    "unusable_result", "result reasons", "the result of {result} cannot be used: {reasons:joined}"
)
NO_BASIS = Template(
    "no_basis",
    "",
    "the table does not say whether its strengths are of cubes or of cylinders, and a cube reads "
    "about 20% above a cylinder",
    advice="state the basis, cube or cylinder",
)
SEVERAL_BASES = Template(
    "several_bases",
    "",
    "one of the calibrations is on cubes and another on cylinders",
    advice="use each by itself, so that a column holds one kind of strength",
)
NOW_ON_CUBES = Template(
    "now_on_cubes",
    "path",
    "{path} holds cube results, so its estimates are cube strengths, about 20% above the "
    "cylinder strengths that the release which wrote it gave",
)
NOT_TESTED_YET = Template(
    "not_tested_yet", "rows", "left out, as there is no strength yet: {rows:list}"
)
AGES_LEFT_OUT = Template(
    "ages_left_out",
    "results ages",
    "left out {results:plural result} at {ages:list} days, which the model refuses",
)
UNREADABLE_BATCH_DATES = Template(
    "unreadable_batch_dates",
    "cells",
    "taken as having no date, as it cannot be read: {cells:list}",
    advice="write it as year-month-day, such as 2027-01-25",
)
PASTED_TWICE = Template(
    "pasted_twice",
    "rows",
    "counted once, as the same results stand higher in the sheet: {rows:list}",
    advice="delete what was pasted twice, or give each batch its own name",
)
ORDER_IS_NOT_TIME = Template(
    "order_is_not_time",
    "",
    "no dates tell the batches apart, and they seem to be in order of mix or of strength, so old "
    "ones count as much as new ones, and a change in the plant would be missed",
    advice="give each batch its date",
)


class LevelChanged(Note, frozen=True):
    code = "level_changed"
    date: str  # ISO 8601, or empty if the sheet has no dates
    batch: str
    percent: float

    def finding(self, voice: Voice) -> str:
        moved = f"{'fell' if self.percent < 0 else 'rose'} by {abs(self.percent):.0f}%"
        if self.date:
            when = f"{self.date}, at {self.batch}"
        else:
            when = f"{self.batch}, if the batches are in order of time"
        return f"the plant's strengths {moved} from about {when}; estimates are for today's level"

    def advice(self, voice: Voice) -> str:
        check = "check what changed in the materials or the testing"
        return check if self.date else f"{check}, and give each batch its date"


class OfAnotherRegion(Note, frozen=True):
    code = "of_another_region"
    regions: tuple[str, ...]

    def finding(self, voice: Voice) -> str:
        regions = (f"region {name!r}" if name else "no named region" for name in self.regions)
        return f"not calibrated, as the batches are of {' or '.join(regions)}"

    def advice(self, voice: Voice) -> str:
        return "calibrate this one with batches of its own"


OUTLYING_RESULT = Template(
    "outlying_result",
    "result measured_mpa expected_mpa",
    "the result of {result} is {measured_mpa:strength}, far from the {expected_mpa:strength} that "
    "the other batches suggest. It is kept, and sways the estimates and their bounds",
    advice="check its strength and its mix, and correct the sheet if either is a slip",
)
MISTYPED_RESULT = Template(
    "mistyped_result",
    "result measured_mpa expected_mpa",
    "the result of {result} is {measured_mpa:strength}, where the other batches suggest about "
    "{expected_mpa:strength}. It is left out as a slip",
    advice="check its decimal mark and its unit, and correct the sheet",
)
RESTS_ON_OUTLYING_BATCH = Template(
    "rests_on_outlying_batch",
    "",
    "one of the batches behind it is an outlier",
    advice="check that batch",
)


class UnlikeTheBatches(OutsideCalibration, frozen=True):
    code = "unlike_the_batches"

    def finding(self, voice: Voice) -> str:
        found = OutsideCalibration.finding(self, voice)
        return found if self.column == AGE else f"at the standard age, {found}"

    def advice(self, voice: Voice) -> str:
        return "test a batch of this mix at this age"


EARLY_NEEDS_CALIBRATION = Template(
    "early_needs_calibration",
    "",
    "{@early_mpa} can be used only with the plant's calibration",
    advice="calibrate on one batch or more, and give that calibration",
)
NOT_EARLIER = Template(
    "not_earlier",
    "early_days days",
    "the early result is at {early_days:g} days, and {days:reading age_days}",
    advice="ask for a later age, or correct {@early_age_days}",
)
EARLY_AGE_REFUSED = Template(
    "early_age_refused",
    "early_days",
    "{early_days:reading early_age_days}, an age that the model refuses",
)
OUTLYING_EARLY_RESULT = Template(
    "surprising_early_result",
    "measured_mpa expected_mpa",
    "the early result of {measured_mpa:strength} is far from the {expected_mpa:strength} that the "
    "plant's batches suggest",
    advice="check the result, its age and the batch",
)
