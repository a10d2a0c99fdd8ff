"""The commands use what the pages were told about a sheet's headers."""

import pytest

from pulsecrete.sheets.api import ReadOptions
from pulsecrete_devices.instruments.folder import Watcher


@pytest.fixture
def sheet(station, tmp_path):
    with station.record.changing():
        station.record.answers.remember(
            "upv", ["Zq", "location"], {"Zq": "time_us"}, {"path_mm": 300.0}
        )
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "shots.csv").write_text("location,Zq\nA1,75\n")
    return tmp_path / "in" / "shots.csv"


@pytest.mark.parametrize(("given", "velocity"), [((), 4000), (("path_mm=330",), 4400)])
def test_import_uses_an_answer_unless_told_otherwise(cli, path, sheet, receipts, given, velocity):
    assert cli("import", sheet, *given, "--record", path).status == 0
    assert [receipt.velocity_m_s for receipt in receipts()] == [pytest.approx(velocity)]


def test_a_watched_file_is_read_by_an_answer(station, sheet):
    def recall(headers):
        return station.record.answers.recall(station.form().task.name, headers)

    watcher = Watcher(sheet.parent, ReadOptions(), print)
    (file,) = [file for now in (0, 9) for file in watcher.poll(station.form(), now, recall)]
    assert file.constants == {"path_mm": "300"}


def test_an_answer_is_for_its_own_headers_and_task(station, sheet):
    assert station.record.answers.recall("upv", ["location", "Zq", "path"]) is None
    assert station.record.answers.recall("rac", ["location", "Zq"]) is None
