"""A site's values on their way to a device: damage is refused, and a fair copy is not."""

import ctypes
import datetime
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import made_up
import pulsecrete
from embedded import COMPILER, CORES, compiled, folder_of, predicted, run_portable
from pulsecrete.calibration import seal

pytestmark = pytest.mark.skipif(not COMPILER, reason="needs a C compiler")

FORMATS = made_up.REPOSITORY / "tests" / "formats"
MODELS = {name: pulsecrete.load(name) for name in ("upv", "rac")}
SITES = {
    "upv": MODELS["upv"].calibrate(CORES | {"rebound": [30, 34, 39]}, "cylinder"),
    "rac": MODELS["rac"].calibrate(made_up.mixes(8), "cube"),
}
READINGS = {"upv": {"velocity_m_s": 4200, "water_cement_ratio": 0.47}, "rac": made_up.MIX}
REFUSAL = [np.nan, np.nan, np.nan, 2]
each_model = pytest.mark.parametrize("name", MODELS)


def rows_of(name):
    return np.array([[READINGS[name].get(each, np.nan) for each in MODELS[name].input_names]])


def from_c(name, values, folder):
    return compiled(name, folder).predict(rows_of(name), np.array(values))[0]


def from_onnx(name, values, folder):
    return run_portable(folder_of(name, folder), rows_of(name), values)[0, :4]


def expected(name):
    return predicted(MODELS[name], rows_of(name), SITES[name])[0, :4]


def is_refusal(answer):
    return np.array_equal(answer, REFUSAL, equal_nan=True)


@each_model
@pytest.mark.parametrize("device", [from_c, from_onnx])
def test_each_lost_or_added_minus_sign_is_refused(name, device, folder):
    values = SITES[name].device_values
    for position in np.flatnonzero(values):
        damaged = np.where(np.arange(len(values)) == position, -values, values)
        assert is_refusal(device(name, damaged, folder)), position


@each_model
def test_each_flipped_bit_is_refused_by_the_c_or_is_too_small_to_matter(name, folder):
    values, right = SITES[name].device_values, expected(name)
    for position in range(len(values)):
        for bit in (0, 20, *range(28, 64)):
            damaged = values.copy()
            damaged.view(np.uint64)[position] ^= np.uint64(1 << bit)
            found = from_c(name, damaged, folder)
            assert is_refusal(found) or (bit < 32 and np.abs(found - right).max() < 0.002)


@each_model
@given(data=st.data())
def test_flipped_bits_of_float32s_are_refused_by_the_portable_file(name, data, folder):
    damaged = SITES[name].device_values.astype(np.float32)
    flips = st.tuples(st.sampled_from(np.flatnonzero(damaged).tolist()), st.integers(3, 31))
    for position, bit in data.draw(st.sets(flips, min_size=1, max_size=2)):
        damaged.view(np.uint32)[position] ^= np.uint32(1 << bit)
    assert is_refusal(from_onnx(name, damaged, folder))


DAMAGE = {
    "no minus signs": np.abs,
    "cut short": lambda values: np.where(np.arange(len(values)) < len(values) - 20, values, 0),
    "only its marks": lambda values: np.where(np.arange(len(values)) < 3, values, 0),
    "shifted": lambda values: np.roll(values, 1),
    "two swapped": lambda values: np.concatenate([values[:-2], values[:-3:-1]]),
    "with NaN": lambda values: np.append(values[:-1], np.nan),
    "four digits": lambda values: [*values[:40], *(float(f"{x:.4g}") for x in values[40:])],
}


@each_model
@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("device", [from_c, from_onnx])
def test_other_damage_is_refused(name, damage, device, folder):
    assert is_refusal(device(name, DAMAGE[damage](SITES[name].device_values), folder))


@pytest.mark.parametrize("device", [from_c, from_onnx])
def test_another_models_values_are_refused(device, folder):
    foreign = pulsecrete.load("upv-convgru").calibrate(CORES, "cylinder").device_values
    assert is_refusal(device("upv", foreign, folder))


@each_model
@pytest.mark.parametrize("copy", [np.float32, lambda value: f"{value:.7g}"])
@pytest.mark.parametrize("device", [from_c, from_onnx])
def test_seven_digits_or_a_float32_are_a_fair_copy(name, copy, device, folder):
    copied = [float(copy(value)) for value in SITES[name].device_values]
    np.testing.assert_allclose(device(name, copied, folder), expected(name), atol=0.002)


def test_zeros_are_no_site_for_the_portable_file_and_blank_memory_for_the_c(folder):
    zeros = np.zeros_like(SITES["upv"].device_values)
    screening = predicted(MODELS["upv"], rows_of("upv"))[0, :4]
    np.testing.assert_allclose(from_onnx("upv", zeros, folder), screening, atol=0.001)
    assert is_refusal(from_c("upv", zeros, folder))


@each_model
def test_a_count_that_is_short_does_not_fit(name, folder):
    values = SITES[name].device_values
    fits = compiled(name, folder).library.pulsecrete_site_fits
    counts = map(ctypes.c_size_t, (len(values), len(values) - 1, 0, 10**6))
    assert [fits(values.ctypes, count) for count in counts] == [1, 0, 0, 0]
    assert is_refusal(from_onnx(name, values[:-1], folder))


def test_firmware_of_release_0_2_and_todays_take_only_their_own_layout(tmp_path):
    """That firmware wanted the same first two numbers, and a third of 1 or 2."""
    stored = json.loads((FORMATS / "v2" / "shipped" / "upv.json").read_text())
    metadata = MODELS["upv"].metadata
    assert stored["device_values"][2] == 1
    assert seal.marks(metadata)[2] > 2


def label_from_c(values, folder):
    name, date = ctypes.create_string_buffer(41), ctypes.create_string_buffer(11)
    fits = compiled("upv", folder).library.pulsecrete_site_label(values.ctypes, name, date)
    return fits, name.value.decode(), date.value.decode()


@given(name=st.text(max_size=60), date=st.none() | st.dates())
def test_the_c_gives_back_any_name_and_date(name, date, folder):
    values = seal.sealed(
        MODELS["upv"].metadata, seal.Label(name, date), SITES["upv"].values.packed()
    )
    assert label_from_c(values, folder) == (1, seal.as_shown(name), str(date or ""))
    assert label_from_c(np.abs(values), folder) == (0, "", "")


def values_printed(result):
    return np.array(result.out.removeprefix("site ").split(","), dtype=float)


def test_the_command_writes_the_files_values_with_its_name_and_date(cli, folder, tmp_path):
    path = tmp_path / "pier 4.json"
    cli("calibrate", "upv", made_up.REPOSITORY / "examples" / "cores.csv", "--out", path)
    stored = json.loads(path.read_text())
    assert values_printed(cli("site-values", "upv", path)).tolist() == stored["device_values"]
    assert stored["label"] == {"name": "pier 4", "date": str(datetime.date.today())}

    path.write_text(json.dumps(stored | {"label": {"name": "pier 4", "date": "2026-05-06"}}))
    renamed = values_printed(cli("site-values", "upv", path, "--name", "橋脚 4"))
    assert label_from_c(renamed, folder) == (1, "橋脚 4", "2026-05-06")
    assert cli("site-values", "upv", path, "--name", "x" * 41).status == 2
    assert cli("site-values", "upv", path, "--output", path).status == 2


def test_an_earlier_releases_file_gives_values_with_no_date(cli, folder):
    values = values_printed(cli("site-values", "upv", FORMATS / "v2" / "shipped" / "upv.json"))
    assert label_from_c(values, folder)[::2] == (1, "")


def test_a_name_in_any_script_is_kept_whole(cli, folder):
    for name in ("پل\u200cهای ۴", "橋脚\u3000４", 'a */ ??/ "b'):
        written = cli("site-values", "upv", FORMATS / "v2" / "shipped" / "upv.json", "--name", name)
        assert label_from_c(values_printed(written), folder)[1] == name


def test_the_portable_file_says_whether_a_site_fits(folder):
    values, no_reading = SITES["upv"].device_values, rows_of("upv") * np.nan
    found = [
        run_portable(folder_of("upv", folder), no_reading, each, ["site_fits"]).item()
        for each in (values, np.abs(values), values[:-1], [])
    ]
    assert found == [1, 0, 0, 0]
