"""Hand a run's models to peers that need an environment of their own, and collect their times."""

import json
import subprocess
from pathlib import Path

import numpy as np
import treelite

from pulsecrete.arrays import Floats
from pulsecrete_train.runfolder.run import Run


def time_compilers(
    python: str, run: Run, rows: Floats, singly: bool, folder: Path
) -> dict[str, float]:
    """Seconds for all rows, or for one, by peer. What they compile is kept in `folder`."""
    folder.mkdir(exist_ok=True)
    if run.record.recipe == "stack":
        stack = run.estimator
        models = {name: member[-1] for name, member in stack.named_estimators_.items()}
        models["meta"] = stack.final_estimator_[-1]
        models["lightgbm"].booster_.save_model(folder / "lightgbm.txt")
        imported = {
            "lightgbm": treelite.frontend.from_lightgbm(models.pop("lightgbm").booster_),
            "xgboost": treelite.frontend.from_xgboost(models.pop("xgboost").get_booster()),
        } | {name: treelite.sklearn.import_model(model) for name, model in models.items()}
        for name, model in imported.items():
            model.serialize(folder / f"{name}.treelite")
        scaled = stack.estimators_[0][:-1].transform(rows)
    else:
        import tensorflow as tf

        converter = tf.lite.TFLiteConverter.from_keras_model(run.estimator[-1].network())
        (folder / "network.tflite").write_bytes(converter.convert())
        scaled = run.estimator[:-1].transform(rows).astype(np.float32)[..., None]
    np.save(folder / "rows.npy", scaled)
    command = [python, Path(__file__).with_name("compilers_child.py"), folder, str(int(singly))]
    return json.loads(subprocess.check_output(command).splitlines()[-1])
