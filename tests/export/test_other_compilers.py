"""The C under clang, under options that assume there is no NaN, and under the sanitizers."""

import shutil
import subprocess
from functools import cache

import numpy as np
import pytest

import made_up
import pulsecrete
from pulsecrete_export.embedding.judging import columns_of, runtime_answers
from pulsecrete_export.embedding.native import STRICT
from pulsecrete_export.embedding.source import c_source
from pulsecrete_export.embedding.trial import made_up_site
from pulsecrete_export.embedding.vectors import hard_rows

pytestmark = pytest.mark.skipif(not shutil.which("clang"), reason="needs clang")

SANITIZERS = "-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all"
MODELS = ["upv", "upv-convgru", "rac-stack", made_up.REPOSITORY / "tests/formats/v1/model.onnx"]
# It reads the site's values and then rows, into arrays with no room to spare.
MAIN = """
#include <stdio.h>
#include <stdlib.h>
#include "model.h"
int main(int count, char **arguments)
{
    const size_t values = (size_t)atoi(arguments[count - 1]);
    double *site = values ? (double *)malloc(values * sizeof *site) : NULL;
    double row[MODEL_INPUTS], answer[4];

    if (values && fread(site, sizeof *site, values, stdin) != values) return 1;
    while (fread(row, sizeof row, 1, stdin)) {
        answer[3] = model_predict(row, site, answer);
        fwrite(answer, sizeof answer, 1, stdout);
    }
    free(site);
    return 0;
}
"""


@cache
def trial_of(name):
    """The source, the hard rows with absurd ones too, and a site."""
    model = pulsecrete.load(name)
    rows = hard_rows(model.file)
    is_changed = np.eye(rows.shape[1], dtype=bool)
    absurd = [np.where(is_changed, x, rows[0]) for x in (np.inf, -np.inf, 1e300, -1e-300, -np.nan)]
    gaps = np.full((1, rows.shape[1]), np.nan)
    return (
        model,
        c_source(model, "model"),
        np.vstack([rows, *absurd, gaps]),
        made_up_site(model, rows),
    )


@pytest.mark.parametrize(
    "options", [f"-O1 -Werror {SANITIZERS}", "-O2 -fno-honor-nans", "-Os -fno-honor-infinities"]
)
@pytest.mark.parametrize("name", MODELS, ids=["upv", "upv-convgru", "rac-stack", "version 1"])
def test_clang_gives_the_runtimes_answers(name, options, tmp_path):
    model, source, rows, site = trial_of(name)
    for file, text in (("model.h", source.header), ("model.c", source.code), ("main.c", MAIN)):
        (tmp_path / file).write_text(text)
    command = ["clang", *STRICT, *options.split(), "model.c", "main.c", "-lm"]
    subprocess.run(command, cwd=tmp_path, check=True)

    def answers(values):
        given = np.concatenate([values, rows.ravel()]).tobytes()
        printed = subprocess.check_output([tmp_path / "a.out", str(len(values))], input=given)
        return np.frombuffer(printed).reshape(-1, 4)

    for calibration, values in ((None, []), (site, site.device_values)):
        with np.errstate(all="ignore"):
            expected = runtime_answers(model, columns_of(model, rows), calibration)
        np.testing.assert_allclose(answers(values), expected, rtol=0, atol=0.005)

    values = site.device_values
    for position, value in ((5, 1e9), (5, np.nan), (6, len(values) + 1), (-1, np.nan)):
        damaged = values.copy()
        damaged[position] = value
        assert (answers(damaged)[:, 3] == 2).all()
