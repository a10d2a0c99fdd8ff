"""Runs in the peers' own environment: python compilers_child.py FOLDER compile|singly|batch"""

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


def our_graph(folder: Path) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(folder / "ours.onnx", options)
    return lambda rows: session.run(["strength_mpa"], {"features": rows})


def compile_members(folder: Path) -> None:
    """Each model in the folder as a library, with its thresholds as numbers and as bins."""
    import tl2cgen
    import treelite

    for path in folder.glob("*.treelite"):
        for quantize in (0, 1):
            library = path.with_suffix(f".{quantize}.so")
            tl2cgen.export_lib(
                treelite.Model.deserialize(path), "gcc", library, {"quantize": quantize}
            )


if __name__ == "__main__":
    folder, job = Path(sys.argv[1]), sys.argv[2]
    if job == "compile":
        compile_members(folder)
    else:
        pace = in_turn if job == "singly" else at_best_chunk
        rows = np.load(folder / "rows.npy")
        peers = {name: pace(predict, rows) for name, predict in tree_compilers(folder).items()}
        raw = np.load(folder / "raw.npy")
        print(json.dumps(race({"ours": pace(our_graph(folder), raw)} | peers, 6)))
