"""The names of this layer that the other packages may use."""

from pulsecrete.commands.extras import install_advice
from pulsecrete.commands.fieldwork import add_presentation, presentation_from, reading_sheets
from pulsecrete.commands.letter import add_letter, letter_from
from pulsecrete.commands.options import (
    add_format,
    add_model,
    add_reading_options,
    add_unit,
    marked,
    parse_pairs,
    reading_options,
    say,
    split_inputs,
)
from pulsecrete.commands.voice import VOICE, voice_in
