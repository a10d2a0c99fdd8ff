"""Which of a table's columns a model takes."""

import pytest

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
