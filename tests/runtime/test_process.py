"""What the runtime does to the process around it, each in a fresh interpreter."""

import os
import subprocess
import sys

import pytest

import pulsecrete

COMMAND = "import sys; from pulsecrete.commands.main import main; sys.exit(main())"
PREDICT = ("predict", "upv", "velocity_m_s=4200")

STUB_ONNXRUNTIME = """
import os
print("variable at import:", os.environ.get("ORT_DISABLE_TELEMETRY"))
def disable_telemetry_events():
    print("events disabled")
def SessionOptions():
    raise SystemExit
"""


def python(code, *arguments, **variables):
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("ORT_", "PULSECRETE"))}
    return subprocess.run(
        [sys.executable, "-c", code, *arguments],
        env=environment | variables,
        capture_output=True,
        text=True,
        check=False,
    )


@pytest.mark.parametrize(
    "entry",
    [
        ("import pulsecrete; pulsecrete.load('upv')",),
        ("import pulsecrete_export.verification.candidate as c; c.Candidate(b'', '', None)",),
        (COMMAND, *PREDICT),
        (COMMAND, "explain", *PREDICT[1:]),
        (COMMAND, "models"),
    ],
)
def test_telemetry_is_off_before_onnxruntime_loads(entry, tmp_path):
    (tmp_path / "onnxruntime.py").write_text(STUB_ONNXRUNTIME)
    result = python(*entry, PYTHONPATH=str(tmp_path), ORT_DISABLE_TELEMETRY="0")
    assert result.stdout.splitlines() == ["variable at import: 1", "events disabled"]


def test_the_command_sets_up_its_process_before_numpy_loads():
    result = python("import sys, pulsecrete.commands.main; print('numpy' in sys.modules)")
    assert result.stdout.split() == ["False"]


def test_the_quick_exit_keeps_the_status_the_output_and_other_exit_handlers():
    result = python(
        "import atexit, pulsecrete.commands.main as m\n"
        "m.main = lambda: atexit.register(print, 'cleaned up') and 1\n"
        "raise SystemExit(m.program())",
        "predict",
    )
    assert (result.returncode, result.stdout.strip()) == (1, "cleaned up")


def test_one_reading_does_not_load_the_table_reader():
    result = python(
        f"import sys; from pulsecrete.commands.main import main; main({PREDICT})\n"
        "print('pulsecrete.sheets.reading.reader' in sys.modules)"
    )
    assert "screening" in result.stdout
    assert result.stdout.split()[-1] == "False"


def test_a_missing_onnxruntime_gets_a_plain_message():
    result = python(f"import sys; sys.modules['onnxruntime'] = None; {COMMAND}", *PREDICT)
    assert result.returncode == 2
    assert "pip install onnxruntime" in result.stderr
    assert "Traceback" not in result.stderr


def test_prediction_opens_no_socket_and_imports_no_training():
    result = python(
        "import sys\n"
        "sys.addaudithook(lambda event, _: event.startswith('socket.') and print(event))\n"
        "import pulsecrete\n"
        "pulsecrete.load('upv').predict({'velocity_m_s': 4200})\n"
        "print({'pulsecrete_train', 'sklearn', 'onnx', 'pandas', 'scipy'} & set(sys.modules))"
    )
    # On Windows, `platform.system()` asks for the computer's own name.
    assert set(result.stdout.splitlines()) - {"socket.gethostname"} == {"set()"}


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs CPU affinity")
def test_pinned_to_one_core_it_predicts_in_silence():
    pin = "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])"
    result = python(f"{pin}; {COMMAND}", *PREDICT)
    assert (result.returncode, result.stderr) == (0, "")
    assert "screening" in result.stdout


def test_one_thread_that_does_not_spin_between_calls():
    model = pulsecrete.load("upv")
    options = model.file._session.get_session_options()
    assert options.intra_op_num_threads == 1
    assert options.get_session_config_entry("session.intra_op.allow_spinning") == "0"
