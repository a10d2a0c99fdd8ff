"""Both papers' models on a GPU and on the CPU: python -m benchmarks.gpu [--small]

Each is trained, saved, reopened, exported and verified. With no GPU, only the CPU's half runs.
It needs no download: the ConvGRU trains on simulated concrete, and the stack on the same table.
"""

import csv
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pulsecrete.sheets.writing.writer import write_records
from pulsecrete_export import export, verify
from pulsecrete_train import Recipe, load_run, load_samples, train
from pulsecrete_train.compute.hardware import gpu_present
from pulsecrete_train.data.simulation import simulate_lwac

SMALL = {
    "convgru": {"epochs": 4, "final_epochs": 2, "learning_rate": 0.01},
    "stack": {"folds": 2}
    | {f"{part}.n_estimators": 5 for part in ("rf", "gbdt", "lightgbm", "xgboost", "meta")},
}


def measurements(folder: Path, small: bool) -> Iterator[dict[str, Any]]:
    table = simulate_lwac()
    with (folder / "lwac.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([table, *zip(*table.values(), strict=True)])
    samples = load_samples(folder / "lwac.csv", task="lwac")
    for name, settings in SMALL.items():
        for device in ("cpu", "gpu") if gpu_present() else ("cpu",):
            recipe = Recipe(name, settings if small else {}, device=device)
            recipe.build(samples)  # loads its libraries, and stops if they cannot use the GPU
            start = time.perf_counter()
            run = train(recipe, samples, folds=2 if small else None)
            seconds = time.perf_counter() - start
            saved = folder / f"{name}-{device}"
            run.save(saved)
            export(load_run(saved), saved.with_suffix(".onnx"))
            verdict = verify(load_run(saved), saved.with_suffix(".onnx"))
            yield {
                "recipe": name,
                "device": device,
                "train_s": round(seconds, 1),
                "held_out_rmse_mpa": round(run.record.error.rmse_mpa, 2),
                "export_worst_mpa": f"{verdict.worst.difference:.2g}",
                "verified": "yes" if verdict.passed else "no",
            }


def main(arguments: list[str]) -> int:
    if not gpu_present():
        print("There is no GPU, so only the CPU is timed.", file=sys.stderr)
    with TemporaryDirectory() as folder:
        records = list(measurements(Path(folder), "--small" in arguments))
    write_records(records, None, None)
    return 0 if all(record["verified"] == "yes" for record in records) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
