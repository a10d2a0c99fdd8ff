"""Decimal marks, thousands, units in cells, and words for nothing."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pulsecrete.core.columns import Column
from pulsecrete.core.tasks.rac import RAC
from pulsecrete.core.units import Unit
from pulsecrete.sheets.reading.numbers import Notation, parse_numbers
from worded import codes_in

QUICK = settings(derandomize=True, max_examples=200, deadline=None, database=None)


@pytest.mark.parametrize(
    "content",
    [
        'upv\n"4,200"\n3900\n',
        'upv,w/c\n"4,200",0.5\n',
        "upv;w/c\n4.200;0,5\n",
        "loc;upv\nA;4 200\n",
        "loc;upv\nA;4'200\n",
        "loc;upv\nA;4.200,0\n",
        "loc;upv (km/s)\nA;4,200\n",
        "loc\tupv (km/s)\nA\t4.200\n",
        "upv (km/s)\n4,2\n",
        "upv\n4.2 km/s\n",
        "upv\n4.2E+03\n",
    ],
)
def test_what_the_table_settles_is_read(read, content):
    assert read(content).velocity_m_s[0] == 4200


@pytest.mark.parametrize(
    "content",
    [
        'upv,age\n4200,"1,200"\n',
        "upv;age\n4200;1.200\n",
        "upv\tage\n4200\t1.200\n",
        "loc;upv;age\n1.2;4200;1.200\n",
    ],
)
def test_what_nothing_settles_is_refused_until_the_mark_is_given(read, content):
    assert "ambiguous_number" in codes_in(read(content).problems[2])
    assert {read(content, decimal=mark).age_days[0] for mark in ".,"} == {1.2, 1200}


def test_a_value_from_the_command_line_keeps_its_own_notation(read):
    assert read("upv;w/c\n4200;0,5\n", constants={"age": "1.500"}).age_days == [1.5]


@pytest.mark.parametrize("cell", ["28¹", "1½", "2 8", "28-56", ">28", "#REF!", "28 mm", "inf"])
def test_a_cell_that_is_not_one_number_refuses_its_row(read, cell):
    assert list(read(f"upv,age\n4200,{cell}\n4200,28\n").problems) == [2]


def test_fractions_of_an_inch(read):
    table = read('upv,max aggregate\n4200,3/4"\n4200,1 1/2 in\n4200,3/4\n')
    assert table.max_aggregate_mm == [19.05, 38.1, None]
    assert list(table.problems) == [4]


def test_an_unknown_amount_is_not_none(read):
    rows = "".join(f"350,175,500,500,700,28,{cell}\n" for cell in ("-", "nil", "?", "#N/A"))
    assert list(read("cement,water,nca,rca,nfa,age,slag\n" + rows, RAC).problems) == [4, 5]


def test_categories_saved_as_numbers(read):
    table = read("upv,in_situ\n4200,1.0\n4200,0.0\n4200,0.1\n")
    assert (table.in_situ, list(table.problems)) == ([1, 0, None], [4])


@QUICK
@given(
    st.integers(0, 10**8),
    st.integers(0, 4),
    st.sampled_from([".", ".,", ". ", ".'", ",", ",.", ",\u00a0"]),
)
def test_any_notation_is_read_once_its_mark_is_known(digits, places, marks):
    value = digits / 10**places
    cell = f"{value:,.{places}f}".translate({ord("."): marks[0], ord(","): marks[1:]})
    values, unreadable = parse_numbers([cell], Column("x"), Unit("", 1), Notation(marks[0]))
    assert (values[0], unreadable) == (pytest.approx(value), {})


@QUICK
@given(st.lists(st.text("019.,-+e '’/²½٣m\0", max_size=7), max_size=4), st.sampled_from(" .,"))
def test_no_cell_crashes_or_disturbs_another(cells, mark):
    notation = Notation(mark.strip() or None)
    values, unreadable = parse_numbers([*cells, "7"], Column("x", "mm"), Unit("mm", 1), notation)
    assert values[len(cells)] == 7
    assert len(cells) not in unreadable
