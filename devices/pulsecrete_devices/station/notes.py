"""Why the station refuses a change. A note's `column` is the field that it is about."""

from pulsecrete.core.errors import InputError
from pulsecrete.core.notes import Note, Voice


class ConflictError(InputError):
    """The record already holds something else under that key."""


class NotGiven(Note, frozen=True):
    column: str

    def finding(self, voice: Voice) -> str:
        return f"give a {voice.name(self.column)}"


class TooLong(Note, frozen=True):
    column: str
    length: int
    most: int

    def finding(self, voice: Voice) -> str:
        return f"the text has {self.length:,} characters, and {self.most:,} is the limit"

    def advice(self, voice: Voice) -> str:
        return "shorten it"


class SheetDiffers(Note, frozen=True):
    """A sheet may correct an earlier value or add to it, and only its author knows which."""

    place: str
    kind: str

    def finding(self, voice: Voice) -> str:
        return f"the sheet has a new {self.kind} for {self.place}, and lacks one that is on record"

    def advice(self, voice: Voice) -> str:
        return (
            "if it is a correction, withdraw the earlier one on the place's page or import into"
            " a new project; if both stand, list both in the sheet; if it is of other places, give"
            " its file another name or an element column"
        )


class ChangedMeanwhile(Note, frozen=True):
    column: str
    theirs: str

    def finding(self, voice: Voice) -> str:
        return f"someone else has meanwhile changed this to {self.theirs!r}"

    def advice(self, voice: Voice) -> str:
        return "save again to replace that with yours"


class WouldMerge(Note, frozen=True):
    column: str
    name: str

    def finding(self, voice: Voice) -> str:
        return (
            f"{self.name!r} exists already. Merging the two joins places of the same name, "
            "and cannot be undone"
        )


class WouldUncalibrate(Note, frozen=True):
    region: str
    cause: Note | str

    def finding(self, voice: Voice) -> str:
        cause = self.cause if isinstance(self.cause, str) else self.cause.finding(voice)
        return f"{self.region} would lose its calibration, as then {cause.removesuffix('.')}"

    def advice(self, voice: Voice) -> str:
        return "keep a reading for that core, or withdraw the core first"
