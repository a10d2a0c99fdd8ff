"""The examples, on an emulated Cortex-M4 and in onnxruntime-web."""

import csv
import shutil
import subprocess

import numpy as np
import pytest

import pulsecrete
from benchmarks.browser import chromium, find_chromium
from benchmarks.cortex_m import Program, make, missing_tools
from embedded import CORES, folder_of
from made_up import MIX, REPOSITORY, write_csv
from pulsecrete_export import export
from pulsecrete_export.embedding.trial import made_up_site
from pulsecrete_export.embedding.vectors import hard_rows
from pulsecrete_train import Recipe, load_samples, train

WEB = REPOSITORY / "examples" / "web"
needs_cortex_m = pytest.mark.skipif(bool(missing_tools()), reason=f"needs {missing_tools()}")
needs_web = pytest.mark.skipif(
    not shutil.which("node") or not (WEB / "node_modules").is_dir(),
    reason="needs Node, and `npm install` in examples/web",
)
BATCHES = MIX | {"cement": [330, 350, 380], "measured_mpa": [31.0, 33.5, 39.0]}


def site_file(name, folder):
    cores = BATCHES if name.startswith("rac") else CORES | {"rebound": [30, 34, 39]}
    pulsecrete.load(name).calibrate(cores, "cylinder").save(folder / "site.json")
    return folder / "site.json"


def site_line(cli, *arguments):
    return cli("site-values", *arguments).out.strip()


def on_the_uart(folder, *lines):
    return make(folder, "run", uart="\n".join([*lines, "quit\n"]))


@needs_cortex_m
@pytest.mark.parametrize("name", ["upv", "upv-convgru", "rac-stack"])
def test_the_firmware_passes_verify_with_a_site(name, folder, cli, tmp_path):
    model, site = folder_of(name, folder), site_file(name, tmp_path)
    timings = ["300,71.4", "10,2.4", "300,0"]
    vectors = (model / "vectors.csv").read_text()
    line = site_line(cli, name, site, "--name", 'Pier 4,"north')
    printed = on_the_uart(model, line, *timings, vectors)
    (tmp_path / "results.csv").write_text(printed)
    result = cli("verify", name, tmp_path / "results.csv", "--site", site)
    assert result.status == 0, result.err
    assert "of your own" not in result.err


@needs_cortex_m
def test_the_firmware_passes_verify_whatever_the_inputs_are_called(cli, tmp_path):
    names = ["# 1", "a, b", '"c" d', "status", "time_us", "path_mm", "cores", "вода"]
    random = np.random.default_rng(0)
    table = {name: random.uniform(1, 2, 40) for name in names} | {"y": random.uniform(20, 30, 40)}
    samples = load_samples(write_csv(tmp_path / "t.csv", table), target="y")
    export(train(Recipe("tree"), samples, folds=2), tmp_path / "m.onnx")
    cli("embed", tmp_path / "m.onnx", "--out", tmp_path)
    vectors = (tmp_path / "vectors.csv").read_text(encoding="utf-8")
    (tmp_path / "results.csv").write_text(on_the_uart(tmp_path, vectors), encoding="utf-8")
    for name in ("vectors.csv", "results.csv"):
        result = cli("verify", tmp_path / "m.onnx", tmp_path / name)
        assert (result.status, result.codes) == (0, set())


@needs_cortex_m
def test_the_firmware_keeps_its_site_until_a_sound_one_arrives(folder, cli, tmp_path):
    model, reading = pulsecrete.load("upv"), {"path_mm": 300, "time_us": 71.4}
    foreign = site_line(cli, "upv-convgru", site_file("upv-convgru", tmp_path))
    own = site_line(cli, "upv", site_file("upv", tmp_path), "--name", "Stütze 4")
    unsound = [foreign, own.replace(",-", ",", 1), own[:-30], own + ",1", "site ", own + "x"]
    lines = [own, *unsound, "300,71.4", "site none", "300,71.4", "300,7x"]
    printed = on_the_uart(folder_of("upv", folder), *lines).splitlines()
    calibrated, screened = csv.DictReader(line for line in printed if line[0] != "#")
    site = model.load_site(tmp_path / "site.json")
    expected = model.predict(reading, site).strength_mpa[0]
    assert float(calibrated["strength_mpa"]) == pytest.approx(expected, abs=0.001)
    assert calibrated["cores"] == "3"
    assert float(screened["lower_mpa"]) == pytest.approx(
        model.predict(reading).lower_mpa, abs=0.001
    )
    assert screened["cores"] == "0"
    shown = f"site: Stütze 4 {site.label.date}"
    refusal = f"# refused: it is damaged, too long or for another model; still {shown}"
    comments = [line for line in printed if line[0] == "#"]
    assert comments == [f"# {shown}", *[refusal] * len(unsound), "# no site", "# unreadable"]


@needs_cortex_m
@pytest.mark.parametrize(
    ("name", "flash", "stack"), [("upv", 22, 1), ("upv-convgru", 64, 3), ("rac", 28, 3)]
)
def test_flash_and_stack_in_kilobytes(name, flash, stack, tmp_path):
    model = pulsecrete.load(name)
    program, rows = Program.of(model, tmp_path), hard_rows(model.file)
    assert program.flash_bytes() <= flash * 1000
    assert program.cost(rows, made_up_site(model, rows).device_values).stack_bytes <= stack * 1000


@needs_web
@pytest.mark.parametrize("name", ["upv", "upv-convgru", "rac-stack"])
def test_onnxruntime_web_passes_verify_with_a_site(name, folder, cli, tmp_path):
    site = site_file(name, tmp_path)
    printed = subprocess.check_output(["node", WEB / "answer.mjs", folder_of(name, folder), site])
    (tmp_path / "results.csv").write_bytes(printed)
    result = cli("verify", name, tmp_path / "results.csv", "--site", site)
    assert result.status == 0, result.err


@needs_web
@pytest.mark.skipif(not find_chromium(), reason="needs Chromium on PATH")
def test_the_page_shows_its_site_and_keeps_it_until_a_sound_one_arrives(folder, cli, tmp_path):
    model, site = pulsecrete.load("upv"), site_file("upv", tmp_path)
    expected = model.predict({"velocity_m_s": 4200}, model.load_site(site)).at(0)

    line = site_line(cli, "upv", site, "--name", "橋脚 <b>4")
    (tmp_path / "site.txt").write_text(line)
    unsound = [line.replace(",-", ",", 1), line[:-30], '{"device_values": []}', "null", "{"]
    label = f"Site: 橋脚 <b>4, calibrated on {model.load_site(site).label.date}"

    def serve(route):
        path = route.request.url.removeprefix("http://localhost/")
        file = folder_of("upv", folder) / "model.onnx" if path.endswith(".onnx") else WEB / path
        route.fulfill(path=file, content_type="text/javascript" if path.endswith(".mjs") else None)

    with chromium() as browser:
        page = browser.new_page()
        page.route("**/*", serve)
        page.goto("http://localhost/index.html")
        page.get_by_label("velocity_m_s").fill("4200")
        chooser, status = page.get_by_label("SITE.json"), page.locator("p")
        chooser.set_input_files(site)
        status.filter(has_text="Site: unnamed").wait_for()
        chooser.set_input_files(tmp_path / "site.txt")
        status.filter(has_text=label).wait_for()
        for number, text in enumerate(unsound):
            (tmp_path / f"{number}.txt").write_text(text)
            chooser.set_input_files(tmp_path / f"{number}.txt")
            assert status.filter(has_text=f"{number}.txt is refused").inner_text().endswith(label)
        page.get_by_role("button", name="Estimate").click()
        shown = page.locator("output:not(:empty)").inner_text()
    assert shown == "{:.1f} MPa ({:.1f} to {:.1f}), calibrated, 3 cores".format(*expected)
