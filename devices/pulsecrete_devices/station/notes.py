"""Why the station refuses a change. A note's `column` is the field that it is about."""

from pulsecrete.core.api import InputError, Note, Template, Voice


class ConflictError(InputError):
    """The record already holds something else under that key."""


NOT_GIVEN = Template("not_given", "column", "give a {column:name}")
TOO_LONG = Template(
    "too_long",
    "column length most",
    "the text has {length:,} characters, and {most:,} is the limit",
    advice="shorten it",
)
CORE_ON_RECORD = Template("core_on_record", "place", "this core is already on record at {place}")
RESEMBLES_SHEET = Template(
    "resembles_sheet",
    "file sheets",
    "the file {file} repeats rows of {sheets:list}, and is not the same. It may be a revision, an"
    " old copy or another sheet",
)
HAS_SHEETS_NAME = Template(
    "has_sheets_name",
    "file sheets",
    "the earlier sheet {sheets:list} also came as {file}, but had other values. This may be"
    " a revision or another sheet",
)
KEPT_BESIDE_SHEET = Template(
    "kept_beside_sheet",
    "sheet rows",
    "the file has few of the rows that it had as {sheet}, so it is another sheet, and the earlier"
    " rows ({rows:,}) still count",
    advice="if it corrects them, undo their import",
)
ALSO_IN_SHEET = Template(
    "also_in_sheet",
    "rows sheet",
    "some of its readings ({rows:,}) equal readings of {sheet}, and both count",
    advice="if they are the same readings, undo this import",
)
EARLIER_CORES_STAY = Template(
    "earlier_cores_stay",
    "places",
    "the cores at {places:list} are not in this sheet, and still count, as an earlier release"
    " stored them without their sheet's name",
)
CORES_ON_RECORD = Template(
    "cores_on_record",
    "places",
    "the cores at {places:list} are on record already, from the page or another sheet, and count"
    " once",
)
BESIDE_OTHER_CORES = Template(
    "beside_other_cores",
    "places",
    "at {places:list}, a core from the page or another sheet counts as well as this sheet's",
    advice="if the two are one core, withdraw the wrong result on the place's page",
)
OWN_EXPORT = Template(
    "own_export",
    "file rows",
    "the rows of {file} that this project exported ({rows:,}) add nothing, even if edited",
    advice="make a correction on the page, or in the original sheet",
)
POINTS_KEPT_APART = Template(
    "points_kept_apart",
    "element",
    "the project already had points with these numbers, so this sheet's are in the element"
    " {element!r}",
    advice="if they are the same places, merge the two elements",
)
NO_SUCH_SHEET = Template(
    "no_such_sheet",
    "name sheets",
    "the project has no such sheet as {name!r}. It has {sheets:list}",
)
NO_SUCH_IMPORT = Template(
    "no_such_import", "number project", "the project {project!r} has no import {number}"
)
CHANGED_MEANWHILE = Template(
    "changed_meanwhile",
    "column theirs",
    "someone else has meanwhile changed this to {theirs!r}",
    advice="save again to replace that with yours",
)
WOULD_MERGE = Template(
    "would_merge",
    "column name",
    "{name!r} exists already. Merging the two joins places of the same name, and cannot be undone",
)


class WouldLoseCalibration(Note, frozen=True):
    code = "would_lose_calibration"
    regions: tuple[str, ...]

    def finding(self, voice: Voice) -> str:
        return (
            f"nothing is changed yet, as the cores of {', '.join(self.regions)} would then give "
            "no calibration, and the estimates there would be for screening only"
        )

    def advice(self, voice: Voice) -> str:
        if voice.labels:  # a page, which has a button for it
            return "go ahead only if you accept that"
        return "to accept that, run pulsecrete use with --drop-calibrations"


class CoresWouldBeUnusable(Note, frozen=True):
    code = "would_uncalibrate"
    region: str
    cause: Note | str

    def finding(self, voice: Voice) -> str:
        cause = self.cause if isinstance(self.cause, str) else self.cause.finding(voice)
        return f"{self.region} would lose its calibration, as then {cause.removesuffix('.')}"

    def advice(self, voice: Voice) -> str:
        return "keep a reading for that core, or withdraw the core first"


MAY_BE_MPA = Template(
    "may_be_mpa",
    "column mpa",
    "{mpa:reading column}, which is too weak for concrete",
    advice="give it in psi, or write its own unit after it",
)
