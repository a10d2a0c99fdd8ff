"""A code of practice is one class and one entry in CODES."""

from pulsecrete.core.notes import Note
from pulsecrete.structures.codes.practice import Characteristic, Outcome, Route
from pulsecrete.structures.codes.registry import CODES
from surveys import cores, shots, without


class TakesTheLowest(Note, frozen=True):
    def finding(self, voice):
        return "the lowest core is taken"


class LowestCore:
    title = "House rule 1"
    constants = TakesTheLowest()

    def obstacles(self, evidence):
        return []

    def reach_m_s(self, evidence):
        return 100

    def routes(self, evidence):
        lowest = float(evidence.strengths.min())
        result = Characteristic(lowest, lowest, 0, len(evidence.strengths), 0, lowest)
        return {Route.CORES: Outcome(result, working=[TakesTheLowest()])}

    def strength_class(self, characteristic_mpa, is_lightweight):
        return f"H{characteristic_mpa:.0f}"

    def remarks(self, evidence):
        return []


def test_it_reaches_every_interface(monkeypatch, cli, calibrate, client, record, save, tmp_path):
    monkeypatch.setitem(CODES, "house", LowestCore())
    assert "method of House rule 1: 28.00 MPa" in calibrate(cores()[:2], None, "--code=house").said

    sheets = (
        save("s.csv", shots()),
        "--cores",
        save("c.csv", without(cores()[:2], "velocity_m_s")),
    )
    (row,) = cli("assess", "upv", *sheets, "--code=house", "--out", tmp_path / "r.html").rows
    assert row["strength_class"] == "H28"

    cli("import", *sheets, "--record", record)
    assert "House rule 1" in client.get("/project").text
    choices = {"title": "", "unit": "MPa", "output_basis": "", "grades": "is516", "rule": "en"}
    client.post("/project", data=choices | {"code": "house"})
    for page in (client.get("/report").text, (tmp_path / "r.html").read_text(encoding="utf-8")):
        assert "Supports class H28" in page
        assert "The lowest core is taken" in page
