"""Set up .venv with the pinned libraries, and run the tests: python scripts/test.py [OPTIONS]"""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install_chromium() -> None:
    """The browser test needs it, and skips without. Only root on Debian can install it unasked."""
    if not shutil.which("chromium") and shutil.which("apt-get") and os.geteuid() == 0:
        subprocess.call(["apt-get", "update", "-qq"])
        subprocess.call(["apt-get", "install", "-y", "-qq", "chromium"], stdout=subprocess.DEVNULL)


if __name__ == "__main__":
    install_chromium()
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
    test = [
        PYTHON,
        "-m",
        "pytest",
        "-n",
        "auto",
        "--maxprocesses=4",
        "--dist=worksteal",
        *sys.argv[1:],
    ]
    sys.exit(subprocess.call(install, cwd=ROOT) or subprocess.call(test, cwd=ROOT))
