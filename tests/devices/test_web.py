import io

import openpyxl
import pytest

import pulsecrete
from made_up import MIX
from pulsecrete_devices.web.app import create_app

READING = {"location": "A1", "velocity_m_s": 4200}


@pytest.fixture
def client(path):
    return create_app(path).test_client()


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


def test_users_text_stays_text_on_every_page(client):
    markup = "<img src=x>"
    client.post(
        "/api/readings",
        json=READING | dict.fromkeys(("location", "region", "element", markup), markup),
    )
    client.post("/project", data={"site": markup})
    client.post("/locations/1/exclusion", data={"reason": markup})
    for address in ("/", "/locations/1", "/project", "/report", f"/mix?A.cement={markup}"):
        html = client.get(address).text
        assert ("&lt;img" in html, "<img src=x" in html) == (True, False), address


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
