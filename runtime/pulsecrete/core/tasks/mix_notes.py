"""How a mix's amounts were worked out, or why they could not be."""

from pulsecrete.core.notes import Template

WORKED_OUT = Template(
    "worked_out", "column value method", "{value:reading column}, worked out as {method}"
)
NO_ABSORPTION = Template(
    "no_absorption", "column", "no absorption is given for {column:name}, so it is taken as none"
)
TAKEN_AS_NONE = Template(
    "taken_as_none",
    "column",
    "{column:name} is empty, and is taken as none, as the rest of the mix fills a cubic metre",
)
SHARE_WITHOUT_AMOUNT = Template(
    "share_without_amount",
    "column percent",
    "{column:name} is given only as {percent:g}%, and the row does not say of what",
    advice="give it in {unit:unit}",
    unit="kg/m3",
)
BINDER_DISAGREES = Template(
    "binder_disagrees",
    "stated summed",
    "the total binder is {stated:g} {unit:unit}, but the cement and the additions come to "
    "{summed:.0f}",
    advice="correct one of them",
    unit="kg/m3",
)
