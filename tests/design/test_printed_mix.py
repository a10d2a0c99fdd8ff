"""The page on which `design --out` prints one mix."""

import datetime
import html
import re

import pytest

from benchmarks.design import PLANT
from worded import NoteWith

ASKED = ("--class", "C30/37", "--minimise", "cost", "--air", "2.5")


def figures(path):
    pairs = re.findall(r"<dt>(.*?)</dt><dd>(.*?)</dd>", path.read_text(encoding="utf-8"))
    return dict(pairs)


def ingredients(path):
    body = path.read_text(encoding="utf-8").partition("<tbody>")[2].partition("</tbody>")[0]
    rows = re.findall(r"<td><b>([^<]*)</b></td><td>(.*?)</td>", body)
    return [(html.unescape(product), float(kg)) for product, kg in rows]


def test_the_chosen_mix_prints_in_the_plants_own_names_with_no_price(cli, tmp_path):
    materials, site, page = (tmp_path / n for n in ("m.csv", "p.json", "m.html"))
    materials.write_text(
        "Material,Product,density_kg_m3,price_per_t\ncement,CEM I <42.5>,3120,13579\n"
        "water,,1000,2\nGravel,,2670,19\nnfa,Pit 0/4,2630,17\nsuperplasticizer,Flo 9,1070,1500\n"
        "fly_ash,Ash,2300,40\n"
    )
    cli("calibrate", "rac", PLANT / "batches.csv", "--basis", "cube", "--out", site)
    printing = ("--site", site, "--out", page, "--mix", 2)
    done = cli("design", "rac", "--materials", materials, *ASKED, *printing)

    chosen = done.rows[1]
    names = {"cement": "CEM I <42.5>", "water": "", "nca": "Gravel", "nfa": "Pit 0/4"}
    names["fly_ash"] = "Ash"
    amounts = [(p, float(chosen[n])) for n, p in (names | {"superplasticizer": "Flo 9"}).items()]
    assert ingredients(page) == [amount for amount in amounts if amount[1]]
    expected = {
        "Class": "C30/37",
        "Specimen": "cube",
        "Air": "2.5%",
        "Designed on": datetime.date.today().isoformat(),
        "Required lower bound": "37.0 MPa",
    }
    assert expected.items() <= figures(page).items()
    lower = float(figures(page)["Lower bound (5%)"].split()[0])
    assert lower == pytest.approx(float(chosen["lower_mpa"]), abs=0.051)
    assert not re.search(f"13579|{int(float(chosen['cost']))}|cost|price", page.read_text("utf-8"))


def test_a_mix_for_an_exposure_prints_its_ratio_by_k_values(cli, tmp_path):
    page = tmp_path / "mix.html"
    asked = ("--class", "C25/30", "--minimise", "co2", "--exposure", "XC2", "--out", page)
    best = cli("design", "rac", "--materials", PLANT / "materials.csv", *asked).rows[0]
    cement, ash, slag = (float(best[name]) for name in ("cement", "fly_ash", "slag"))
    assert ash + slag > 0
    counted = cement + 0.4 * min(ash, 0.33 * cement) + 0.6 * min(slag, cement)
    printed = float(figures(page)["Equivalent water/cement ratio"])
    assert printed == pytest.approx(float(best["water"]) / counted, abs=0.0005)


def test_a_slip_is_named_by_its_ticket_and_its_like_mixes_are_not(cli, tmp_path):
    batches, site = tmp_path / "batches.csv", tmp_path / "plant.json"
    sheet = (PLANT / "batches.csv").read_text()
    batches.write_text(sheet.replace("batch,", "Ticket,").replace("28,42.0", "28,21"))
    made = cli("calibrate", "rac", batches, "--basis", "cube", "--out", site)
    done = cli("design", "rac", "--materials", PLANT / "materials.csv", *ASKED, "--site", site)
    (row,) = (row for row in made.rows if row["outlier"] == "True")
    values = {"measured_mpa": 21, "expected_mpa": round(float(row["left_out_estimate_mpa"]), 1)}
    slip = NoteWith("outlying_result", result="batch B5 (line 11) at 28 days", **values)
    assert slip in made.notes
    assert slip in done.notes


def test_the_page_is_for_the_specimen_that_is_asked_for(cli, tmp_path):
    page = tmp_path / "mix.html"
    shown = ("--output-basis", "cube", "--out", page)
    cli("design", "rac", "--materials", PLANT / "materials.csv", *ASKED, *shown)
    assert figures(page)["Specimen"] == "cube"
    assert figures(page)["Required lower bound"] == "37.0 MPa"


@pytest.mark.parametrize(
    ("name", "more", "status"),
    [
        ("mix.csv", (), 2),
        ("mix.html", ("--mix", 0), 2),
        ("mix.html", ("--show", "trade-off"), 2),
        ("mix.html", ("--class", "C90/105"), 1),
    ],
)
def test_no_page_is_written_without_a_mix_for_it(cli, tmp_path, name, more, status):
    asked = (*ASKED, "--out", tmp_path / name, *more)
    assert cli("design", "rac", "--materials", PLANT / "materials.csv", *asked).status == status
    assert not (tmp_path / name).exists()
