"""What the firm puts into a report, besides its results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from pulsecrete.structures.report.pictures import Picture, refuse_too_many


@dataclass(frozen=True)
class Letter:
    details: Mapping[str, str] = field(default_factory=dict)  # by the names of DETAILS
    logo: Picture | None = None
    figures: Sequence[Picture] = ()

    def __post_init__(self) -> None:
        refuse_too_many(len(each.content) for each in (self.logo, *self.figures) if each)

    def amended(self, by: "Letter") -> "Letter":
        """The other's details and logo replace these, and its figures follow these."""
        figures = (*self.figures, *by.figures)
        return Letter({**self.details, **by.details}, by.logo or self.logo, figures)

    @property
    def reference(self) -> str:
        """For the head of every page."""
        number, revision = self.details.get("number"), self.details.get("revision")
        parts = [number and f"Report {number}", revision and f"Revision {revision}"]
        return " · ".join(filter(None, parts))
