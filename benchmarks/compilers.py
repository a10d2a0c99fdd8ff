"""Hand tree models to tl2cgen and lleaves, which need an environment of their own."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import treelite
from lightgbm import LGBMRegressor
from xgboost import XGBRegressor

from pulsecrete.core.arrays import Floats
from pulsecrete_train.runfolder.run import Run

PEERS_PYTHON = os.environ.get("PULSECRETE_PEERS")
SKIPPED = "tl2cgen and lleaves are skipped: docs/speed.md says how to add them."


def save_for_treelite(models: dict[str, Any], folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for name, model in models.items():
        if isinstance(model, LGBMRegressor):
            imported = treelite.frontend.from_lightgbm(model.booster_)
        elif isinstance(model, XGBRegressor):
            imported = treelite.frontend.from_xgboost(model.get_booster())
        else:
            imported = treelite.sklearn.import_model(model)
        imported.serialize(folder / f"{name}.treelite")


def run_child(folder: Path, job: str) -> bytes:
    script = Path(__file__).with_name("compilers_child.py")
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": "1"}
    return subprocess.check_output([PEERS_PYTHON, script, folder, job], env=environment)


def time_compilers(
    run: Run, ours: Path, rows: Floats, singly: bool, folder: Path
) -> dict[str, float]:
    """Seconds for all rows of the paper's stack, or for one. What compiles is kept in `folder`."""
    stack = run.estimator
    models = {name: member[-1] for name, member in stack.named_estimators_.items()}
    save_for_treelite(models | {"meta": stack.final_estimator_[-1]}, folder)
    models["lightgbm"].booster_.save_model(folder / "lightgbm.txt")
    np.save(folder / "rows.npy", stack.estimators_[0][:-1].transform(rows))
    np.save(folder / "raw.npy", rows)
    shutil.copy(ours, folder / "ours.onnx")
    return json.loads(run_child(folder, "singly" if singly else "batch").splitlines()[-1])
