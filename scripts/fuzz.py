"""Fuzz a parser: python scripts/fuzz.py headers|numbers|tables|lines|metadata -max_total_time=60

It needs `pip install atheris`. Anything but a clear refusal is a finding: keep it as a test.
"""

import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["pulsecrete", "pulsecrete_devices"]):
    import pulsecrete
    from pulsecrete.core.modelfile.file import ModelFile, find_stamp, seal
    from pulsecrete.core.notes import Voice
    from pulsecrete.scoring import Scoring
    from pulsecrete.sheets.reading.reader import ReadOptions
    from pulsecrete.structures.survey.columns import survey_form
    from pulsecrete_devices.instruments.profile import Profile

UPV, RAC = pulsecrete.load("upv"), pulsecrete.load("rac")
SCRATCH = tempfile.TemporaryDirectory()


def headers(data: bytes) -> None:
    names = data.decode(errors="ignore").split("|")
    for model in (UPV, RAC):
        with suppress(pulsecrete.InputError):
            model.predict(dict.fromkeys(["velocity_m_s", *names], 4200))


def numbers(data: bytes) -> None:
    cells = data.decode(errors="ignore").split("|")
    UPV.predict({"velocity_m_s": cells, "max_aggregate_mm": cells, "in_situ": cells})


def tables(data: bytes) -> None:
    path = Path(SCRATCH.name) / "table"
    path.write_bytes(b"location;UPV (km/s);age\n"[: 25 * (len(data) % 2)] + data)
    Scoring(UPV, path, ReadOptions(), Voice()).write_estimates("json", path.with_name("out"))


def lines(data: bytes) -> None:
    Profile().parse(data, survey_form(UPV.task))


def metadata(data: bytes) -> None:
    """Overwrite a few bytes of the metadata, and seal the file again."""
    content = bytearray(UPV.file.content)
    start = find_stamp(UPV.file.content).end()
    for at in range(0, min(len(data), 9) - 2, 3):
        content[start + int.from_bytes(data[at : at + 2]) % (len(content) - start)] = data[at + 2]
    model = pulsecrete.Model(ModelFile(seal(bytes(content)), "model"))
    model.explain({"velocity_m_s": [4200, 1]})
    model.calibrate({"velocity_m_s": 4200, "measured_mpa": 30}, "cube")


def main() -> None:
    target = {f.__name__: f for f in (headers, numbers, tables, lines, metadata)}[sys.argv.pop(1)]

    def attempt(data: bytes) -> None:
        with suppress(pulsecrete.PulsecreteError):
            target(data)

    atheris.Setup(sys.argv, attempt)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
