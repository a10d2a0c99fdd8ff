"""What a sheet says in words reaches the report, and our own tables read back."""

import pytest

import pulsecrete
from worded import raises_note

UPV = pulsecrete.load("upv")
SURVEY = [{"Location": f"P{n}", "UPV": 4000 + 40 * n} for n in range(10)]
SURVEY[2] |= {"Face": "north <b>", "Notes": "damp patch"}
CORES = [
    {"Location": f"P{n}", "Strength (MPa)": 25 + n, "Length": 200, "Diameter": 100}
    for n in range(0, 10, 2)
]
CORES[1] |= {"Fracture": "shear cone"}


@pytest.fixture
def sheets(save):
    return save("survey.csv", SURVEY), "--cores", save("cores.csv", CORES)


@pytest.fixture(params=["assess", "station"])
def report(request, cli, sheets, record, tmp_path):
    page = tmp_path / "report.html"
    if request.param == "assess":
        assert cli("assess", "upv", *sheets, "--out", page).status == 0
    else:
        assert cli("import", *sheets, "--record", record).status == 0
        assert cli("report", "--record", record, "--out", page).status == 0
    return page.read_text(encoding="utf-8")


def test_remarks_stand_beside_their_place_and_core(report):
    assert report.count("damp patch; Face: north &lt;b&gt;") == 1
    assert report.count("Fracture: shear cone") == 1


def test_the_stations_exports_read_back_with_their_remarks(cli, sheets, record, client, tmp_path):
    expected = cli("assess", "upv", *sheets).out
    cli("import", *sheets, "--record", record)
    for name in ("readings", "locations", "cores"):
        (tmp_path / f"{name}.txt").write_bytes(client.get(f"/export/{name}.csv").data)
    page, cores = tmp_path / "again.html", ("--cores", tmp_path / "cores.txt")
    assert (
        cli("assess", "upv", tmp_path / "locations.txt", *cores).out.replace("Site,", ",")
        == expected
    )
    assert cli("assess", "upv", tmp_path / "readings.txt", *cores, "--out", page).status == 0
    assert page.read_text(encoding="utf-8").count("Remarks: ") == 2


def test_the_tables_of_an_assessment_read_back(cli, sheets, tmp_path):
    book = tmp_path / "report.xlsx"
    expected = cli("assess", "upv", *sheets).out
    cli("assess", "upv", *sheets, "--out", book)
    cores = ("--cores", book, "--cores-sheet", "cores")
    assert cli("assess", "upv", book, "--sheet", "places", *cores).out == expected


@pytest.mark.parametrize("unit", ["MPa", "psi"])
@pytest.mark.parametrize("command", ["predict", "explain"])
def test_a_scored_sheet_reads_back(command, unit, cli, save, calibrate):
    rows = [core | {"UPV": 4000 + 80 * n} for n, core in enumerate(CORES)]
    scored = cli(command, "upv", save("in.csv", rows), "--unit", unit).out
    assert calibrate(scored.strip()).from_cores == calibrate(rows).from_cores
    assert calibrate(scored.strip()).status == 0


def test_loads_on_small_cores_under_a_bare_header_stop():
    velocities = [3900, 4100, 4200, 4300, 4500]
    strengths = UPV.predict({"velocity_m_s": velocities}).strength_mpa
    cores = {"Location": list("ABCDE"), "UPV": velocities, "Length": 100, "Diameter": 50}
    loads = strengths * 1.9635
    with raises_note(pulsecrete.InputError, "may_be_loads"):
        UPV.calibrate(cores | {"Strength": loads})
    with raises_note(pulsecrete.InputError, "may_be_loads"):
        UPV.assess({"Location": list("ABCDE"), "UPV": velocities}, cores | {"Strength": loads})
    assert len(UPV.calibrate(cores | {"Strength (MPa)": loads}).checks) == 5
    assert len(UPV.calibrate(cores | {"Strength": 1.3 * strengths}).checks) == 5
