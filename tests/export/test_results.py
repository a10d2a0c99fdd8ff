"""`verify MODEL RESULTS.csv`."""

from itertools import pairwise

import pytest

import pulsecrete
from embedded import CORES, read_csv, write_csv
from pulsecrete_export.embedding.results import vectors_text

STRENGTH, LOWER, UPPER, STATUS = range(-4, 0)


@pytest.fixture(scope="module")
def vectors_csv(tmp_path_factory):
    path = tmp_path_factory.mktemp("vectors") / "vectors.csv"
    path.write_text(vectors_text(pulsecrete.load("upv")))
    return path


@pytest.fixture
def vectors(vectors_csv):
    return read_csv(vectors_csv)


@pytest.fixture
def verify(cli, tmp_path):
    return lambda rows, *more: cli("verify", "upv", write_csv(tmp_path / "r.csv", rows), *more)


def test_the_vectors_have_each_status_and_pass(vectors, verify):
    assert {row[STATUS] for row in vectors[1:]} == {"0", "1", "2"}
    assert verify(vectors).status == 0


@pytest.mark.parametrize("column", [STRENGTH, LOWER, UPPER])
@pytest.mark.parametrize(("error", "status"), [(0.005, 0), (0.02, 1), (float("nan"), 1)])
def test_one_number_that_is_off(column, error, status, vectors, verify):
    vectors[1][column] = float(vectors[1][column]) + error
    assert verify(vectors).status == status


def test_another_status_fails_and_is_named(vectors, verify):
    vectors[1][STATUS] = 1
    assert "FAILED: the worst row has another status" in verify(vectors).err


def test_a_number_for_a_refused_row_fails(vectors, verify):
    next(row for row in vectors if row[STATUS] == "2")[STRENGTH] = 0
    assert verify(vectors).status == 1


@pytest.mark.parametrize("kept", [1, 2, 100, -1])
def test_a_device_that_stopped_early_fails(kept, vectors, verify):
    assert verify(vectors[:kept]).status == 1


def test_answers_alone_are_for_the_vectors_in_order(vectors, verify):
    answers = [row[STRENGTH:] for row in vectors]
    assert verify(answers).status == 0
    assert verify(answers[:-1]).status == 1


def test_comments_words_and_printfs_nan_are_read(vectors, verify):
    words = {"0": "screening", "1": "extrapolated", "2": "refused"}
    rows = [[*(cell or "-nan" for cell in row[:STATUS]), words[row[STATUS]]] for row in vectors[1:]]
    assert verify([["# ready"], [], vectors[0], *rows]).status == 0


def test_a_garbled_line_is_named(vectors, verify):
    vectors[3][LOWER] = "2\x005.1"
    result = verify(vectors)
    assert result.status == 2
    assert "4 holds" in result.err


def test_uncalibrated_answers_fail_under_a_site(vectors, verify, tmp_path):
    pulsecrete.load("upv").calibrate(CORES, "cylinder").save(tmp_path / "site.json")
    assert verify(vectors, "--site", tmp_path / "site.json").status == 1


def test_own_rows_of_path_and_time_pass_with_a_caution(vectors, verify):
    found = pulsecrete.load("upv").predict({"path_mm": 300, "time_us": 71.4}).at(0)
    rows = [["path_mm", "time_us", *vectors[0][STRENGTH:]], [300, 71.4, *found[:3], 0]]
    result = verify(rows, "--unit", "psi")
    assert result.status == 0
    assert "run vectors.csv too" in result.err
    assert "worst_psi" in result.rows[0]


def test_refusals_alone_prove_nothing(vectors, verify):
    assert verify([["velocity_m_s", *vectors[0][STRENGTH:]], [42, "", "", "", 2]]).status == 1


def test_a_trees_vectors_lie_on_both_sides_of_its_thresholds(stack_file, tmp_path):
    (tmp_path / "v.csv").write_text(vectors_text(pulsecrete.load(stack_file)))
    scored = [list(map(float, row)) for row in read_csv(tmp_path / "v.csv")[1:] if all(row)]
    jumps = [
        abs(first[STRENGTH] - second[STRENGTH])
        for first, second in pairwise(scored)
        if first[:STRENGTH] == pytest.approx(second[:STRENGTH], rel=2e-6)
    ]
    assert sum(jump > 0.02 for jump in jumps) >= 10
