"""Each other feature at a usual size and at ten times it: python -m benchmarks.scaling [PART...]"""

import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

import pulsecrete
from benchmarks.station import fill
from benchmarks.timing import COMMAND, Work, race
from pulsecrete.structures.report.settings import Presentation
from pulsecrete_devices.record.record import Record
from pulsecrete_devices.station.reporting import project_report
from pulsecrete_devices.web.app import create_app
from pulsecrete_export.exporting import export
from pulsecrete_export.verification.comparison import verify
from pulsecrete_train.analysis.plan import COMPARED, StudyPlan
from pulsecrete_train.analysis.report import write_study
from pulsecrete_train.data.envelopes import plausible
from pulsecrete_train.data.loading import load_samples
from pulsecrete_train.recipes import Recipe
from pulsecrete_train.training import train

UPV = pulsecrete.load("upv")


def velocities(count: int) -> Any:
    return np.random.default_rng(0).uniform(3600, 4700, count)


def mixes(count: int) -> Any:
    rac = plausible(load_samples("rac", task="rac"))
    return rac.take(np.random.default_rng(0).permutation(len(rac))[:count])


def calibrate(count: int, folder: Path) -> Work:
    cores = {"velocity_m_s": velocities(count), "measured_mpa": velocities(count) / 130}
    return lambda: UPV.calibrate(cores, "cylinder")


def suggest(count: int, folder: Path) -> Work:
    survey = {"velocity_m_s": velocities(count)}
    return lambda: UPV.suggest(survey, 3)


def assess(count: int, folder: Path) -> Work:
    """By command, with three shots at each place, to the report."""
    survey, cores = folder / f"survey{count}.csv", folder / f"cores{count}.csv"
    speeds = velocities(count // 3)
    rows = [f"E{n // 20},P{n},300,{3e5 / v:.1f}\n" * 3 for n, v in enumerate(speeds)]
    survey.write_text("".join(["element,location,path_mm,time_us\n", *rows]))
    rows = [f"P{n},{v / 130:.1f}\n" for n, v in enumerate(speeds[:12])]
    cores.write_text("".join(["location,measured_mpa\n", *rows]))
    command = [COMMAND, "assess", "upv", survey, "--cores", cores, "--basis", "cylinder"]
    command += ["--out", folder / "report.html"]
    return lambda: subprocess.run(command, capture_output=True, check=True)


def exporting(count: int, folder: Path) -> Work:
    run = train(Recipe("stack"), mixes(count), folds=2, jobs=-1)
    run.save(folder / f"run{count}")
    return lambda: export(run, folder / f"{count}.onnx")


def verifying(count: int, folder: Path) -> Work:
    from pulsecrete_train.runfolder.run import load_run

    if not (folder / f"{count}.onnx").exists():
        exporting(count, folder)()
    run = load_run(folder / f"run{count}")
    return lambda: verify(run, folder / f"{count}.onnx")


def report(count: int, folder: Path) -> Work:
    fill(folder / f"{count}.db", count)
    record = Record(folder / f"{count}.db")
    return lambda: project_report(record, record.projects.current(), Presentation())


def api(count: int, folder: Path) -> Work:
    client = create_app(folder / f"api{count}.db").test_client()
    readings = [{"velocity_m_s": velocity} for velocity in velocities(count).tolist()]
    return lambda: client.post("/api/readings", json=readings)


def study(count: int, folder: Path) -> Work:
    plan = StudyPlan(mixes(count), {name: Recipe(name) for name in COMPARED}, quick=True)
    return lambda: write_study(plan, folder / f"study{count}", jobs=-1)


# The usual size, in cores for calibrate and in rows for the others. Slow work is timed once.
PARTS: dict[Callable[[int, Path], Work], tuple[int, float]] = {
    calibrate: (8, 0.5),
    suggest: (200, 0.5),
    assess: (10_000, 3),
    report: (200, 0.5),
    api: (100, 0.5),
    exporting: (190, 0),
    verifying: (190, 0),
    study: (190, 0),
}

if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        for part, (usual, seconds) in PARTS.items():
            if part.__name__ in sys.argv or len(sys.argv) == 1:
                works = {str(count): part(count, Path(scratch)) for count in (usual, 10 * usual)}
                times = ", ".join(f"{n}: {t:.3g} s" for n, t in race(works, seconds).items())
                print(f"{part.__name__}: {times}", flush=True)
