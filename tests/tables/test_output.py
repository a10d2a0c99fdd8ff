"""What is written, and that it opens as it should."""

import codecs
import csv
import json

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pulsecrete.core.errors import InputError
from pulsecrete.sheets.reading.numbers import Dialect, ExactCell
from pulsecrete.sheets.writing.cells import as_text
from pulsecrete.sheets.writing.writer import write_records, write_table

FORMULAS = ["=1+1", "+A1", "-1+A1", "@SUM(A1)", "\t=1+1"]


def test_csv_holds_no_formula(tmp_path):
    path = tmp_path / "out.csv"
    write_table(["=note"], [[[*FORMULAS, "-1.5", "-", "007"]]], output=path)
    cells = [row[0] for row in csv.reader(path.read_text().splitlines())]
    assert cells == ["'=note", *(f"'{cell}" for cell in FORMULAS), "-1.5", "-", "007"]


@given(
    st.lists(st.floats(0, 500_000) | st.integers(0, 10**7).map(lambda n: n / 10**5) | st.floats()),
    st.sampled_from([0, 1, 2, 4]),
)
def test_numbers_are_written_as_python_rounds_them(values, decimals):
    expected = [f"{value:.{decimals}f}".replace("nan", "") for value in values]
    assert as_text(np.array(values, dtype=float), decimals) == expected
    assert [as_text(np.array([value]), decimals)[0] for value in values] == expected


def test_xlsx_keeps_text_as_text_and_shows_numbers_as_typed(tmp_path):
    path = tmp_path / "out.xlsx"
    texts = [*FORMULAS, "007", "12345678901234567", "<r>a & b</r>"]
    numbers = np.array([np.inf, np.nan, *range(len(texts) - 1)])
    write_table(["note", "x"], [[[*texts, "1.10"], numbers]], output=path)
    *cells, last = openpyxl.load_workbook(path).active["A"][1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s") for text in texts]
    assert (last.value, last.number_format) == (1.1, "0.00")


@pytest.mark.parametrize("size", [1, 300_000])
def test_csv_is_marked_as_utf8_however_late_it_needs_to_be(tmp_path, size):
    path = tmp_path / "out.csv"
    write_table(["loc"], [[["Column"] * size], [["Träger"]]], output=path)
    text = "loc\r\n" + "Column\r\n" * size + "Träger\r\n"
    assert path.read_bytes() == codecs.BOM_UTF8 + text.encode()


def test_json_keeps_columns_of_one_name(capsys):
    write_table(["a", "a", "b"], [[["007"], ["1.5"], np.array([np.nan])]], "json", numeric={1})
    assert json.loads(capsys.readouterr().out) == [{"a": "007", "a_2": 1.5, "b": None}]


@pytest.mark.parametrize(
    ("mark", "expected"), [(".", [1.08, "1,5", 7, 2.5]), (",", ["1.080", 1.5, 7, 2.5])]
)
def test_a_typed_number_is_repeated_by_its_tables_decimal_mark(mark, expected, capsys, tmp_path):
    blocks, dialect = [[["1.080", "1,5", "7", ExactCell("2.5")]]], Dialect(";", mark)
    write_table(["nca"], blocks, "json", numeric={0}, dialect=dialect)
    assert [row["nca"] for row in json.loads(capsys.readouterr().out)] == expected
    write_table(["nca"], blocks, output=tmp_path / "out.xlsx", dialect=dialect)
    column = openpyxl.load_workbook(tmp_path / "out.xlsx").active["A"]
    assert [cell.value for cell in column[1:]] == expected


def test_no_records_and_gaps_in_records(capsys):
    write_records([], "json")
    assert json.loads(capsys.readouterr().out) == []
    write_records([{"a": None, "b": 1.5}, {"a": "x", "b": None}], "csv")
    assert capsys.readouterr().out.split() == ["a,b", ",1.5000", "x,"]


def test_the_terminal_gets_no_control_character(capsys):
    write_table(["note"], [[["\x1b[2Jgone"]]], "table")
    assert "\x1b" not in capsys.readouterr().out


@pytest.mark.parametrize("suffix", ["csv", "json", "xlsx"])
def test_a_failure_leaves_the_old_file(tmp_path, suffix):
    def blocks():
        yield [["A"]]
        raise InputError("unusable")

    path = tmp_path / f"out.{suffix}"
    path.write_text("old")
    with pytest.raises(InputError):
        write_table(["loc"], blocks(), output=path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
