"""Runs in the peers' own environment: python compilers_child.py FOLDER SINGLY"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
from timing import at_best_chunk, in_turn, race

MEMBERS = ("rf", "gbdt", "lightgbm", "xgboost")


def tree_compilers(folder: Path) -> dict[str, Any]:
    import lleaves
    import tl2cgen
    import treelite

    compiled = {}
    for name in (*MEMBERS, "meta"):
        library = folder / f"{name}.so"
        if not library.exists():
            model = treelite.Model.deserialize(folder / f"{name}.treelite")
            tl2cgen.export_lib(model, "gcc", library, {"parallel_comp": 32})
        predictor = tl2cgen.Predictor(library, nthread=1)
        compiled[name] = lambda rows, p=predictor: p.predict(
            tl2cgen.DMatrix(rows, dtype=p.threshold_type)
        ).ravel()
    leaves = lleaves.Model(str(folder / "lightgbm.txt"))
    leaves.compile(cache=str(folder / "lleaves.o"))

    def stack(parts: dict[str, Any]) -> Any:
        return lambda rows: parts["meta"](np.column_stack([parts[name](rows) for name in MEMBERS]))

    with_leaves = compiled | {"lightgbm": lambda rows: leaves.predict(rows, n_jobs=1)}
    return {"tl2cgen": stack(compiled), "tl2cgen with lleaves": stack(with_leaves)}


def litert(folder: Path) -> dict[str, Any]:
    from ai_edge_litert.interpreter import Interpreter

    by_shape: dict[tuple[int, ...], Any] = {}

    def predict(rows: np.ndarray) -> np.ndarray:
        if rows.shape not in by_shape:
            model = Interpreter(str(folder / "network.tflite"), num_threads=1)
            source, result = (
                model.get_input_details()[0]["index"],
                model.get_output_details()[0]["index"],
            )
            model.resize_tensor_input(source, rows.shape)
            model.allocate_tensors()
            by_shape[rows.shape] = model, source, result
        model, source, result = by_shape[rows.shape]
        model.set_tensor(source, rows)
        model.invoke()
        return model.get_tensor(result)

    return {"LiteRT": predict}


if __name__ == "__main__":
    folder, pace = Path(sys.argv[1]), in_turn if sys.argv[2] == "1" else at_best_chunk
    peers = (litert if (folder / "network.tflite").exists() else tree_compilers)(folder)
    rows = np.load(folder / "rows.npy")
    print(json.dumps(race({name: pace(predict, rows) for name, predict in peers.items()})))
