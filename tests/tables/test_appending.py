"""A scored table comes back in the form in which it came."""

import datetime
import shutil
import subprocess
import zipfile

import openpyxl
import pytest
import xlsxwriter

import pulsecrete
from made_up import MIX, REPOSITORY
from pulsecrete.core import sizes
from worded import codes_in

GERMAN = "Ort;Vp (km/s);Notiz\nA;4,2;nass, rau\nB;3,95;a.b\n"
needs_libreoffice = pytest.mark.skipif(
    not shutil.which("soffice"), reason="LibreOffice (soffice) is not installed"
)


@pytest.fixture(scope="module")
def libreoffice(tmp_path_factory):
    """Open a file, and save it as another kind."""
    home = tmp_path_factory.mktemp("libreoffice")

    def convert(path, kind, *options):
        profile = f"-env:UserInstallation={home.as_uri()}"
        command = ["soffice", profile, "--headless", *options, "--convert-to", kind]
        subprocess.run([*command, "--outdir", home, path], check=True, capture_output=True)
        return home / f"{path.stem}.{kind}"

    return convert


@pytest.fixture
def survey(tmp_path):
    """A title, a grouped header, dates, formats, formulas, a chart and a second sheet."""
    with xlsxwriter.Workbook(tmp_path / "survey.xlsx") as book:
        book.add_worksheet("Cover").write("A1", "Bridge 7")
        sheet = book.add_worksheet("Readings")
        bold, date = book.add_format({"bold": True}), book.add_format({"num_format": "dd.mm.yyyy"})
        sheet.write("B1", "Pulse velocity survey")
        sheet.write_row("B3", ["Location", "Date", "UPV (km/s)"], bold)
        sheet.merge_range("E3:F3", "Rebound", bold)
        sheet.write_row("E4", ["Min", "Max"])
        for line, name, velocity in ((5, "007", 4.2), (7, "=A", 3.9), (8, "C", 0.1)):
            sheet.write_string(f"B{line}", name)
            sheet.write_datetime(f"C{line}", datetime.date(2024, 2, 1), date)
            two_places = book.add_format({"num_format": "0.00"})
            sheet.write_formula(f"D{line}", f"={velocity * 1000:g}/1000", two_places, velocity)
            sheet.write_row(f"E{line}", [30, 36])
        sheet.write_formula("G5", '="a"&"<b"', None, "a<b")
        sheet.write("G3", "Note", bold)
        sheet.set_column("H:XFD", None, None, {"hidden": True})
        chart = book.add_chart({"type": "line"})
        chart.add_series({"values": "=Readings!$D$5:$D$8"})
        sheet.insert_chart("B12", chart)
        sheet.insert_textbox("B30", "Checked")
    return tmp_path / "survey.xlsx"


@pytest.fixture
def scored(survey, predict, tmp_path):
    assert predict("upv", survey, "--output", tmp_path / "scored.xlsx").status == 0
    return tmp_path / "scored.xlsx"


def cells(path, **options):
    return {
        (sheet.title, cell.coordinate): (cell.value, cell.data_type, cell.number_format)
        for sheet in openpyxl.load_workbook(path, **options)
        for row in sheet.iter_rows()
        for cell in row
        if cell.value is not None
    }


@pytest.mark.parametrize("results", [False, True])
def test_a_workbook_keeps_every_cell_and_each_formulas_result(survey, scored, results):
    assert cells(survey, data_only=results).items() <= cells(scored, data_only=results).items()


def test_the_estimates_stand_beside_their_rows(survey, scored, predict):
    sheet = openpyxl.load_workbook(scored)["Readings"]
    first, second, _ = predict("upv", survey).strengths
    assert sheet["H3"].value == "strength_mpa"
    assert sheet["H3"].font.bold
    assert sheet["H5"].value == pytest.approx(float(first), abs=1e-4)
    assert sheet["H6"].value is None
    assert sheet["H7"].value == pytest.approx(float(second), abs=1e-4)
    assert sheet["K8"].value == "refused"
    assert not sheet.column_dimensions["H"].hidden
    assert "E3:F3" in sheet.merged_cells
    assert "xl/charts/chart1.xml" in zipfile.ZipFile(scored).namelist()


def test_it_says_what_it_cannot_keep(survey, predict, tmp_path):
    assert "text boxes" in predict("upv", survey, "--output", tmp_path / "out.xlsx").err


def test_a_scored_workbook_scores_again(survey, scored, predict, tmp_path):
    assert predict("upv", scored).strengths == predict("upv", survey).strengths
    predict("upv", scored, "note2==1+1", "--output", tmp_path / "again.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "again.xlsx")["Readings"]
    assert sheet["H3"].value == "input_strength_mpa"
    assert sheet["N5"].value == "=1+1"
    assert sheet["N5"].data_type == "s"


def test_explanations_go_into_the_workbook_too(survey, cli, tmp_path):
    cli("explain", "upv", survey, "--output", tmp_path / "out.xlsx")
    assert openpyxl.load_workbook(tmp_path / "out.xlsx")["Readings"]["I3"].value == "baseline_mpa"


def test_a_formatted_table_takes_the_estimates_in_so_that_they_sort_with_it(predict, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
        columns = [{"header": "upv"}, {"header": "Status"}]
        book.add_worksheet().add_table("A1:B2", {"columns": columns, "data": [[4200, "ok"]]})
    predict("upv", tmp_path / "in.xlsx", "--output", tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    names = [cell.value for cell in sheet[1]]
    assert sheet.tables["Table1"].ref == "A1:H2"
    assert sheet.tables["Table1"].column_names == names
    assert len({name.lower() for name in names}) == len(names)


def test_a_very_large_workbook_comes_back_as_its_table(survey, predict, tmp_path, monkeypatch):
    monkeypatch.setattr(sizes, "COPIED_CELLS", 10)
    assert "table_only" in codes_in(predict("upv", survey, "--output", tmp_path / "out.xlsx").err)
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").active["A1"].value == "Location"


@pytest.mark.parametrize(
    ("content", "start"),
    [
        (GERMAN, "A;4,2;nass, rau;28,5;"),
        ("Ort;upv;Notiz\nA;4200;x\n", "A;4200;x;28,5;"),
        ("Ort;Vp (km/s);Notiz\nA;4.2;x\n", "A;4.2;x;28.5;"),
        ("Ort\tVp (km/s)\tNotiz\nA\t4,2\tx\n", "A\t4,2\tx\t28,5\t"),
    ],
)
def test_a_file_keeps_its_separator_and_mark(content, start, predict, save, tmp_path):
    source, output = save(content), tmp_path / "out.csv"
    piped = predict("upv", source, "age=28.5")
    predict("upv", source, "age=28.5", "--output", output)
    mark = start[-3]
    assert (
        output.read_text().splitlines()[1].startswith(start + piped.strengths[0].replace(".", mark))
    )
    assert predict("upv", output).strengths == piped.strengths


def test_suggestions_keep_them_too(cli, save, tmp_path):
    cli("suggest", "upv", save(GERMAN), "--output", tmp_path / "out.csv")
    assert "A;4,2;nass, rau;" in (tmp_path / "out.csv").read_text()


@needs_libreoffice
def test_a_german_libreoffice_reads_the_estimates_as_numbers(predict, save, libreoffice, tmp_path):
    predict("upv", save(GERMAN), "--output", tmp_path / "german.csv")
    semicolons_in_german = "--infilter=CSV:59,34,76,1,,1031"
    reopened = libreoffice(tmp_path / "german.csv", "xlsx", semicolons_in_german)
    row = [cell.value for cell in openpyxl.load_workbook(reopened).active[2]]
    assert row[:4] == ["A", 4.2, "nass, rau", float(predict("upv", save(GERMAN)).strengths[0])]


@needs_libreoffice
@pytest.mark.parametrize("kind", ["xls", "ods"])
def test_other_workbooks_keep_their_sheets_and_percentages(kind, predict, libreoffice, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "mixes.xlsx") as book:
        sheet = book.add_worksheet("Mixes")
        sheet.write_row("A1", [*MIX, "SP (% of binder)", "Cast"])
        sheet.write_row("A2", MIX.values())
        sheet.write("G2", 0.01, book.add_format({"num_format": "0.0%"}))
        sheet.write("H2", datetime.date(2024, 2, 1), book.add_format({"num_format": "yyyy-mm-dd"}))
        book.add_worksheet("Notes").write("B2", "Plant 2")
    source = libreoffice(tmp_path / "mixes.xlsx", kind)
    assert "not_kept" in codes_in(predict("rac", source, "--output", tmp_path / "out.xlsx").err)
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert book["Notes"]["B2"].value == "Plant 2"
    assert book["Mixes"]["H2"].value == datetime.datetime(2024, 2, 1)
    assert "superplasticizer is 3.5" in book["Mixes"]["N2"].value


@pytest.mark.parametrize(
    "command", ["assess upv", "crack", "calibrate upv --basis cube --out s.json"]
)
def test_the_other_commands_files_keep_them_too(command, cli, save, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    header = "x_mm;t1_us;t2_us" if command == "crack" else "upv;strength;w/c"
    row = "150;90,14;158,11" if command == "crack" else "4200;31,5;0,5"
    assert cli(*command.split(), save(f"{header}\n{row}\n"), "--output", "out.csv").status == 0
    assert ";" in (tmp_path / "out.csv").read_text().splitlines()[0]


def test_pictures_are_kept_without_pillow(predict, tmp_path, monkeypatch):
    photo, scored = REPOSITORY / "docs" / "report.png", tmp_path / "scored.xlsx"
    with xlsxwriter.Workbook(tmp_path / "survey.xlsx") as book:
        book.add_worksheet("Cover")
        sheet = book.add_worksheet("Readings")
        sheet.write_column("A1", ["velocity_m_s", 4200])
        sheet.insert_image("C7", photo)
    with monkeypatch.context() as without_pillow:
        without_pillow.setattr("openpyxl.reader.drawings.PILImage", False)
        without_pillow.setattr("openpyxl.drawing.image.PILImage", False)
        result = predict("upv", tmp_path / "survey.xlsx", "--output", scored)
    (picture,) = openpyxl.load_workbook(scored)["Readings"]._images
    assert picture._data() == photo.read_bytes()
    assert (picture.anchor._from.col, picture.anchor._from.row) == (2, 6)
    assert "pictures" not in result.err.replace(str(tmp_path), "")


def test_a_workbook_that_cannot_be_copied_is_refused_and_not_stripped(survey, predict, tmp_path):
    with zipfile.ZipFile(survey) as source, zipfile.ZipFile(tmp_path / "odd.xlsx", "w") as odd:
        for part in source.namelist():
            odd.writestr(part, source.read(part).replace(b'patternType="none"', b'patternType="?"'))
    assert predict("upv", tmp_path / "odd.xlsx", "--output", tmp_path / "out.xlsx").status == 2
    assert not (tmp_path / "out.xlsx").exists()
    predict("upv", tmp_path / "odd.xlsx", "--output", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").exists()


def rewritten(path, *changes):
    with zipfile.ZipFile(path) as source:
        parts = {part: source.read(part) for part in source.namelist()}
    with zipfile.ZipFile(path, "w") as changed:
        for part, content in parts.items():
            for old, new in changes:
                content = content.replace(old, new)
            changed.writestr(part, content)
    return path


def as_strict(path):
    usual, strict = b"http://schemas.openxmlformats.org/", b"http://purl.oclc.org/ooxml/"
    return rewritten(
        path,
        (usual + b"spreadsheetml/2006/main", strict + b"spreadsheetml/main"),
        (usual + b"officeDocument/2006/relationships", strict + b"officeDocument/relationships"),
    )


@pytest.fixture
def readings_book(tmp_path):
    """Open for more. Its first sheet has three columns and two readings."""
    book = xlsxwriter.Workbook(tmp_path / "in.xlsx")
    sheet = book.add_worksheet("Readings")
    for row, values in enumerate([["location", "upv", "note"], ["A", 4200], ["B", 3900]]):
        sheet.write_row(row, 0, values)
    return book


@pytest.fixture
def given_back(predict, tmp_path):
    def given_back(book, *options, change=lambda path: path):
        book.close()
        result = predict("upv", change(book.filename), "--output", tmp_path / "out.xlsx", *options)
        assert result.status == 0
        return openpyxl.load_workbook(tmp_path / "out.xlsx", rich_text=True)

    return given_back


def test_a_strict_workbook_comes_back_with_every_value(survey, predict, tmp_path):
    values = {place: cell[0] for place, cell in cells(survey, data_only=True).items()}
    result = predict("upv", as_strict(survey), "--output", tmp_path / "out.xlsx")
    assert "not_kept" in codes_in(result.err)
    copied = {place: cell[0] for place, cell in cells(tmp_path / "out.xlsx").items()}
    assert values.items() <= copied.items()
    assert copied["Readings", "H3"] == "strength_mpa"


@pytest.mark.parametrize(("before", "after"), [("A1:C3", "A1:I3"), ("A:C", "A:I")])
def test_a_filter_takes_the_estimates_in(before, after, readings_book, given_back):
    def change(path):
        return rewritten(path, (b'Filter ref="A1:C3"', f'Filter ref="{before}"'.encode()))

    readings_book.worksheets()[0].autofilter("A1:C3")
    assert given_back(readings_book, change=change).active.auto_filter.ref == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("$A$1:$C$3", "$A$1:$I$3"),
        ("$A$1:$K$3", "$A$1:$K$3"),
        ("$A:$C", ""),  # openpyxl drops it, so that the whole sheet prints
    ],
)
def test_the_print_area_takes_the_estimates_in(before, after, readings_book, given_back):
    def change(path):
        return rewritten(path, (b"$A$1:$C$3", before.encode()))

    readings_book.worksheets()[0].print_area("A1:C3")
    area = given_back(readings_book, change=change).active.print_area
    assert area.rpartition("!")[2] == after


@pytest.mark.parametrize("change", [lambda path: path, as_strict])
@pytest.mark.parametrize(("title", "address"), [("Notes", "Z30000"), ("Readings", "C100000")])
def test_a_stray_far_cell_costs_no_sheet(title, address, change, readings_book, given_back):
    readings_book.add_worksheet("Notes").write("A1", "Bridge 7")
    readings_book.get_worksheet_by_name(title).write(address, "x")
    book = given_back(readings_book, change=change)
    assert (book["Notes"]["A1"].value, book[title][address].value) == ("Bridge 7", "x")


@pytest.mark.parametrize(
    ("saved", "is_calculated"),
    [
        (b'calcId="191029"', True),  # by Excel
        (b'iterateCount="100"', True),  # by LibreOffice
        (b'calcId="124519"', True),  # by Excel 2007
        (b'calcId="124519" fullCalcOnLoad="1"', False),  # by a script
    ],
)
def test_a_formulas_zero_means_in_the_copy_what_it_did(saved, is_calculated, predict, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", [*MIX, "fly ash"])
        sheet.write_row("A2", [*MIX.values(), "=A2*0"])
    source = rewritten(tmp_path / "in.xlsx", (b'calcId="124519" fullCalcOnLoad="1"', saved))
    predict("rac", source, "--output", tmp_path / "out.xlsx")
    assert (predict("rac", tmp_path / "out.xlsx").status == 0) == is_calculated


def test_a_space_between_runs_of_rich_text_is_kept(readings_book, given_back, predict, tmp_path):
    bold = readings_book.add_format({"bold": True})
    readings_book.worksheets()[0].write_rich_string("C2", bold, "wet", " ", bold, "face")
    given_back(readings_book)
    assert predict("upv", tmp_path / "out.xlsx").rows[0]["note"] == "wet face"


@pytest.mark.parametrize(
    ("options", "specimen"), [((), "150 x 300 mm cylinder"), (("--output-basis", "cube"), "cube")]
)
def test_the_copy_names_the_model_and_the_specimen(
    options, specimen, readings_book, given_back, shipped
):
    readings_book.worksheets()[0].set_footer("&LBridge 7")
    sheet = given_back(readings_book, *options).active
    about = pulsecrete.load(shipped("upv")).metadata
    for text in (sheet["D1"].comment.text, sheet.oddFooter.center.text):
        assert all(name in text for name in (about.recipe, about.checksum[:12], specimen))
    assert sheet.oddFooter.left.text == "Bridge 7"
