import hashlib
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest

import made_up
from made_up import write_csv
from pulsecrete import InputError
from pulsecrete.core.notes import Voice
from pulsecrete.sheets.reading.reader import ReadOptions
from pulsecrete_train import load_samples
from pulsecrete_train.data.envelopes import plausible
from pulsecrete_train.data.named import NAMED_SETS, studies_by_citation
from worded import raises_note


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Serve a made-up table as the rac download. Half of its rows cite a reserved study."""
    table = made_up.mixes(40)
    table["CS fck (mpa)"] = table.pop("measured_mpa")
    del table["study"]
    reserved = next(c for c, study in studies_by_citation("rac").items() if study.fold is None)
    (tmp_path / "site").mkdir()
    file = write_csv(tmp_path / "site" / "rac.csv", table | {"ref.": ["Poon et al", reserved] * 20})
    http = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=file.parent))
    threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
    url = f"http://127.0.0.1:{http.server_port}/rac.csv"
    pinned = replace(
        NAMED_SETS["rac"], url=url, sha256=hashlib.sha256(file.read_bytes()).hexdigest()
    )
    monkeypatch.setitem(NAMED_SETS, "rac", pinned)
    monkeypatch.delenv("PULSECRETE_DATA", raising=False)
    monkeypatch.setenv("PULSECRETE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield file
    http.shutdown()
    http.server_close()


def test_a_download_is_cached_and_gives_the_same_rows_as_a_folder(server, monkeypatch):
    downloaded = load_samples("rac", task="rac")
    assert len(downloaded) == 20
    assert set(downloaded.study) == {"kou"}
    assert len(load_samples("rac", task="rac", reserved=True)) == 40
    with monkeypatch.context() as patch:
        patch.setenv("PULSECRETE_DATA", str(server.parent))
        assert load_samples("rac", task="rac").fingerprint() == downloaded.fingerprint()
    server.unlink()
    assert load_samples("rac", task="rac").fingerprint() == downloaded.fingerprint()


def test_a_changed_download_is_refused_and_not_kept(server, tmp_path):
    server.write_text(server.read_text() + "\n")
    with pytest.raises(InputError, match="SHA256"):
        load_samples("rac", task="rac")
    assert not list((tmp_path / "cache").glob("*.csv"))


@pytest.mark.parametrize(
    ("name", "task", "rows", "fitted"),
    [("upv", "upv", 4650, 4646), ("rac", "rac", 1944, 1923), ("yeh", "rac", 1030, 1030)],
)
def test_the_real_sets_load(real_data, name, task, rows, fitted):
    samples = load_samples(name, task=task)
    assert len(samples) == rows
    assert len(plausible(samples)) == fitted
    assert set(samples.study) <= {"", *samples.fold_of_study}


def test_in_situ_comes_from_the_specimen_type(real_data):
    samples = load_samples("upv", task="upv")
    assert samples.features[:, samples.names.index("in_situ")].sum() == 612 + 356


def test_the_real_upv_target_is_given_away_by_its_other_forms(real_data):
    with raises_note(InputError, "gives_target_away", names=("fc_core", "fc_ref")):
        load_samples(real_data / "upv.csv", target="fc_cyl")
    options = ReadOptions({"fc_core": "", "fc_ref": ""})
    assert "Vp" in load_samples(real_data / "upv.csv", target="fc_cyl", options=options).names


@pytest.mark.parametrize(
    "disguise", [lambda f: f * 145, np.log, lambda f: -f, lambda f: (f * 1.2).round()]
)
def test_a_disguised_target_stops_training_unless_it_is_kept(disguise, tmp_path):
    table = made_up.mixes()
    path = write_csv(tmp_path / "t.csv", table | {"other": disguise(table["measured_mpa"])})
    with raises_note(InputError, "gives_target_away", names=("other",)):
        load_samples(path, target="measured_mpa")
    assert "other" in load_samples(path, target="measured_mpa", keep=["other"]).names


def test_a_good_predictor_is_no_leak(tmp_path):
    table = made_up.readings(studies=1)
    samples = load_samples(write_csv(tmp_path / "t.csv", table), target="measured_mpa")
    assert samples.names == ["velocity_m_s", "age_days", "water_cement_ratio", "transmission"]


def test_joined_rows_with_no_study_count_as_one_more(mixes_csv, tmp_path):
    own = {name: values for name, values in made_up.mixes(30, 1).items() if name != "study"}
    joined = load_samples(mixes_csv, write_csv(tmp_path / "own.csv", own), task="rac")
    assert len(joined) == 270
    assert joined.studies == 9


def test_cubes_and_cylinders_are_not_joined(tmp_path):
    paths = [
        write_csv(tmp_path / f"{shape}.csv", made_up.mixes(30) | {"basis": [shape] * 30})
        for shape in ("cube", "cylinder")
    ]
    with raises_note(InputError, "bases_differ"):
        load_samples(*paths, task="rac")
    with raises_note(InputError, "bases_differ"):
        load_samples(paths[0], task="rac", basis="cylinder")


def test_bad_rows_are_left_out_by_line(tmp_path):
    table = made_up.mixes(30)
    table["measured_mpa"][0] = np.nan
    table["water"][1] = 17
    notes = []
    samples = load_samples(write_csv(tmp_path / "t.csv", table), task="rac", tell=notes.append)
    assert len(plausible(samples)) == 28
    said = Voice().joined(notes)
    assert "line 2: the measured strength is empty" in said
    assert "line 3: water is 17" in said


@pytest.mark.parametrize("what", [{"task": "rac"}, {"target": "measured_mpa"}])
def test_summary_rows_are_not_trained_on(what, tmp_path):
    table = {"mix": [f"M{row}" for row in range(30)]} | made_up.mixes(30)
    path = write_csv(tmp_path / "t.csv", table)
    with path.open("a") as file:
        for word in ("Average", "Min", "Max"):
            print(f"{word},350,175,550,500,750,0,28,35,", file=file)
    assert len(load_samples(path, **what)) == 30
