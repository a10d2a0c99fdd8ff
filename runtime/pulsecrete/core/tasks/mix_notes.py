"""How a mix's amounts were worked out, or why they could not be."""

from pulsecrete.core.notes import Note, Template, Voice


class WorkedOut(Note, frozen=True):
    code = "worked_out"
    column: str
    value: float
    method: str

    def finding(self, voice: Voice) -> str:
        return f"{voice.reading(self.column, round(self.value, 2))}, worked out as {self.method}"


NO_ABSORPTION = Template(
    "no_absorption", "column", "no absorption is given for {column:name}, so it is taken as none"
)
TAKEN_AS_NONE = Template(
    "taken_as_none",
    "column",
    "{column:name} is empty, and is taken as none, as the rest of the mix fills a cubic metre",
)


class ShareWithoutAmount(Note, frozen=True):
    code = "share_without_amount"
    column: str
    percent: float

    def finding(self, voice: Voice) -> str:
        return (
            f"{voice.name(self.column)} is given only as {self.percent:g}%, "
            "and the row does not say of what"
        )

    def advice(self, voice: Voice) -> str:
        return f"give it in {voice.unit('kg/m3')}"


class BinderDisagrees(Note, frozen=True):
    code = "binder_disagrees"
    stated: float
    summed: float

    def finding(self, voice: Voice) -> str:
        return (
            f"the total binder is {self.stated:g} {voice.unit('kg/m3')}, "
            f"but the cement and the additions come to {self.summed:.0f}"
        )

    def advice(self, voice: Voice) -> str:
        return "correct one of them"
