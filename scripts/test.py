"""Set up .venv with the pinned libraries, and run the tests: python scripts/test.py [OPTIONS]"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

if __name__ == "__main__":
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    install = [
        PYTHON,
        "-m",
        "pip",
        "install",
        "-q",
        "-c",
        "constraints.txt",
        "-e",
        ".[dev]",
    ]
    test = [PYTHON, "-m", "pytest", "-n", "auto", "--maxprocesses=4", *sys.argv[1:]]
    sys.exit(subprocess.call(install, cwd=ROOT) or subprocess.call(test, cwd=ROOT))
