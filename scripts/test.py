"""Set up .venv with the pinned libraries, and run the tests: python scripts/test.py [OPTIONS]"""

import os
import shutil
import subprocess
import sys
import threading
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
# By the program that shows them to be there.
PACKAGES = {
    "chromium": ["chromium"],
    "clang": ["clang", "libclang-rt-dev"],
    "cmake": ["cmake"],
    "g++": ["g++"],
    "make": ["make"],
    "arm-none-eabi-gcc": ["gcc-arm-none-eabi", "libnewlib-arm-none-eabi"],
    "qemu-system-arm": ["qemu-system-arm"],
    "npm": ["npm"],
}


def install_tools() -> None:
    """What some tests need, and skip without. Only root on Debian can install packages unasked."""
    missing = [name for tool, names in PACKAGES.items() if not shutil.which(tool) for name in names]
    if missing and sys.platform == "linux" and shutil.which("apt-get") and os.geteuid() == 0:
        subprocess.call(["apt-get", "update", "-qq"])
        install = ["apt-get", "install", "-y", "-qq", "--no-install-recommends", *missing]
        subprocess.call(install, stdout=subprocess.DEVNULL)
    if npm := shutil.which("npm"):
        options = ["--silent", "--ignore-scripts", "--no-audit", "--no-fund"]
        subprocess.call([npm, "install", *options], cwd=ROOT / "examples" / "web")


if __name__ == "__main__":
    tools = threading.Thread(target=install_tools)
    tools.start()
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    install = [PYTHON, "-m", "pip", "install", "-q", "-c", "constraints.txt", "-e", ".[dev]"]
    in_parallel = ["-n", "auto", "--maxprocesses=4", "--dist=worksteal"]
    test = [PYTHON, "-m", "pytest", *in_parallel, *sys.argv[1:]]
    failure = subprocess.call(install, cwd=ROOT)
    tools.join()
    sys.exit(failure or subprocess.call(test, cwd=ROOT))
