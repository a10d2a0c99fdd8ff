import io
import re
import shutil
import tempfile
from types import SimpleNamespace

import openpyxl
import pytest

import pulsecrete
from made_up import MIX
from pulsecrete.core.modelfile.shipped import model_path
from pulsecrete_devices.station import regions
from pulsecrete_devices.web import security
from pulsecrete_devices.web.app import create_app
from pulsecrete_devices.web.refusals import MOST_UPLOAD_BYTES
from worded import codes_in

READING = {"location": "A1", "velocity_m_s": 4200}


@pytest.mark.parametrize("other", [{"velocity_m_s": 4300}, {"location": "A2"}])
def test_another_reading_under_a_used_key_is_a_conflict(other, client):
    client.post("/api/readings", json=READING | {"key": "k"})
    batch = [READING | {"key": "fresh"}, READING | other | {"key": "k"}]
    assert client.post("/api/readings", json=batch).status_code == 409
    assert len(client.get("/api/readings").json) == 1


def test_an_empty_key_is_none(client):
    answers = client.post("/api/readings", json=[READING | {"key": ""}] * 2).json
    assert [answer["new"] for answer in answers] == [True, True]


def test_the_api_takes_a_project_and_refuses_an_unknown_one(client, station):
    station.open_project("Bridge")
    client.post("/api/readings?project=1", json=READING)
    assert client.get("/api/readings").json == []
    assert len(client.get("/api/readings?project=1").json) == 1
    assert client.post("/api/readings?project=9", json=READING).status_code == 404


PAGES = ("/", "/locations", "/locations/1", "/project", "/projects", "/regions", "/import")
PAGES += ("/mix", "/mix/design", "/score", "/crack", "/report")


def test_every_link_and_form_names_its_project(client, station):
    client.post("/api/readings", json=READING)
    for page in PAGES:
        addresses = re.findall(r'(?:href|action|data-source)="(/.*?)"', client.get(page).text)
        assert [a for a in addresses if "project=1" not in a and "/static/" not in a] == []


@pytest.mark.parametrize(
    ("address", "field"), [("/project", "remarks"), ("/locations/1/exclusion", "reason")]
)
def test_a_text_that_is_too_long_comes_back_whole(address, field, client):
    client.post("/api/readings", json=READING)
    answer = client.post(address, data={field: "x" * 10_001})
    assert answer.status_code == 400
    assert "x" * 10_001 in answer.text


def test_a_number_that_may_be_thousands_is_refused_beside_a_decimal_comma(client):
    typed = {"location": "A1", "path_mm": "1.080", "time_us": "250,5"}
    assert "ambiguous_number" in codes_in(client.post("/readings", data=typed).text)


def test_models_of_one_name_are_both_offered_and_keep_their_answers(path, tmp_path):
    files = [tmp_path / folder / "model.onnx" for folder in "ab"]
    for file, shipped in zip(files, ("upv", "upv-convgru"), strict=True):
        file.parent.mkdir()
        shutil.copy(model_path(shipped), file)
    client = create_app(path, models=list(map(str, files))).test_client()
    expected = [pulsecrete.load(file).predict(READING).strength_mpa[0] for file in files]
    shutil.copy(files[1], files[0])
    for file, strength in zip(files, expected, strict=True):
        page = client.get("/mix", query_string={"model": str(file), "A.velocity_m_s": 4200})
        assert f"{strength:.1f} <small>MPa" in page.text


def test_score_and_exports_outlast_a_cleared_temporary_folder(client, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))

    def score():
        upload = (io.BytesIO(b"velocity_m_s\n4200\n"), "a.csv")
        page = client.post("/score", data={"model": "upv", "file": upload}).text
        return re.search(r'href="(/results/.*?)"', page)[1]

    earlier = score()
    shutil.rmtree(tmp_path / "temporary")
    assert "Choose it again" in client.get(earlier).text
    assert client.get(score()).status_code == 200
    assert client.get("/export/cores.csv").status_code == 200


def test_the_api_stores_a_keyed_reading_once(client):
    answers = [client.post("/api/readings", json=READING | {"key": "k"}).json for _ in range(2)]
    assert [(answer["id"], answer["new"]) for answer in answers] == [(1, True), (1, False)]
    expected = pulsecrete.load("upv").predict(READING).strength_mpa.tolist()
    assert [row["strength_mpa"] for row in client.get("/api/readings").json] == expected
    assert client.post("/api/predict", json=READING).json["strength_mpa"] == expected


@pytest.mark.parametrize("body", [[1], {"age_days": 28}, {"velocity_m_s": [1]}, {}, [READING, {}]])
def test_a_bad_request_is_named_and_stores_nothing(body, client):
    response = client.post("/api/readings", json=body)
    assert (response.status_code, "error" in response.json) == (400, True)
    assert client.get("/api/readings").json == []


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://other.example"},
        {"Origin": "http://localhost:9"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "rebound.example"},
    ],
)
def test_another_site_can_neither_read_nor_write(headers, client):
    assert client.post("/readings", data=READING, headers=headers).status_code == 403
    assert client.get("/api/readings", headers=headers).status_code == 403
    assert client.get("/api/readings").json == []


def test_on_a_network_everything_needs_the_secret(path):
    client = create_app(path, "s3cret").test_client()
    for address in ("/", "/api/readings", "/report", "/?secret=wrong", "/?secret=é"):
        assert client.get(address).status_code == 401
    assert (
        client.get("/api/readings", headers={"Authorization": "Bearer s3cret"}).status_code == 200
    )
    assert "HttpOnly" in client.get("/?secret=s3cret").headers["Set-Cookie"]
    assert client.get("/").status_code == 200


def test_the_page_that_asks_for_the_secret_gets_its_styles(path):
    client = create_app(path, "s3cret").test_client()
    wanted = re.findall(r'"(/static/.*?)"', client.get("/").text)
    assert "/static/page.css" in wanted
    assert {client.get(address).status_code for address in wanted} == {200}


def test_an_unforeseen_fault_does_not_claim_that_nothing_was_stored(client, places, monkeypatch):
    monkeypatch.setattr("pulsecrete_devices.web.entry._confirm", None)
    answer = client.post("/readings", data=READING)
    assert answer.status_code == 500
    assert len(places()) == 1
    assert "look whether it was stored" in answer.text


def test_users_text_stays_text_on_every_page(client):
    markup = "<img src=x>"
    client.post(
        "/api/readings",
        json=READING | dict.fromkeys(("location", "region", "element", markup), markup),
    )
    client.post("/project", data={"site": markup})
    client.post("/projects/name", data={"name": markup})
    client.post("/locations/1/exclusion", data={"reason": markup})
    for address in (*PAGES, f"/mix?A.cement={markup}"):
        html = client.get(address).text
        assert "&lt;img" in html, address
        assert "<img src=x" not in html, address


def test_hand_entry_says_which_place_a_reading_went_to(client):
    answers = [
        client.post("/readings", data=READING | more, headers={"Accept": "application/json"}).json
        for more in ({}, {"location": "a1"}, {"region": "Pier"}, {"element": "Beam"})
    ]
    assert [answer["stored"].partition(":")[0] for answer in answers] == [
        "Stored at A1, Site (a new place)",
        "Stored at A1, Site (read before)",
        "Stored at A1, Pier (a new place)",
        "Stored at A1, Beam, Site (a new place)",
    ]


def test_a_correction_is_offered_in_our_own_units(client):
    client.post("/api/readings", json={"path (cm)": "30,0", "time (us)": "75"})
    assert 'name="path_mm" value="300"' in client.get("/locations/1").text


def test_a_network_station_shows_a_qr_code_of_its_lasting_secret(cli, path, monkeypatch):
    served = []
    server = SimpleNamespace(run=lambda: None, port=8765)
    stand_in = "pulsecrete_devices.web.server.Server"
    monkeypatch.setattr(stand_in, lambda app, *_: served.append(app) or server)
    monkeypatch.setattr("socket.gethostname", lambda: "field.local")
    said = [cli("serve", "--record", path, "--host", "0.0.0.0").err for _ in range(2)]
    client, address = served[0].test_client(), said[0].split()[-1]
    assert said[0] == said[1]
    assert said[0].count("\n") > 20
    assert address.startswith("http://field.local:8765/")
    assert client.get("/").status_code == 401
    assert client.get(address, follow_redirects=True).status_code == 200


def test_pages_stand_a_region_of_refused_readings(client):
    client.post("/api/readings", json=[{"velocity_m_s": v} for v in (4.2, 0, "x", "1e999")])
    assert [client.get(a).status_code for a in ("/", "/report", "/locations/2")] == [200] * 3


def test_the_mix_page_serves_a_users_own_model(path, stack_file):
    client = create_app(path, models=[str(stack_file)]).test_client()
    query = {"model": stack_file.name, "B.water": 160} | {f"A.{k}": v for k, v in MIX.items()}
    html = client.get("/mix", query_string=query).text
    for strength in pulsecrete.load(stack_file).predict(MIX | {"water": [175, 160]}).strength_mpa:
        assert f"{strength:.1f} <small>MPa" in html
    assert client.get("/mix?model=/etc/passwd").status_code == 404


def test_a_workbook_comes_back_scored(client):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in (["Point", "UPV (km/s)"], ["A1", 4.2]):
        book.active.append(row)
    book.save(content)
    content.seek(0)
    html = client.post("/score", data={"model": "upv", "file": (content, "../site.xlsx")}).text
    link = "/results/" + html.partition('href="/results/')[2].partition('"')[0]
    sheet = openpyxl.load_workbook(io.BytesIO(client.get(link).data)).active
    assert sheet["C2"].value == pytest.approx(
        pulsecrete.load("upv").predict(READING).strength_mpa[0]
    )


def test_an_upload_past_the_limit_is_refused_unread(client):
    declared = {"CONTENT_LENGTH": str(MOST_UPLOAD_BYTES + 1)}
    assert (
        client.post("/score", data={"model": "upv"}, environ_overrides=declared).status_code == 413
    )


def test_a_runaway_client_is_slowed_and_others_are_not(client, monkeypatch):
    monkeypatch.setattr(security, "MOST_REQUESTS", 3)
    assert [client.get("/api/readings").status_code for _ in range(4)] == [200, 200, 200, 429]
    assert client.get("/api/readings", environ_base={"REMOTE_ADDR": "127.0.0.2"}).status_code == 200
    monkeypatch.setattr(security, "WINDOW_S", 0)
    assert client.get("/api/readings").status_code == 200


@pytest.mark.parametrize(
    ("earlier", "lately", "is_defect"), [(4200, 2900, True), (2900, 4200, False)]
)
def test_far_slower_is_judged_among_the_whole_region_everywhere(
    earlier, lately, is_defect, client, places
):
    velocities = [earlier] * 150 + [lately] * 40
    client.post("/api/readings", json=[{"velocity_m_s": v} for v in velocities])
    receipt = client.post("/api/readings", json={"location": "Z9", "velocity_m_s": 2900}).json
    assert places()[-1]["possible_defect"] == is_defect
    assert ("possible defect" in receipt["reason"]) == is_defect
    for address in ("/parts/latest", "/locations?search=Z9"):
        assert ("possible defect" in client.get(address).text.partition("Z9")[2]) == is_defect


def test_a_slow_place_is_stored_without_fetching_its_whole_region(client, monkeypatch):
    client.post("/api/readings", json=[{"velocity_m_s": 2800 + n} for n in range(300)])
    fetched = []
    fetch = regions.fetch_survey

    def counting(record, task, place_ids):
        fetched.append(len(place_ids))
        return fetch(record, task, place_ids)

    monkeypatch.setattr(regions, "fetch_survey", counting)
    assert client.post("/api/readings", json={"velocity_m_s": 2850}).json["reason"] == ""
    receipt = client.post("/api/readings", json={"velocity_m_s": 2200}).json
    assert "far_slower" in codes_in(receipt["reason"])
    assert max(fetched) < 100
