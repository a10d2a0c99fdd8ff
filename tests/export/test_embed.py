"""The C and the portable file, with the runtime as their judge."""

import json
import shutil
import subprocess
import sys

import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import made_up
import pulsecrete
from embedded import COMPILER, CORES, compiled, folder_of, predicted, run_portable
from pulsecrete.core.modelfile.file import seal
from pulsecrete.core.modelfile.shipped import SHIPPED, model_path
from pulsecrete_export import embed, export
from pulsecrete_export.c import operators
from pulsecrete_export.embedding.answers import velocity_of
from pulsecrete_export.embedding.native import STRICT
from pulsecrete_export.embedding.source import c_source
from pulsecrete_export.modelfile.compact import COMPACT_KEY
from pulsecrete_train import Recipe, load_samples, train

pytestmark = pytest.mark.skipif(not COMPILER, reason="needs a C compiler")

UPV = pulsecrete.load("upv")
SITES = {
    "none": None,
    "velocity": UPV.calibrate(CORES, "cylinder"),
    "rebound": UPV.calibrate(CORES | {"rebound": [30, 34, 39]}, "cylinder"),
    "rebound alone": UPV.calibrate(CORES | {"velocity_m_s": None, "rebound": [30, 34, 39]}, "cube"),
    "either test": UPV.calibrate(
        CORES | {"velocity_m_s": [4000, 4200, None], "rebound": [None, 34, 39]}, "cylinder"
    ),
    "indirect": UPV.calibrate(CORES | {"transmission": "indirect"}, "cube"),
}
READING = np.array([4200 if name == "velocity_m_s" else np.nan for name in UPV.input_names])
REFUSAL = [np.nan, np.nan, np.nan, 2]


def cells(entry):
    if entry.categories:
        return st.sampled_from([np.nan, *entry.categories.values()])
    low, high = entry.range
    typed = st.floats(low, high + (high - low) / 10).map(lambda value: float(f"{value:.4g}"))
    return typed if entry.empty == "required" else st.just(np.nan) | typed


def rows_for(model):
    return st.lists(st.tuples(*map(cells, model.metadata.inputs)), min_size=1, max_size=20)


@pytest.mark.parametrize("name", SHIPPED)
def test_each_shipped_model_is_written_compiled_and_verified(name, cli, tmp_path):
    result = cli("embed", name, "--out", tmp_path / "new" / "folder")
    written = {path.name for path in (tmp_path / "new" / "folder").iterdir()}
    assert written == {
        "pulsecrete.c",
        "pulsecrete.h",
        "CMakeLists.txt",
        "vectors.csv",
        "model.onnx",
    }
    assert [row["rows_checked"] for row in result.rows][:2] == [
        "C, without a site",
        "C, with a site",
    ]
    assert max(float(row["worst_mpa"]) for row in result.rows) < 0.01
    assert "Compiled with" in result.err
    onnx.checker.check_model(tmp_path / "new" / "folder" / "model.onnx")


@pytest.mark.parametrize("site", SITES)
@given(rows=rows_for(UPV))
def test_python_the_c_and_the_portable_file_agree(site, rows, folder):
    values = SITES[site].device_values if SITES[site] else None
    expected = predicted(UPV, rows, SITES[site])
    from_c = compiled("upv", folder).predict(np.array(rows), values)
    portable = run_portable(folder_of("upv", folder), rows, () if values is None else values)
    np.testing.assert_allclose(from_c, expected[:, :4], rtol=0, atol=0.001)
    np.testing.assert_allclose(portable, expected, rtol=0, atol=0.01)


@pytest.fixture(scope="module", params=["upv-convgru", "rac-stack"])
def papers_model(request, folder):
    return pulsecrete.load(request.param), compiled(request.param, folder)


@given(data=st.data())
def test_the_papers_models_agree_on_typed_rows(papers_model, data):
    model, native = papers_model
    drawn = np.array(data.draw(rows_for(model)))
    # Amounts that are drawn each by itself seldom make a mix, so most stay typical.
    is_drawn = np.arange(drawn.shape[1]) % 4 == data.draw(st.integers(0, 3))
    rows = np.where(is_drawn, drawn, np.array(model.metadata.background[0], dtype=float))
    found = native.predict(rows)
    np.testing.assert_allclose(found, predicted(model, rows)[:, :4], rtol=0, atol=0.01)


@pytest.mark.parametrize("value", [np.inf, -np.inf, 1e300, -1])
@pytest.mark.parametrize("name", ["upv", "upv-convgru"])
def test_an_absurd_value_in_any_input_is_refused(name, value, folder):
    rows = np.where(np.eye(len(READING), dtype=bool), value, READING)
    np.testing.assert_equal(compiled(name, folder).predict(rows), [REFUSAL] * len(rows))


def test_an_impossible_time_is_refused_beside_a_rebound_number():
    timing = np.array([[300, 0, 0], [np.nan, 70, 0], [300, np.nan, 0], [300, 75, 0]])
    rows = np.full((4, len(READING)), np.nan)
    with np.errstate(divide="ignore"):
        rows[:, UPV.input_names.index("velocity_m_s")] = velocity_of(*timing.T)
    rows[:, UPV.input_names.index("rebound")] = 34
    assert UPV.file.run(rows).status.tolist() == [2, 2, 0, 0]


def test_site_json_carries_the_values(tmp_path, folder):
    SITES["rebound"].save(tmp_path / "site.json")
    values = np.array(json.loads((tmp_path / "site.json").read_text())["device_values"])
    found = compiled("upv", folder).predict(READING[None], values)
    np.testing.assert_allclose(
        found, predicted(UPV, [READING], SITES["rebound"])[:, :4], atol=0.001
    )


def test_a_model_file_of_version_1(tmp_path):
    model = pulsecrete.load(made_up.REPOSITORY / "tests/formats/v1/model.onnx")
    assert embed(model, tmp_path).verdict.passed


def test_trees_that_were_exported_as_look_ups_are_embedded_as_trees(stack_file, tmp_path):
    embedded = embed(pulsecrete.load(stack_file), tmp_path)
    assert embedded.verdict.passed
    assert "gather" not in (tmp_path / "pulsecrete.c").read_text()
    assert (tmp_path / "model.onnx").stat().st_size < stack_file.stat().st_size


def test_look_ups_with_no_compact_form_as_earlier_releases_wrote_them(stack_file, tmp_path):
    model = onnx.load(stack_file)
    assert model.metadata_props.pop(0).key == COMPACT_KEY
    (tmp_path / "earlier.onnx").write_bytes(seal(model.SerializeToString()))
    assert embed(pulsecrete.load(tmp_path / "earlier.onnx"), tmp_path / "c").verdict.passed
    assert "gather" in (tmp_path / "c" / "pulsecrete.c").read_text()


def test_a_model_whose_terms_cancel_is_written_in_double_precision(tmp_path, cli):
    random = np.random.default_rng(0)
    table = {"chainage": 5e6 + random.uniform(0, 10, 40)}
    table["strength"] = 20 + 2 * (table["chainage"] - 5e6) + random.random(40)
    samples = load_samples(made_up.write_csv(tmp_path / "t.csv", table), target="strength")
    export(train(Recipe("linear"), samples, folds=2), tmp_path / "m.onnx")
    arguments = ("embed", tmp_path / "m.onnx", "--out", tmp_path / "c")
    assert cli(*arguments, "--precision", "single").status == 1
    result = cli(*arguments)
    assert (result.status, result.codes) == (0, {"compiled", "double_needed"})


@pytest.mark.skipif(not shutil.which("cmake"), reason="needs CMake")
def test_cmake_builds_it_into_a_users_program(tmp_path, folder):
    shutil.copytree(folder_of("upv", folder), tmp_path / "model")
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.13)\nproject(app C)\nadd_subdirectory(model)\n"
        "add_executable(app main.c)\ntarget_link_libraries(app PRIVATE pulsecrete)\n"
    )
    (tmp_path / "main.c").write_text(
        '#include "pulsecrete.h"\nint main(void) { return pulsecrete_velocity(7, 1, 0) != 0; }\n'
    )
    for step in (["-B", "build"], ["--build", "build"]):
        subprocess.run(["cmake", *step], cwd=tmp_path, check=True, capture_output=True)
    assert subprocess.call([tmp_path / "build" / "app"]) == 0


def test_a_users_own_cmake_file_is_kept(cli, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text("project(mine)\n")
    assert "own_cmake_kept" in cli("embed", "upv", "--out", tmp_path).codes
    assert (tmp_path / "CMakeLists.txt").read_text() == "project(mine)\n"


@pytest.mark.skipif(not shutil.which("g++"), reason="needs g++")
def test_two_models_in_one_cpp_program_with_no_warning_and_no_heap(tmp_path):
    for name in ("upv-convgru", "rac-stack"):
        prefix = name[:3]
        source = c_source(pulsecrete.load(name), prefix)
        (tmp_path / f"{prefix}.c").write_text(source.code)
        (tmp_path / f"{prefix}.h").write_text(source.header)
    (tmp_path / "main.cpp").write_text(
        '#include "upv.h"\n#include "rac.h"\n'
        "int main() { double row[RAC_INPUTS + UPV_INPUTS] = {0}, mpa[3];\n"
        "return upv_predict(row, 0, mpa) + rac_predict(row, 0, mpa); }\n"
    )
    options = {"cwd": tmp_path, "check": True}
    subprocess.run([COMPILER, *STRICT, "-Werror", "-O2", "-c", "upv.c", "rac.c"], **options)
    subprocess.run(["g++", *STRICT[1:], "-Werror", "-fsyntax-only", "upv.c", "rac.c"], **options)
    subprocess.run(["g++", *STRICT[1:], "-Werror", "main.cpp", "upv.o", "rac.o"], **options)
    assert subprocess.call([tmp_path / "a.out"]) == 2 + 2
    assert b"alloc" not in subprocess.check_output(["nm", "-u", "upv.o", "rac.o"], cwd=tmp_path)


def test_fast_math_does_not_compile(folder):
    command = [COMPILER, "-ffast-math", "-fsyntax-only", folder_of("upv", folder) / "pulsecrete.c"]
    assert b"without fast math" in subprocess.run(command, capture_output=True, check=False).stderr


def test_a_users_column_names_stay_text(tmp_path, cli):
    names = ['a */ oops("b', "slump ??/", "größe\\", "SLUMP", "status", "1 /* %n", "вода", "水泥"]
    random = np.random.default_rng(0)
    table = {name: random.uniform(1, 2, 40) * 10.0 ** (3 * n - 8) for n, name in enumerate(names)}
    table["strength"] = 20 + 10 * random.random(40)
    samples = load_samples(made_up.write_csv(tmp_path / "t.csv", table), target="strength")
    export(train(Recipe("tree"), samples, folds=2), tmp_path / "m.onnx")
    assert cli("embed", tmp_path / "m.onnx", "--out", tmp_path / "c").status == 0
    assert cli("verify", tmp_path / "m.onnx", tmp_path / "c" / "vectors.csv").status == 0

    (tmp_path / "names.c").write_text(
        '#include <stdio.h>\n#include "c/pulsecrete.h"\n'
        "int main(void) { const char *names[] = PULSECRETE_NAMES;\n"
        "for (int i = 0; i < PULSECRETE_INPUTS; i++) puts(names[i]); }\n"
    )
    subprocess.run([COMPILER, *STRICT, "-Werror", "names.c"], cwd=tmp_path, check=True)
    printed = subprocess.check_output([tmp_path / "a.out"], encoding="utf-8")
    assert printed.splitlines() == pulsecrete.load(tmp_path / "m.onnx").input_names
    header = (tmp_path / "c" / "pulsecrete.h").read_text(encoding="utf-8")
    assert "#define PULSECRETE_INPUT_VODA 6 /* вода: " in header
    assert "#define PULSECRETE_INPUT_SHUINI 7 /* 水泥: " in header


@pytest.mark.parametrize("prefix", ["", "2nd", "a-b", "../up", "x;y", "math"])
def test_a_bad_prefix_writes_nothing(prefix, cli, tmp_path):
    assert cli("embed", "upv", "--out", tmp_path / "c", f"--prefix={prefix}").status == 2
    assert not list(tmp_path.iterdir())


def test_c_that_differs_from_the_runtime_is_not_written(cli, tmp_path, monkeypatch):
    monkeypatch.setitem(operators.OPERATORS, "LessOrEqual", operators.OPERATORS["Less"])
    result = cli("embed", "upv", "--out", tmp_path)
    assert result.status == 1
    assert not list(tmp_path.iterdir())


def test_a_model_file_in_the_folder_is_not_replaced(cli, tmp_path):
    shutil.copy(model_path("upv"), tmp_path / "model.onnx")
    assert cli("embed", tmp_path / "model.onnx", "--out", tmp_path).status == 2
    assert (tmp_path / "model.onnx").read_bytes() == UPV.file.content


@pytest.mark.parametrize("name", ["main.c", "main.h", "vectors.csv", "model.onnx"])
def test_a_users_own_file_is_not_replaced(name, cli, tmp_path):
    (tmp_path / name).write_text("mine")
    result = cli("embed", "upv", "--out", tmp_path, "--prefix", "main")
    assert (result.status, result.codes) == (2, {"would_replace_file"})
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_its_own_files_are_replaced_but_not_by_the_summary(cli, folder, tmp_path):
    shutil.copytree(folder_of("upv-convgru", folder), tmp_path, dirs_exist_ok=True)
    assert cli("embed", "upv", "--out", tmp_path, "--output", tmp_path / "vectors.csv").status == 2
    for name in ("pulsecrete.c", "vectors.csv", "model.onnx"):
        assert (tmp_path / name).read_bytes() == (folder_of("upv", folder) / name).read_bytes()


@pytest.mark.parametrize("size", [1e-22, 1e-17, 1e25])
def test_an_input_of_any_size_that_a_float32_holds(size, tmp_path):
    """A permeability is some 1e-17 square metres."""
    digits = np.linspace(1, 9, 41).round(1)
    table = {"k": [f"{each * size:.2g}" for each in digits], "strength": 40 + 9 * np.sin(digits)}
    samples = load_samples(made_up.write_csv(tmp_path / "t.csv", table), target="strength")
    export(train(Recipe("tree"), samples, folds=2), tmp_path / "m.onnx")
    model, rows = pulsecrete.load(tmp_path / "m.onnx"), np.array(table["k"], dtype=float)[:, None]
    embed(model, tmp_path)
    np.testing.assert_allclose(run_portable(tmp_path, rows), predicted(model, rows), atol=0.001)


def test_without_a_compiler_it_says_so_and_keeps_to_double_precision(
    cli, tmp_path, monkeypatch, folder
):
    verified = (folder_of("upv", folder) / "pulsecrete.c").read_text()
    monkeypatch.setenv("PATH", str(tmp_path))
    result = cli("embed", "upv", "--out", tmp_path)
    assert result.codes == {"no_compiler", "double_untried"}
    assert (tmp_path / "pulsecrete.c").read_text() == c_source(UPV, "pulsecrete", "double").code
    assert cli("embed", "upv", "--out", tmp_path, "--precision=single").codes == {"no_compiler"}
    assert (tmp_path / "pulsecrete.c").read_text() == verified


def test_it_needs_no_training_library():
    code = "import sys; from pulsecrete_export import embed, verify_results; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"tensorflow", "keras", "sklearn", "pulsecrete_train"} & set(imported)
