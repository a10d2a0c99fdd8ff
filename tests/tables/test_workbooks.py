"""Sheets, merged cells and error cells."""

import datetime
import re
import zipfile

import openpyxl
import pytest
import xlsxwriter

from made_up import MIX
from pulsecrete.core.errors import InputError
from pulsecrete.core.tasks.rac import RAC
from worded import NoteWith, codes_in, notes_in, raises_note


def test_a_table_away_from_the_corner_keeps_its_row_numbers_and_merged_values(read, save):
    rows = [[], [], [None, "upv", "age"], [None, 4200, 28], [None, 4300], [None, 4400]]
    table = read(save(rows, merged=["C4:C5"]))
    assert (table.lines, table.age_days) == ([4, 5, 6], [28, 28, None])


def test_a_merged_header(read, save):
    rows = [["loc", "Age (weeks)", "Reading"], [None, None, "Path (cm)", "Time"], ["A", 4, 40, 100]]
    table = read(save(rows, merged=["A1:A2", "B1:B2", "C1:D1"]))
    assert (table.age_days, table.velocity_m_s) == ([28], [4000])


@pytest.mark.parametrize("cell", ["#DIV/0!", "#REF!", datetime.date(2024, 1, 28), True])
def test_an_error_or_a_date_is_not_an_empty_cell(read, cell):
    assert list(read([["upv", "age"], [4200, cell], [4200, 28]]).problems) == [2]


@pytest.mark.parametrize("header", ["zero offset", "transmission"])
def test_a_formula_with_no_result_refuses_its_row(read, header):
    rows = [["path", "time", header, "note"], [300, 75, "=Z9"], [300, 75, None, "=Z9"]]
    problems = read(rows).problems
    assert list(problems) == [2]
    assert "uncalculated_formula" in codes_in(problems[2])


def test_the_zero_that_a_script_stores_for_a_formula_is_no_amount(read, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "mixes.xlsx") as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate([[*MIX, "fly ash"], *[MIX.values()] * 3]):
            sheet.write_row(row, 0, cells)
        sheet.write_formula(1, len(MIX), "=A2*0.2")
        sheet.write_formula(2, len(MIX), "=A3*0.2", None, 70)
        sheet.write_number(3, len(MIX), 0)
    table = read(tmp_path / "mixes.xlsx", RAC)
    assert list(table.problems) == [2]
    assert table.fly_ash[1:] == [70, 0]


@pytest.mark.parametrize(
    ("cell", "offset"), [("><f>1-1</f><v>0</v>", 0), (' t="str"><f>""</f><v/>', None)]
)
def test_a_formula_may_be_calculated_as_zero_or_as_nothing(read, save, tmp_path, cell, offset):
    with (
        zipfile.ZipFile(save([["path", "time", "zero offset"], [300, 75, "=Z9"]])) as unopened,
        zipfile.ZipFile(tmp_path / "calculated.xlsx", "w") as calculated,
    ):
        for name in unopened.namelist():
            part = unopened.read(name).decode().replace("124519", "191029")
            calculated.writestr(name, re.sub(r'(<c r="C2").*?</c>', rf"\1{cell}</c>", part))
    table = read(tmp_path / "calculated.xlsx")
    assert not table.problems
    assert table.zero_offset_us == [offset]


def test_a_stored_number_is_never_ambiguous(read):
    table = read([["upv", "age", "w/c"], [4200, 1.125, "0,5"]])
    assert (table.age_days, table.water_cement_ratio) == ([1.125], [0.5])


def with_format(path, cell, number_format):
    workbook = openpyxl.load_workbook(path)
    workbook.active[cell].number_format = number_format
    workbook.save(path)
    return path


@pytest.mark.parametrize("number_format", ["0%", "0.00%", "0.0 %"])
def test_a_cell_shown_as_a_percentage_is_no_amount(read, save, number_format):
    rows = [[None, *MIX, "Fly ash"], [None, *MIX.values(), 0.25], [None, *MIX.values(), 60]]
    table = read(with_format(save(rows), "H2", number_format), RAC)
    assert NoteWith("percent_cell", cell="25%") in notes_in(table.problems[2])
    assert table.fly_ash == [None, 60]


@pytest.mark.parametrize(("stored", "number_format"), [(0.01125, "0.0%"), (1.125, '0.0"%"')])
def test_a_percentage_is_read_as_it_is_shown(read, save, stored, number_format):
    rows = [[*MIX, "SP (%)", "w/c"], [*MIX.values(), stored, "0,5"]]
    table = read(with_format(save(rows), "G2", number_format), RAC)
    assert table.superplasticizer == [3.9375]


def test_a_ratio_may_be_shown_as_a_percentage(read, save):
    path = with_format(save([["upv", "w/c"], [4200, 0.45]]), "B2", "0%")
    assert read(path).water_cement_ratio == [0.45]


def test_choosing_among_sheets(read, tmp_path):
    workbook, path = openpyxl.Workbook(), tmp_path / "sheets.xlsx"
    sheets = {
        "Notes": [["Frequency", 54]],
        "North": [["upv"], [4200]],
        "South": [["path", "time"], [400, 100]],
    }
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
    workbook.save(path)
    with raises_note(InputError, "several_sheets", sheets=("North", "South")):
        read(path)
    assert read(path, sheet="south").velocity_m_s == [4000]
    with pytest.raises(InputError, match="no sheet 'East'"):
        read(path, sheet="East")
    workbook["South"].sheet_state = "hidden"
    workbook.save(path)
    assert read(path).velocity_m_s == [4200]


def test_ods_with_a_merged_value(read, tmp_path):
    space = "urn:oasis:names:tc:opendocument:xmlns"
    cells = [
        'office:value-type="string" office:string-value="UPV (km/s)"',
        'office:value-type="float" office:value="4.2" table:number-rows-spanned="2"',
        "",
        'office:value-type="float" office:value="4.3"',
    ]
    rows = "".join(f"<table:table-row><table:table-cell {c}/></table:table-row>" for c in cells)
    with zipfile.ZipFile(tmp_path / "table.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content xmlns:office="{space}:office:1.0" '
            f'xmlns:table="{space}:table:1.0"><office:body><office:spreadsheet>'
            f'<table:table table:name="Survey">{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    assert read(tmp_path / "table.ods").velocity_m_s == [4200, 4200, 4300]
