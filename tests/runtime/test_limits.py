"""Input past a limit is refused without being loaded: the process has too little memory to."""

import subprocess
import sys
import zipfile

import onnx
import openpyxl
import pytest

import pulsecrete
from benchmarks.timing import COMMAND
from pulsecrete.core import sizes
from pulsecrete.core.modelfile.file import seal


def cap():
    import resource

    resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))


def capped(*arguments):
    """Windows has no cap on memory, and macOS refuses it. The timeout only stops a hang."""
    options = {"capture_output": True, "text": True, "check": False, "timeout": 300}
    options |= {"preexec_fn": cap} if sys.platform == "linux" else {}
    return subprocess.run([COMMAND, *map(str, arguments)], **options)


def huge(path):
    with path.open("wb") as file:
        file.truncate(sizes.TABLE_BYTES + 1)


def long_line(path):
    path.write_text("velocity_m_s\n4200\n" + "9" * 30_000_000)


def many_columns(path):
    path.write_text(
        ",".join(["velocity_m_s", *(f"c{n}" for n in range(sizes.COLUMNS))]) + "\n4200\n"
    )


def unpacks_large(path):
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("a", "w") as part,
    ):
        for _ in range(sizes.UNPACKED_BYTES // 10**7 + 1):
            part.write(bytes(10**7))


def far_cell(path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["A2"], book.active["XFD1000000"] = "velocity_m_s", 4200, 1
    book.save(path)


def many_wide_sheets(path):
    book = openpyxl.Workbook()
    for _ in range(6):
        sheet = book.create_sheet()
        sheet["A1"], sheet["A2"], sheet["S1000000"] = "velocity_m_s", 4200, 1
    book.save(path)


def ods_with(rows):
    def make(path):
        space = "urn:oasis:names:tc:opendocument:xmlns"
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
            archive.writestr("META-INF/manifest.xml", "<manifest/>")
            archive.writestr(
                "content.xml",
                f'<office:document-content xmlns:office="{space}:office:1.0" '
                f'xmlns:table="{space}:table:1.0"><office:body><office:spreadsheet>'
                f'<table:table table:name="Survey">{rows}</table:table>'
                "</office:spreadsheet></office:body></office:document-content>",
            )

    return make


def ods_row(cells, repeats=1):
    return f'<table:table-row table:number-rows-repeated="{repeats}">{cells}</table:table-row>'


FILLED = '<table:table-cell office:value-type="float" office:value="1"/>'
GAP = '<table:table-cell table:number-columns-repeated="900"/>'
far_ods_cell = ods_with(ods_row(FILLED) + ods_row(GAP, 1_000_000) + ods_row(GAP + FILLED))
repeated_ods_cell = ods_with(ods_row(FILLED * 100, 1_000_000))
WORKBOOKS = [unpacks_large, far_cell, many_wide_sheets, far_ods_cell, repeated_ods_cell]


@pytest.mark.parametrize("make", [huge, long_line, many_columns, *WORKBOOKS])
def test_a_table_past_a_limit(make, tmp_path):
    make(tmp_path / "table")
    result = capped("predict", "upv", tmp_path / "table")
    assert (result.returncode, "over the limit" in result.stderr) == (2, True), result.stderr


def test_a_model_or_site_file_past_its_limit(tmp_path):
    huge(tmp_path / "file")
    for arguments in ([tmp_path / "file"], ["upv", "--site", tmp_path / "file"]):
        assert "over the limit" in capped("predict", *arguments, "velocity_m_s=4200").stderr


def refers_to_a_file(model):
    tensor = model.graph.initializer[0]
    onnx.external_data_helper.set_external_data(tensor, "weights.bin")
    tensor.ClearField("raw_data")


def uses_a_custom_op(model):
    model.graph.node[0].domain = "com.microsoft"


def uses_an_unknown_op(model):
    model.graph.node[0].domain = "someone.else"


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (refers_to_a_file, "other files"),
        (uses_a_custom_op, "custom"),
        (uses_an_unknown_op, "cannot open"),
    ],
)
def test_a_model_cannot_reach_outside_itself(change, words, tmp_path):
    model = onnx.load_from_string(pulsecrete.load("upv").file.content)
    change(model)
    (tmp_path / "m.onnx").write_bytes(seal(model.SerializeToString()))
    with pytest.raises(pulsecrete.ModelFileError, match=words):
        pulsecrete.load(tmp_path / "m.onnx")


def test_a_closed_pipe_ends_in_silence(tmp_path):
    (tmp_path / "t.csv").write_text("velocity_m_s\n" + "4200\n" * 50_000)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([COMMAND, "predict", "upv", tmp_path / "t.csv"], **pipes) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
