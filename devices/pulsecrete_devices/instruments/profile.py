"""An instrument's port settings and line layout, from a small TOML file."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import msgspec

from pulsecrete.core.api import InputError, plural
from pulsecrete.sheets.api import Form
from pulsecrete_devices.station.intake import NewReading, read_one


class Port(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """pyserial's settings, by its own names."""

    name: str | None = None
    baudrate: int = 9600
    bytesize: Literal[5, 6, 7, 8] = 8
    parity: Literal["N", "E", "O", "M", "S"] = "N"
    stopbits: float = 1
    xonxoff: bool = False
    rtscts: bool = False


class Profile(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """`fields` are headers, units and all. They name a line's parts, or the pattern's groups."""

    fields: tuple[str, ...] = ("location", "path_mm", "time_us")
    separator: str = ","
    pattern: str | None = None
    decimal: Literal[".", ","] = "."
    constants: dict[str, str | float | bool] = {}
    port: Port = Port()

    def with_constants(self, constants: Mapping[str, str]) -> "Profile":
        return msgspec.structs.replace(self, constants={**self.constants, **constants})

    def check(self, form: Form) -> None:
        """Stop if no line of this layout could be a reading."""
        if len(set(self.fields) | set(self.constants)) < len(self.fields) + len(self.constants):
            raise InputError("Each field and constant must have a name of its own.")
        self._read([""] * len(self.fields), form)

    def parse(self, line: bytes, form: Form) -> NewReading:
        """The line's reading. Raises InputError for noise, a part of a line, or a heading."""
        text = line.decode("utf-8-sig", "replace").strip()
        if "\ufffd" in text or not text.replace("\t", " ").isprintable():
            raise InputError("it holds bytes that are not text")
        if self.pattern:
            match = re.fullmatch(self.pattern, text)
            if match is None:
                raise InputError("it does not match the pattern")
            cells = list(match.groups(""))
        else:
            cells = text.split(self.separator.strip(" ") or None)
        if len(cells) != len(self.fields):
            raise InputError(f"it has {plural(len(cells), 'field')}, not {', '.join(self.fields)}")
        reading = self._read([cell.strip() for cell in cells], form)
        if not reading.has_reading:
            raise InputError(reading.faults[0] if reading.faults else "it gives no reading")
        return reading

    def _read(self, cells: list[str], form: Form) -> NewReading:
        # A constant is written with a point, whatever the instrument's lines have.
        constants = {
            name: re.sub(r"^(\d+)\.(\d+)$", rf"\1{self.decimal}\2", str(value))
            for name, value in self.constants.items()
        }
        return read_one(dict(zip(self.fields, cells, strict=True)) | constants, form, self.decimal)


def load_profile(path: Path | None) -> Profile:
    """The file's profile, or for None that of `location,path_mm,time_us` lines."""
    if path is None:
        return Profile()
    try:
        profile = msgspec.toml.decode(path.read_text(encoding="utf-8-sig"), type=Profile)
        groups = re.compile(profile.pattern).groups if profile.pattern else len(profile.fields)
    except (OSError, UnicodeError, msgspec.DecodeError, re.error) as error:
        raise InputError(f"The profile {path} cannot be used: {error}") from error
    if groups != len(profile.fields):
        raise InputError(f"The profile {path} needs one field for each group of its pattern.")
    return profile
