"""With psi, every quantity is shown, typed and exported in US units."""

import csv
import re
from pathlib import Path

import pytest
from pytest import approx

from surveys import cores, shots, without

GARAGE = Path(__file__).parents[2] / "examples" / "us-garage"
SHEETS = (GARAGE / "survey.csv", "--cores", GARAGE / "cores.csv")
IN_US = ("--code=aci", "--unit=psi")
SI = re.compile(r"MPa|GPa|\bk?m/s|\bmm\b|m³|\bA4\b|metres")
# By hand, from the formulas in docs/characteristic-strength.md.
RESULTS = [(approx(4321, abs=0.5), "meets"), (approx(2502, abs=0.5), "fails")]


def results(rows):
    return [(float(row["characteristic_psi"]), row["verdict"]) for row in rows]


def exported(client, table):
    return list(csv.DictReader(client.get(f"/export/{table}.csv").text.splitlines()))


@pytest.fixture
def us_client(client):
    client.post("/project", data={"code": "aci", "unit": "psi"})
    return client


def test_the_example_and_its_report(cli, tmp_path):
    rows = cli("assess", "upv", *SHEETS, *IN_US, "--out", tmp_path / "r.html").rows
    assert results(rows) == RESULTS
    assert [float(row["design_strength_psi"]) for row in rows] == [5000, 4000]
    assert float(rows[0]["mean_velocity_ft_s"]) == approx(14498, abs=0.5)
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "size: letter" in page
    assert SI.findall(re.sub(r"(?s)<style.*?</style>", "", page)) == []


def test_a_report_by_en_13791(cli, save, tmp_path):
    survey = [shot | {"x_ft": 10 * x, "y_ft": 0} for x, shot in enumerate(shots())]
    sheets = save("survey.csv", survey), "--cores", save("cores.csv", cores())
    options = ("--unit=psi", "--small-region", "--grades=is516", "--out", tmp_path / "r.html")
    result = cli("assess", "upv", *sheets, *options)
    page = re.sub(r"(?s)<style.*?</style>", "", (tmp_path / "r.html").read_text(encoding="utf-8"))
    assert SI.findall(page + result.out) == []
    assert "<small>ft</small><small>0</small><small>10</small>" in page
    assert "b = 0.55786" in page  # 12.619 MPa for each km/s


def test_a_refusal(cli, save):
    drilled = without(cores([30], core_length_mm=250), "velocity_m_s")
    sheets = save("survey.csv", shots()), "--cores", save("cores.csv", drilled)
    said = cli("assess", "upv", *sheets, *IN_US).err
    assert ("4,351 psi" in said, SI.findall(said)) == (True, [])


def test_predict_keeps_its_columns(cli, save):
    (row,) = cli("predict", "upv", "velocity_m_s=4200", "--unit=psi").rows
    estimate = ["strength_psi", "lower_psi", "upper_psi", "status", "cores", "reason"]
    assert list(row) == ["velocity_m_s", *estimate]


def test_forms_read_what_is_typed_in_us_units(cli, us_client, record, tmp_path):
    us_client.post("/readings", data={"location": "A", "path_mm": "12", "time_us": "72.5"})
    us_client.post("/readings", data={"location": "B", "velocity_m_s": "13,500"})
    typed = {"measured_mpa": "5,290", "core_length_mm": "8", "core_diameter_mm": "3 7/8"}
    assert us_client.post("/locations/1/cores", data=typed).status_code == 303
    cli("report", "--record", record, "--table=cores", "--unit=MPa", "--out", tmp_path / "c.csv")
    (core,) = csv.DictReader((tmp_path / "c.csv").read_text(encoding="utf-8").splitlines())
    stored = [float(core[name]) for name in (*typed, "velocity_m_s")]
    assert stored == approx([36.473, 203.2, 98.425, 4204.138], abs=1e-3)
    assert float(exported(us_client, "readings")[1]["velocity_ft_s"]) == approx(13500)


def test_a_strength_in_mpa_is_not_taken_for_psi(us_client):
    us_client.post("/readings", data={"location": "A", "path_mm": "12", "time_us": "72.5"})
    typed = {"measured_mpa": "36.5", "core_length_mm": "8", "core_diameter_mm": "4"}
    refusal = us_client.post("/locations/1/cores", data=typed)
    assert (refusal.status_code, SI.findall(refusal.text)) == (400, [])


def test_a_correction_keeps_what_is_not_retyped(us_client):
    us_client.post("/api/readings", json=[{"location": "A", "path_mm": 300, "time_us": 70}])
    assert 'name="path_mm" value="11.811"' in us_client.get("/locations/1").text
    typed = {"location": "A", "path_mm": "11.811", "time_us": "75", "reason": "misread"}
    us_client.post("/locations/1/readings/1", data=typed)
    assert float(exported(us_client, "readings")[1]["velocity_ft_s"]) == approx(4000 / 0.3048)


def test_a_regions_specified_strength(us_client):
    us_client.post("/api/readings", json=shots())
    us_client.post("/project", data={"specified:1": "4,000"})
    assert 'value="4,000 psi"' in us_client.get("/project").text


def test_the_stations_pages(cli, us_client, record):
    cli("import", *SHEETS, "--record", record)
    crack = "/crack?x_mm=6&t1_us=91.58&t2_us=160.64"
    for address in ("/", "/?by=velocity_m_s", "/locations", "/locations/8", "/report", crack):
        page = us_client.get(address, follow_redirects=True)
        shown = re.sub(r"(?s)<style.*?</style>", "", page.text)
        assert (address, page.status_code, SI.findall(shown)) == (address, 200, [])
    assert ">4</span> in deep" in page.text


@pytest.mark.parametrize("table", ["readings", "locations"])
def test_exports_read_back(cli, us_client, record, tmp_path, table):
    cli("import", *SHEETS, "--record", record)
    for name in (table, "cores"):
        (tmp_path / f"{name}.csv").write_bytes(us_client.get(f"/export/{name}.csv").data)
    core = exported(us_client, "cores")[0]
    assert [float(core[name]) for name in ("measured_psi", "core_length_in")] == [4680, 8]
    again = (tmp_path / f"{table}.csv", "--cores", tmp_path / "cores.csv")
    assert results(cli("assess", "upv", *again, *IN_US).rows) == RESULTS


def test_thousands_in_psi_need_no_other_number_to_settle_them(cli, save):
    survey = 'Location,Velocity (ft/s)\nA,"13,500"'
    drilled = 'Location,Strength (psi),Dia (in),Length (in)\nA,"5,290",4,8'
    sheets = save("survey.csv", survey), "--cores", save("cores.csv", drilled)
    (core,) = cli("assess", "upv", *sheets, *IN_US, "--table=cores").rows
    read = [float(core[name]) for name in ("measured_psi", "velocity_ft_s", "core_diameter_in")]
    assert read == [5290, 13500, 4]


def test_calibrate(calibrate):
    said = calibrate(cores(), shots(), "--unit=psi").said
    assert ("+0.55786 V" in said, SI.findall(said)) == (True, [])


def test_a_load_is_in_pounds(cli, save, us_client):
    us_client.post("/readings", data={"location": "A", "path_mm": "12", "time_us": "72.5"})
    typed = {"load_kn": "66,480", "core_length_mm": "8", "core_diameter_mm": "4"}
    assert us_client.post("/locations/1/cores", data=typed).status_code == 303
    assert float(exported(us_client, "cores")[0]["measured_psi"]) == approx(5290, abs=0.5)
    sheet = save("cores.csv", 'Core,Maximum load (lbf),Dia (in),Length (in)\nA,"66,480",4,8')
    (core,) = cli("assess", "upv", "--cores", sheet, *IN_US, "--table=cores").rows
    assert float(core["measured_psi"]) == approx(5290, abs=0.5)


def test_no_number_is_left_in_si_units(cli, us_client, record):
    cli("import", *SHEETS, "--record", record)
    # The first column's path, a core's sizes, and the velocities of two places.
    in_si = re.compile(r"(?<![\d.,])(609\.6|203\.2|101\.6|4370|4296)(?![\d.])")
    for address in ("/", "/?by=velocity_m_s", "/locations", "/locations/8", "/report"):
        page = us_client.get(address, follow_redirects=True).text
        assert (address, in_si.findall(re.sub(r"(?s)<svg.*?</svg>", "", page))) == (address, [])


@pytest.mark.parametrize("table", ["regions", "elements", "cores", "places", "shots"])
def test_every_table_of_assess(cli, table):
    row = cli("assess", "upv", *SHEETS, *IN_US, "--table", table).rows[0]
    assert [name for name in row if name.endswith(("_mpa", "_mm", "_m_s", "_m"))] == []
    velocities = [float(row[name]) for name in row if name.endswith("velocity_ft_s") and row[name]]
    assert all(14_000 < velocity < 15_000 for velocity in velocities)
    assert float(row.get("path_in", 24)) == 24
