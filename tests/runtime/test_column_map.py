"""`pulsecrete columns`, and the map that every command takes."""

import tomllib

import pytest

from made_up import REPOSITORY
from pulsecrete.commands.sheet_kinds import every_column
from pulsecrete.sheets.api import ReadOptions
from pulsecrete.sheets.map_file import read_map
from pulsecrete_train.data.loading import load_samples

PLANT = REPOSITORY / "examples" / "plant"
SHOTS = [3.9, 4.1, 4.3, 4.5]


@pytest.fixture
def write(tmp_path):
    def written(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return written


@pytest.fixture
def survey(write):
    return write("s.csv", "Tag,Zq\n" + "".join(f"A{n},{v}\n" for n, v in enumerate(SHOTS)))


@pytest.fixture
def column_map(write):
    entries = '"Tag" = "location"\n"Zq" = "velocity (km/s)"\n"Xr" = "measured"\nOther = "cement"'
    return write("map.toml", f"[columns]\n{entries}\n[values]\nrca = 0\n")


def every_line_in_force(text):
    lines = [line for line in text.splitlines() if not line.startswith(('# "HEADER', '# "ignore'))]
    return "\n".join(lines).replace('\n# "', '\n"')


def strengths(result):
    assert result.status == 0, result.err
    return [row["strength_mpa"] for row in result.rows]


def test_one_map_serves_predict_and_a_survey_with_its_cores(cli, write, survey, column_map):
    clean = "".join(f"A{n},{v * 1000:.0f}\n" for n, v in enumerate(SHOTS))
    clean = write("clean.csv", f"location,velocity_m_s\n{clean}")
    mapped = ("--columns", column_map)
    assert strengths(cli("predict", "upv", survey, *mapped)) == strengths(
        cli("predict", "upv", clean)
    )
    results = "A0,25\nA1,29\nA3,40\n"
    cores, clean_cores = (
        write("c.csv", f"Tag,Xr\n{results}"),
        write("clean-cores.csv", f"location,measured_mpa\n{results}"),
    )
    assessed = cli("assess", "upv", survey, "--cores", cores, "--basis", "cube", *mapped)
    assert assessed.status == 0
    assert (
        assessed.rows == cli("assess", "upv", clean, "--cores", clean_cores, "--basis", "cube").rows
    )


def test_options_outrank_the_map_and_a_value_only_fills_a_gap(cli, write):
    header, row = "cement,water,nca,nfa,Zq", "350,175,1050,750,40"
    mixes = write("m.csv", f"{header}\n{row}\n")
    mapped = ("--columns", write("m.toml", '[columns]\nZq = "slag"\n[values]\nrca = 0\nage = 28'))

    def typed(*values):
        mix = ("cement=350", "water=175", "nca=1050", "nfa=750", "rca=0")
        return strengths(cli("predict", "rac", *mix, *values))

    def read(file, *options):
        return strengths(cli("predict", "rac", file, *mapped, *options))

    assert read(mixes) == typed("slag=40", "age=28")
    assert read(mixes, "age_days=7", "--ignore", "Zq") == typed("age=7")
    assert read(mixes, "--column", "zq=fly_ash") == typed("fly_ash=40", "age=28")
    assert read(mixes, "slag=10") == typed("slag=10", "age=28")
    assert read(write("aged.csv", f"{header},Age\n{row},90\n")) == typed("slag=40", "age=90")


@pytest.mark.parametrize(
    ("model", "file", "column"),
    [("rac", PLANT / "batches.csv", "measured_mpa"), ("rac", PLANT / "materials.csv", "material")],
)
def test_the_kind_of_sheet_is_found(cli, model, file, column):
    assert column in [row["read_as"] for row in cli("columns", model, file).rows]


def test_a_written_map_holds_any_header_and_puts_no_guess_in_force(cli, write, tmp_path):
    odd = ['a "b" \\ = #', "two\nlines", "=1+1", "Größe.x"]
    quoted = ",".join('"{}"'.format(header.replace('"', '""')) for header in odd)
    mixes = write("m.csv", f"cement,water,nca,rca,nfa,{quoted}\n350,175,1050,0,750,1,2,3,4\n")
    out = tmp_path / "map.toml"
    shown = cli("columns", "rac", mixes, "--out", out)
    assert shown.status == 0
    assert [row["role"] for row in shown.rows[:5]] == ["input"] * 5
    text = out.read_text(encoding="utf-8")
    assert tomllib.loads(text) == {"version": 1, "columns": {}, "values": {}}
    assert cli("columns", "rac", mixes, "--out", out).status == 2

    out.write_text(every_line_in_force(text), encoding="utf-8")
    accepted = tomllib.loads(out.read_text(encoding="utf-8"))
    assert (len(accepted["columns"]), accepted["values"]) == (9, {"age_days": 28})
    assert len(strengths(cli("predict", "rac", mixes, "--columns", out))) == 1


@pytest.mark.parametrize("name", ["survey.csv", "cores.csv"])
def test_a_map_that_confirms_every_column_changes_nothing(cli, tmp_path, name):
    sheets, out = REPOSITORY / "examples" / "car-park", tmp_path / "map.toml"
    cli("columns", "upv", sheets / name, "--out", out)
    out.write_text(every_line_in_force(out.read_text(encoding="utf-8")), encoding="utf-8")
    assess = ("assess", "upv", sheets / "survey.csv", "--cores", sheets / "cores.csv")
    assert cli(*assess, "--columns", out).rows == cli(*assess).rows != []


def test_a_map_is_added_to_without_losing_an_answer(cli, survey, column_map):
    before = tomllib.loads(column_map.read_text())
    cli("columns", "upv", survey, "region=Deck", "--columns", column_map, "--out", column_map)
    after = tomllib.loads(column_map.read_text())
    assert after["columns"] == before["columns"]
    assert after["values"] == {"rca": 0, "region": "Deck"}


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("[columns]\nZq = velocity", "line 2"),
        ('Zq = "velocity"', "'Zq'"),
        ("[columns]\nZq = 3", "'Zq'"),
        ('[columns]\nZq = ""', "'Zq'"),
        ('[columns]\nZq = "velocty"', "'velocty'"),
        ("[values]\nqqq = 3", "'qqq'"),
        ("version = 2", "version 2"),
    ],
)
def test_a_bad_map_is_refused_by_its_fault(cli, write, survey, text, named):
    result = cli("predict", "upv", survey, "--columns", write("bad.toml", text))
    assert result.status == 2
    assert named in result.err


@pytest.mark.parametrize(
    ("what", "first_input"), [({"task": "upv"}, 3900), ({"target": "Xr"}, 3.9)]
)
def test_training_takes_its_target_in_the_maps_unit(write, what, first_input):
    rows = "".join(f"{v},{4000 + 500 * n}\n" for n, v in enumerate(SHOTS))
    answers = write("m.toml", '[columns]\nZq = "velocity (km/s)"\nXr = "measured (psi)"')
    options = ReadOptions(column_map=read_map(answers, every_column()))
    samples = load_samples(str(write("t.csv", f"Zq,Xr\n{rows}")), options=options, **what)
    assert samples.features[0, 0] == pytest.approx(first_input)
    assert samples.measured[0] == pytest.approx(27.579, abs=1e-3)
