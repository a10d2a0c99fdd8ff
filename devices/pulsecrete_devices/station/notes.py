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


# A sheet may correct an earlier value or add to it, and only its author knows which.
SHEET_DIFFERS = Template(
    "sheet_differs",
    "place kind",
    "the sheet has a new {kind} for {place}, and lacks one that is on record",
    advice="if it is a correction, withdraw the earlier one on the place's page or import into"
    " a new project; if both stand, list both in the sheet; if it is of other places, give"
    " its file another name or an element column",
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


class WouldUncalibrate(Note, frozen=True):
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
