"""Which of a table's columns a model takes."""

import pytest

from pulsecrete import InputError
from pulsecrete_train.data.envelopes import plausible
from pulsecrete_train.data.loading import load_samples
from pulsecrete_train.data.mixes import mixes


def table(tmp_path, header, row):
    path = tmp_path / "table.csv"
    path.write_text("\n".join([header, *map(row, range(48))]), encoding="utf-8")
    return path


@pytest.mark.parametrize("header", ["Mix", "Mix design", "Batch", "Charge", "Specimen", "Mix code"])
def test_a_name_is_no_input_unless_it_is_kept(tmp_path, header):
    def row(i):
        return f"M{i // 4},{'AB'[i // 24]},{300 + i // 4 * 7},{30 + i * 7 % 11}"

    path = table(tmp_path, f"{header},Cement type,Cement,fc", row)
    assert load_samples(path, target="fc").names == ["Cement type", "Cement"]
    assert load_samples(path, target="fc", keep=[header]).names[0] == header


def test_lwac_takes_an_age_and_holds_a_named_mix_together(tmp_path):
    def row(i):
        return f"M{i // 4},{1500 + i * 3},{3500 + i * 9},{(7, 28)[i % 2]},{20 + i * 7 % 11}"

    path = table(tmp_path, "Mix,dry_density,velocity_m_s,age_days,measured_mpa", row)
    samples = load_samples(path, task="lwac")
    assert samples.names == ["dry_density", "velocity_m_s", "age_days"]
    assert len(set(mixes(samples))) == 12


@pytest.mark.parametrize(
    ("no_age", "no_density", "names", "rows"),
    [
        (range(4), (), ["dry_density", "velocity_m_s", "age_days"], 44),
        (range(16), (), ["dry_density", "velocity_m_s"], 48),
        (range(8), range(8, 14), ["dry_density", "velocity_m_s"], 42),
    ],
)
def test_lwac_takes_no_input_whose_gaps_would_stop_training(
    tmp_path, no_age, no_density, names, rows
):
    def row(i):
        age, density = "" if i in no_age else 28, "" if i in no_density else 1500 + i * 3
        return f"{density},{3500 + i * 9},{age},{20 + i * 7 % 11}"

    path = table(tmp_path, "dry_density,velocity_m_s,age_days,measured_mpa", row)
    samples = plausible(load_samples(path, task="lwac"))
    assert (samples.names, len(samples)) == (names, rows)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"task": "upv", "keep": ["No"]}, "kept only"), ({"target": "fc", "rule": "astm"}, "A rule")],
)
def test_an_option_that_would_do_nothing_is_refused(tmp_path, options, message):
    path = table(tmp_path, "No,velocity_m_s,fc", lambda i: f"{i},{3500 + i * 9},{20 + i * 7 % 11}")
    with pytest.raises(InputError, match=message):
        load_samples(path, **options)
