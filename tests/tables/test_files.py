"""Encodings, delimiters, quotes and the shape of rows."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pulsecrete.core import sizes
from pulsecrete.core.errors import InputError
from pulsecrete.sheets.reading.body import body_blocks
from pulsecrete.sheets.reading.header_labels import Heading
from pulsecrete.sheets.reading.sources import find_grids
from worded import NoteWith, notes_in

WORDS = ["Träger", "é", "µs", "Pilar nº 3", "–", "kg/m³", "Ø 100", "20°C", "“x”", "½", "±5", "A1"]


@pytest.mark.parametrize(
    "content",
    [
        "loc;upv;age\r\nA;4200;\r\nB;3900;28\r\n",
        "loc\tage\tupv\nA\t\t4200\n\t28\t3900\n",
        "loc|upv|age\rA|4200|n/a\rB|3900|28",
        'sep=,\n"loc", "upv", "age"\n"A", " 4200 ", "-"\n\n,,\n"B", "3900", "28"\n',
        "Survey, block 2\nFrequency,54\n\nloc,upv,age,\nA,4200,,\nB,3900,28,\n",
        "loc,upv,age\n,-,-\nA,4200,\nB,3900,28\n",
        "loc,upv,age\nA,4200,\nloc,upv,age\nB,3900,28\n",
        'loc,upv,age,note\nA,4200,,"cracked,\nsee photo 3"\nB,3900,28,5" core\n',
    ],
)
def test_ordinary_forms(read, content):
    table = read(content)
    assert (table.velocity_m_s, table.age_days, table.problems) == ([4200, 3900], [None, 28], {})


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(
    st.lists(st.sampled_from(WORDS), min_size=1, max_size=3),
    st.sampled_from(["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-32"]),
)
def test_small_files_are_decoded_as_written(words, encoding):
    rows = [["loc", "upv"], *([word, "4200"] for word in words)]
    content = "\r\n".join(map(",".join, rows)).encode(encoding)
    assert [row for _, row in find_grids(content, "file")[0].rows()] == rows


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(
    st.lists(st.sampled_from(["A,1", "B,2", "C,"]) | st.text("loc, \t1", max_size=5), max_size=6),
    st.sampled_from(["loc,upv", "```", "D,4", ""]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from([1, 2, None]),
)
def test_splitting_lines_gives_what_the_csv_module_does(lines, last, ending, size):
    grid = find_grids(ending.join(["loc,upv", *lines, last]).encode(), "file")[0]

    def blocks(grid):
        heading = Heading(grid, ["loc", "upv"], [["loc", "upv"]], 1, 1)
        return [
            block._replace(lines=list(block.lines), cells=list(map(list, block.cells)))
            for block in body_blocks(heading, 2, size)
        ]

    assert grid.lines
    assert blocks(grid) == blocks(grid._replace(lines=None))


@pytest.mark.parametrize("encoding", ["cp1250", "cp1251", "gbk", "cp932"])
def test_numbers_survive_other_code_pages(read, encoding):
    assert read("loc,upv\nšťСипо柱子,4200\n".encode(encoding, "ignore")).velocity_m_s == [4200]


@pytest.mark.parametrize(
    "rows",
    [
        '"A,4200,x\nB,4300,y\n',
        'A,4200,"x\nB,4300,y',
        'A,4200,"x\nB,4300,y\nC,4400,"z"\nD,4100,k\n',
        'A,4200,"\nB,4300,"\nC,4400,k\n',
    ],
)
def test_an_open_quote_never_swallows_rows(read, rows):
    with pytest.raises(InputError, match=r"line 2: .*quotation mark"):
        read("loc,upv,note\n" + rows)


@pytest.mark.parametrize("row", ["4200,1,200,", "4200,1,200,note"])
def test_a_value_split_by_the_delimiter_refuses_its_row(read, row):
    table = read(f"upv,age,note\n4200,28,\n4100,28,\n{row}\n")
    assert list(table.problems) == [4]


def test_a_short_row_is_read_with_a_caution(read):
    table = read("upv,age,frequency\n4200,28,54\n4200,54\n")
    assert not table.problems
    assert NoteWith("too_few_cells", cells=2) in notes_in(table.cautions[3])


def test_a_row_of_totals_is_refused(read):
    assert list(read("loc,upv\nA,4200\nAverage,4200\n").problems) == [3]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("upv\n", "no rows"),
        ("4200\n4300\n", "no header"),
        (b"PK\x03\x04broken", "not a readable workbook"),
        (b"\xff\xd8\xff\xe0\0\x10JFIF\0\x01\x01\0\0\x01", "CSV UTF-8"),
    ],
)
def test_unusable_files_name_the_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize(("encoding", "name"), [("cp1250", "Słup Ż"), ("cp1251", "Колонна")])
def test_another_encoding_is_read_once_it_is_named(predict, save, encoding, name):
    path = save(f"location;upv\n{name};4200\n".encode(encoding))
    assert "--encoding" in predict("upv", path).err
    assert predict("upv", path, "--encoding", encoding).rows[0]["location"] == name


@pytest.mark.parametrize(
    ("encoding", "words"), [("polish", "no encoding"), ("hex", "no encoding"), ("utf-8", "not in")]
)
def test_a_wrong_encoding_is_named(predict, save, encoding, words):
    path = save("location;upv\nSłup;4200\n".encode("cp1250"))
    assert words in predict("upv", path, "--encoding", encoding).err


@pytest.mark.parametrize("ending", ["", "\n", "\r\n4300,\r\n"])
def test_the_limit_on_a_line_is_exact(read, ending):
    longest = "upv,note\n4200," + "x" * (sizes.LINE_BYTES - len("4200,"))
    assert read(longest + ending).velocity_m_s[0] == 4200
    with pytest.raises(InputError, match="has a line over the limit"):
        read(longest + "x" + ending)


@pytest.mark.parametrize("command", ["predict upv", "assess upv", "crack"])
def test_a_pdf_is_named(command, cli, save):
    result = cli(*command.split(), save(b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n1 0 obj\n"))
    assert (result.status, list(result.codes)) == (2, ["is_pdf"])
