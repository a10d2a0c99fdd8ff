"""The Mix page's curves, and what its design form refuses."""

import html
import io
import re

import numpy as np
import pandas as pd
import pytest

import pulsecrete
from benchmarks.design import PLANT
from made_up import MIX
from pulsecrete_devices.web.app import create_app
from worded import NoteWith, notes_in, says


def upload(name, content=None):
    return io.BytesIO((PLANT / name).read_bytes() if content is None else content), name


def post(client, **fields):
    asked = {"materials": upload("materials.csv"), "strength": "25", "minimise": "cost"}
    return client.post("/mix/design", data=asked | fields)


@pytest.mark.parametrize("against", ["recycled_share", "rca", "nca"])
@pytest.mark.parametrize("coarse", [{"nca": 1080, "rca": ""}, {"nca": 0, "rca": 1000}])
def test_a_replacement_runs_from_none_to_all_with_no_mix_refused(client, against, coarse):
    typed = {f"A.{name}": cell for name, cell in (MIX | coarse).items()}
    page = client.get("/mix", query_string=typed | {"against": against}).text
    across = {
        point.split(",")[0] for point in re.search('polyline points="(.*?)"', page)[1].split()
    }
    assert len(across) == 101


@pytest.mark.parametrize("against", ["cement", "nfa", "recycled_share"])
@pytest.mark.parametrize("typed", [{"A.cement": 350}, {"A.nca": "1e999", "A.rca": "-5"}])
def test_a_mix_that_is_refused_has_no_curve(client, against, typed):
    page = client.get("/mix", query_string=typed | {"against": against})
    assert "refused" in page.text
    assert "<polyline" not in page.text


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"materials": ""}, "Choose a file of materials"),
        ({"materials": upload("m.csv", b"<b>,x\n1,2\n")}, "m.csv"),
        ({"class": "C30/37"}, "either a strength or a class"),
        ({"recycled_share.least": "50"}, "limit on recycled share is '50..'"),
        ({"cement.most": "200", "total_binder.least": "900"}, "total binder at least 900 kg/m³"),
        ({"air": "lots"}, NoteWith("not_a_number", column="air", cell="lots")),
        ({"model": "upv"}, "needs a model of mixes"),
        ({"model": "upv", "batches": upload("batches.csv")}, "needs a model of mixes"),
        ({"kept_batches": "gone"}, "no longer has the batches"),
        ({"batches": upload("<i>.json", b"{")}, "<i>.json"),
    ],
)
def test_a_refused_design_says_why_in_the_users_words(client, fields, expected):
    page = post(client, **fields)
    assert page.status_code == 400
    problem = re.search(r'(?s)id="problem" role="alert">(.*?)</p>', page.text)[1]
    assert "<" not in problem
    assert says(html.unescape(problem), expected)
    assert "pulsecrete-" not in problem  # the scratch folder


def test_a_downloaded_calibration_gives_the_same_mixes_as_its_batches(client):
    def download(page, name):
        return client.get(html.unescape(re.search(f'href="([^"]*)">Download {name}', page.text)[1]))

    first = post(client, batches=upload("batches.csv"), basis="cube", strength="40")
    site = upload("plant.json", download(first, "plant.json").data)
    second = post(client, batches=site, strength="40")
    assert b",calibrated," in download(second, "mixes.csv").data
    assert download(second, "mixes.csv").data == download(first, "mixes.csv").data


def test_the_record_keeps_the_plant_until_its_batches_are_removed(client, station):
    plant = station.record.plant
    post(client, batches=upload("batches.csv"), basis="cube", keep="", plant="North")
    kept = plant.batches()
    assert (kept.file_name, plant.fields()["cement.price_per_t"]) == ("batches.csv", "135")
    assert plant.designs() == []

    assert post(client, batches=upload("bad.json", b"{")).status_code == 400
    assert post(client, kept_batches="record", basis="cylinder").status_code == 400
    assert (plant.batches(), plant.fields()["basis"]) == (kept, "cube")

    for use in ("record", "record", ""):
        post(client, kept_batches=use)
    assert [design.pages[0].batches for design in plant.designs()] == [0, 8]
    client.post("/mix/batches/remove")
    client.post("/mix/designs/2/remove")
    assert plant.batches() is None
    assert [design.id for design in plant.designs()] == [1]
    statuses = [client.get(f"/mix/designs/{at}").status_code for at in ("1/1", "1/0", "1/99", "2")]
    assert statuses == [200, 404, 404, 404]


def test_the_page_prints_what_the_command_prints(client, cli, tmp_path):
    post(client, batches=upload("batches.csv"), basis="cube", strength="40", plant="<b>North")
    site, page = tmp_path / "plant.json", tmp_path / "mix.html"
    cli("calibrate", "rac", PLANT / "batches.csv", "--basis", "cube", "--out", site)
    asked = ("--strength", 40, "--minimise", "cost", "--site", site, "--plant", "<b>North")
    cli("design", "rac", "--materials", PLANT / "materials.csv", *asked, "--mix", 2, "--out", page)
    on_station = re.sub(r"<(nav|script)>.*</\1>", "", client.get("/mix/designs/1/2").text)
    assert on_station == page.read_text(encoding="utf-8")
    assert "<b>North" not in on_station


@pytest.mark.parametrize("calibration", ["", "none"])
def test_the_drivers_add_up_to_the_estimate_with_or_without_the_plant(client, calibration):
    post(client, batches=upload("batches.csv"), basis="cube", keep="")
    model, mix = pulsecrete.load("rac"), MIX | {"nca": 1050, "rca": 0}
    site = None if calibration else model.calibrate(pd.read_csv(PLANT / "batches.csv"), "cube")
    expected = model.predict(mix, site).strength_mpa[0]
    typed = {f"A.{name}": cell for name, cell in mix.items()}
    page = client.get("/mix", query_string=typed | {"calibration": calibration}).text
    assert f"<dd>{expected:.1f} <small>MPa" in page
    parts = re.findall(r"(?:MPa, from a typical |<b>(?=[+-]))([+-]?[\d.]+)", page)
    assert sum(map(float, parts)) == pytest.approx(expected, abs=0.4)
    typical = np.mean([row[model.input_names.index("rca")] for row in model.metadata.background])
    assert f"<b>0</b>, against a typical {typical:.0f}<" in page


def test_a_slip_is_shown_and_the_model_is_not_blamed(client):
    sheet = (PLANT / "batches.csv").read_bytes().replace(b"28,45.5", b"28,4.55")
    page = post(client, batches=upload("b.csv", sheet), basis="cube", strength="37", minimise="co2")
    slip = NoteWith("mistyped_result", result="batch B2 (line 5) at 28 days", measured_mpa=4.55)
    assert slip in notes_in(page.text)
    assert "narrow_peak" not in {note.code for note in notes_in(page.text)}


def test_score_picks_a_model_for_each_sheet(client):
    sheets = [upload("a.csv", b"UPV (km/s),age,w/c\n4.2,28,0.5\n"), upload("batches.csv")]
    page = client.post("/score", data={"file": sheets}).text
    scored = [client.get(html.unescape(a)).text for a in re.findall('href="(/results/.*?)"', page)]
    firsts = [pd.read_csv(io.StringIO(text)).strength_mpa[0] for text in scored]
    shot = {"velocity_m_s": 4200, "age_days": 28, "water_cement_ratio": 0.5}
    rows = {"upv": shot, "rac": pd.read_csv(PLANT / "batches.csv")}
    expected = [pulsecrete.load(name).predict(row).strength_mpa[0] for name, row in rows.items()]
    assert firsts == pytest.approx(expected, abs=1e-3)


def test_a_target_out_of_reach_still_shows_the_trade_off_and_trials(client):
    page = post(client, strength="80").text
    assert NoteWith("out_of_reach", target_mpa=80) in notes_in(page)
    assert "Download trial-batches.csv" in page
    assert "Download mixes.csv" not in page


@pytest.mark.parametrize(
    ("page", "field"), [("/score", "file"), ("/import", "survey"), ("/mix/design", "materials")]
)
def test_a_pdf_is_named_on_each_page_that_takes_a_sheet(client, page, field):
    sent = {field: upload("a.pdf", b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n"), "strength": "25"}
    answer = client.post(
        page, data=sent | {"model": "upv"} if page == "/score" else sent, follow_redirects=True
    )
    assert says(html.unescape(answer.text), NoteWith("is_pdf"))


def test_a_design_keeps_to_the_stations_own_exposure_table(station, path, tmp_path):
    table = tmp_path / "national.toml"
    table.write_text("format_version = 1\n[additions]\n[classes]\nXC1 = { least_cement = 410 }")
    client = create_app(path, exposure_table=str(table)).test_client()
    post(client, exposure="XC1", strength="15")
    assert station.record.plant.designs()[0].mixes[0]["cement"] == pytest.approx(410, abs=0.5)
    with pytest.raises(pulsecrete.InputError, match="no table of exposure"):
        create_app(path, exposure_table=str(PLANT / "materials.csv"))
