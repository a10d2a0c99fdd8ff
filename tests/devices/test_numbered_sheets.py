"""`import` keeps point 1 of one sheet apart from point 1 of another."""

import io

import pytest

FIRST, SECOND = [4200, 4250, 4300], [3800, 4250, 3900]  # point 2 is alike by chance


def sheet(velocities, location="{}"):
    rows = (f"{location.format(number)},{v}" for number, v in enumerate(velocities, start=1))
    return "\n".join(["location,velocity_m_s", *rows, ""])


@pytest.fixture
def take(cli, station, path, tmp_path):
    def run(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return cli("import", tmp_path / name, "--record", path)

    return run


@pytest.fixture
def by_element(places):
    def velocities():
        found = {}
        for place in places():
            found.setdefault(place["place"].element, []).append(place["velocity_m_s"])
        return found

    return velocities


def test_a_second_sheets_points_are_other_places(take, by_element):
    take("a.csv", sheet(FIRST))
    assert "in the element 'b.csv'" in take("b.csv", sheet(SECOND)).err
    assert by_element() == {"": FIRST, "b.csv": SECOND}


def test_either_sheet_may_come_again_longer_or_under_another_name(take, by_element, receipts):
    take("a.csv", sheet(FIRST))
    take("b.csv", sheet(SECOND))
    take("b.csv", sheet([*SECOND, 4000]))
    take("copy of b.csv", sheet([*SECOND, 4000, 4010]))
    take("copy of a.csv", sheet([*FIRST, 4400]))
    assert by_element() == {"": [*FIRST, 4400], "b.csv": [*SECOND, 4000, 4010]}
    assert len(receipts()) == 9


def test_other_values_under_one_file_name_are_asked_about(take, by_element):
    take("export.csv", sheet(FIRST))
    assert "has_sheets_name" in take("export.csv", sheet(SECOND)).codes
    assert by_element() == {"": FIRST}


def test_a_grids_names_are_the_same_places_in_every_sheet(take, by_element):
    take("a.csv", sheet([4200], "B{}"))
    take("b.csv", sheet([4220], "B{}"))
    assert by_element() == {"": [4210]}


def test_the_page_names_the_element_as_the_user_named_the_file(client, by_element):
    for name, velocities in (("東.csv", FIRST), ("西.csv", SECOND)):
        client.post("/import", data={"survey": (io.BytesIO(sheet(velocities).encode()), name)})
    assert by_element() == {"": FIRST, "西.csv": SECOND}
