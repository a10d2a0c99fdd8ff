import csv
import io
import json
from importlib.util import find_spec
from typing import NamedTuple

import pytest
from hypothesis import settings

import made_up
import pulsecrete  # noqa: F401 - turns onnxruntime's telemetry off before any test imports it
import worded
from pulsecrete.commands.main import main
from pulsecrete.core.notes import Voice

settings.register_profile("quick", max_examples=25, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def rows(self):
        return list(csv.DictReader(io.StringIO(self.out)))

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def notes(self):
        """Those on stderr: the warnings, and the cause of an error."""
        return worded.notes_in(self.err)

    @property
    def codes(self):
        return worded.codes_in(self.err)


@pytest.fixture(scope="session", autouse=True)
def keeping_notes():
    """Keep each note that is put into words, for `worded` to find in what a test reads."""
    words = Voice.words

    def keeping(voice, note):
        worded.keep(note, voice)
        return words(voice, note)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Voice, "words", keeping)
        yield


@pytest.fixture(autouse=True)
def forgetting_notes():
    """No test finds another's notes. Those of fixtures with a wider scope stay."""
    before = dict(worded.BY_FINDING)
    yield
    worded.BY_FINDING.clear()
    worded.BY_FINDING.update(before)


@pytest.fixture
def cli(capsys):
    """Run the command in this process. An unforeseen exception fails the test."""

    def run(*arguments):
        capsys.readouterr()
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("PULSECRETE_DEBUG", "1")
            status = main([str(argument) for argument in arguments])
        return Result(status, *capsys.readouterr())

    return run


@pytest.fixture
def real_data(monkeypatch):
    if not made_up.REAL_DATA.is_dir():
        pytest.skip("the public data sets are not in ../shared/data")
    monkeypatch.setenv("PULSECRETE_DATA", str(made_up.REAL_DATA))
    return made_up.REAL_DATA


@pytest.fixture(scope="session")
def training():
    """For a test of the runtime or the station that needs a model to be trained."""
    if not find_spec("skl2onnx"):
        pytest.skip("needs the export extra")


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("session")


@pytest.fixture(scope="session")
def mixes_csv(folder):
    return made_up.write_csv(folder / "mixes.csv", made_up.mixes())


@pytest.fixture(scope="session")
def readings_csv(folder):
    return made_up.write_csv(folder / "readings.csv", made_up.readings())


@pytest.fixture(scope="session")
def mixes(mixes_csv, training):
    from pulsecrete_train import load_samples

    return load_samples(mixes_csv, task="rac", basis="cylinder")


@pytest.fixture(scope="session")
def readings(readings_csv, training):
    from pulsecrete_train import load_samples

    return load_samples(readings_csv, task="upv", basis="cylinder")


@pytest.fixture(scope="session")
def stack_run(mixes, folder):
    from pulsecrete_train import Recipe, train

    run = train(Recipe("stack", made_up.SMALL_STACK), mixes, folds=2)
    run.save(folder / "stack")
    return run


@pytest.fixture(scope="session")
def stack_file(stack_run, folder):
    from pulsecrete_export import export

    export(stack_run, folder / "stack.onnx")
    return folder / "stack.onnx"
