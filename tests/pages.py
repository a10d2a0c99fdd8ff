"""Find the commands on a page of the manual, and run them as a reader would."""

import os
import re
import shutil
import signal
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest

from made_up import REAL_DATA, REPOSITORY

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]

# Every other command is run. A pattern is matched from the start of a command.
NOT_RUN = {
    r"(\S*/)?pip install |uv tool |python3? -m venv ": "installs; see tests/install",
    r"(sudo|brew|winget|systemctl|journalctl) ": "installs into the system, or needs that done",
    r"pulsecrete bundle |(python3?|py) \S*install\.py": "installs; tests/install/test_bundle.py",
    r"(\w+=\S+ )?python -m benchmarks\.": "a long benchmark",
    r"pulsecrete evaluate .*--split monte-carlo": "a long benchmark",
    r"pulsecrete study ": "takes minutes; tests/train/test_analysis.py runs a small one",
    r"python scripts/(build_models|fuzz)\.py": "takes minutes, or has no end",
    r"python scripts/test\.py|\.ci/run": "runs these very tests",
}

_PROGRAMS = (
    "pulsecrete pip python python3 py npm node make curl echo printf cat cd mkdir git sudo brew "
    "winget systemctl journalctl"
)
_COMMAND = re.compile(rf"(?:\w+=\S+ )*(?:{'|'.join(_PROGRAMS.split())}) \S")
_NOT_SHELL = {"text", "c", "csv", "json", "toml"}
_CODE = re.compile(r"(?ms)^ *```(?P<language>\w*)\n(?P<block>.*?)^ *```|`(?P<inline>[^`\n]+)`")
# In a sentence, these only name a command, or have a word in capitals for the reader to replace.
_MENTION = re.compile(r"pulsecrete [a-z]+( upv| rac)?$|pulsecrete .*\b[A-Z]{3,}\b")
_RUNS_UNTIL_STOPPED = re.compile(r"pulsecrete (serve|watch)\b|python3 -m http\.server")
_NAMES_PUBLIC_DATA = re.compile(r"pulsecrete (train \S+|evaluate .*--data) (upv|sonreb|rac|yeh) ")
_PRINTS_A_TABLE = re.compile(r"pulsecrete (?!examples|report)[^|>]*$")
_TOOLS = {
    "make": ("make", "arm-none-eabi-gcc", "qemu-system-arm"),
    "npm": ("npm",),
    "curl": ("curl",),
}


class Step(NamedTuple):
    """A shell command or a Python program, with any output that the page shows for it."""

    code: str
    is_python: bool = False
    shown: str = ""
    is_mention: bool = False

    @property
    def is_run(self) -> bool:
        return not self.is_mention and not any(re.match(form, self.code) for form in NOT_RUN)


def steps_in(text: str) -> list[Step]:
    """The commands in a page's blocks and sentences, in order."""
    steps = []
    for found in _CODE.finditer(text):
        language, block, inline = found.groups()
        if inline:
            if _COMMAND.match(inline):
                steps.append(Step(inline, is_mention=bool(_MENTION.match(inline))))
        elif language == "python":
            steps.append(Step(block, is_python=True))
        elif language == "console":
            for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", _joined(block)):
                steps.append(Step(command, shown=shown))
        else:
            lines = [line.strip() for line in _joined(block).splitlines()]
            is_command = _COMMAND.match if language in _NOT_SHELL else re.compile("[^#]").match
            steps += [Step(line) for line in lines if is_command(line)]
    return steps


def walk_through(name: str) -> str:
    """A page up to the end of its first section."""
    text = (REPOSITORY / "docs" / name).read_text(encoding="utf-8")
    return "\n## ".join(text.split("\n## ")[:2])


def _joined(block: str) -> str:
    """With each command on one line."""
    return re.sub(r"\\\n *|(?<=\|)\n *", " ", block)


def shows(shown: str, printed: str) -> bool:
    """Whether a command printed the lines that a page shows, where ... stands for any lines."""
    parts = [
        "(?:.*\n)*?" if line == "..." else re.escape(line) + "\n" for line in shown.splitlines()
    ]
    return re.fullmatch("".join(parts), printed) is not None


class Reader:
    """Runs steps in a folder, with the `pulsecrete` and `python` that are in `programs`."""

    def __init__(self, folder: Path, programs: Path) -> None:
        if os.name == "nt":
            pytest.skip("the manual's commands are run with bash")
        self._folder = folder
        self._environment = os.environ | {
            "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
            "PULSECRETE_DATA": str(REAL_DATA),
            "PYTHONUNBUFFERED": "1",
            "LOKY_MAX_CPU_COUNT": "1",  # workers take longer to start than these fits take
            "no_proxy": "localhost",
        }
        self._left_running: list[subprocess.Popen] = []
        self._station_port = "no station was started"
        self._program = ""

    def __enter__(self) -> "Reader":
        return self

    def __exit__(self, *_: object) -> None:
        for process in self._left_running:
            os.killpg(process.pid, signal.SIGTERM)
            process.communicate()

    def follow(self, text: str) -> str:
        """Run the page's commands, and return all that they print."""
        return "".join(self._run(step) for step in steps_in(text) if step.is_run)

    def _run(self, step: Step) -> str:
        if step.is_python:
            # A block that imports nothing continues the one before it.
            earlier = "" if re.search(r"(?m)^(import|from) ", step.code) else self._program
            self._program = earlier + step.code
            return self._finish("python", "-c", self._program)
        _skip_without_what_it_needs(step.code)
        if _RUNS_UNTIL_STOPPED.match(step.code):
            return self._start(step.code)
        if folder := re.fullmatch(r"cd (\S+)", step.code):
            self._folder = (self._folder / folder[1]).resolve(strict=True)
            return ""
        printed = self._finish("bash", "-eo", "pipefail", "-c", self._adapted(step))
        assert not step.shown or shows(step.shown, printed), f"{step.code} printed:\n{printed}"
        return printed

    def _adapted(self, step: Step) -> str:
        """Quick, on this test's own port, and with the output of a terminal where that is shown."""
        code = step.code.replace("pulsecrete instrument", "pulsecrete instrument --interval 0")
        code = code.replace("localhost:8765", f"localhost:{self._station_port}")
        return f"{code} --format table" if step.shown and _PRINTS_A_TABLE.match(code) else code

    def _popen(self, *command: str) -> subprocess.Popen:
        return subprocess.Popen(
            command,
            cwd=self._folder,
            env=self._environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            start_new_session=True,
        )

    def _finish(self, *command: str) -> str:
        process = self._popen(*command)
        try:
            printed, _ = process.communicate(timeout=300)
        except subprocess.TimeoutExpired:
            self._left_running.append(process)
            raise
        assert process.returncode == 0, f"{command[-1]} failed:\n{printed}"
        return printed

    def _start(self, code: str) -> str:
        """Leave it running until the page ends. A server gets a free port on loopback."""
        if "http.server" in code:
            code += " 0"
        elif code.startswith("pulsecrete serve"):
            code += " --host 127.0.0.1 --port 0"
        process = self._popen("bash", "-c", code)
        printed = ""
        for line in process.stdout:
            printed += line
            if ready := re.match(r"The station is at .*:(\d+)/|Watching |Serving HTTP", line):
                self._left_running.append(process)
                self._station_port = ready[1] or self._station_port
                return printed
        process.communicate()
        raise AssertionError(f"{code} ended:\n{printed}")


def _skip_without_what_it_needs(code: str) -> None:
    if _NAMES_PUBLIC_DATA.match(code) and not REAL_DATA.is_dir():
        pytest.skip("the rest of the page needs the public data sets in ../shared/data")
    for program, tools in _TOOLS.items():
        missing = [tool for tool in tools if not shutil.which(tool)]
        if missing and re.search(rf"(^|\| *){program} ", code):
            pytest.skip(f"the rest of the page needs {missing}")
