"""Install the station from this folder, with no network: python install.py [FOLDER]

On Linux it also writes systemd units, and says how to start the station at boot.
"""

import getpass
import shlex
import subprocess
import sys
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
UNITS = ("pulsecrete.service", "pulsecrete-listen.service")


def install(home: Path) -> None:
    venv.create(home / "env", with_pip=True)
    programs = home / "env" / ("Scripts" if sys.platform == "win32" else "bin")
    offline = ["--no-index", "--find-links", str(HERE / "wheels"), "--force-reinstall", "--quiet"]
    if subprocess.call(
        [programs / "python", "-m", "pip", "install", *offline, "pulsecrete[devices]"]
    ):
        sys.exit("The install failed. Is this folder for this system and this Python version?")
    if subprocess.call([programs / "pulsecrete", "predict", "upv", "velocity_m_s=4200"]):
        sys.exit("The station is installed, but cannot run yet. The message above says why.")
    print(f"Installed. Start the station with: {programs / 'pulsecrete'} serve")


def write_units(home: Path) -> None:
    for name in UNITS:
        template = (HERE / name).read_text(encoding="utf-8")
        # In a unit, % starts a placeholder.
        text = template.format(home=str(home).replace("%", "%%"), user=getpass.getuser())
        (home / name).write_text(text, encoding="utf-8")
    print(f"For a serial instrument, put its profile and port in {home / 'instrument.toml'}")
    # Copied and not linked, as systemd reads its units before it mounts a separate /home.
    files = shlex.join(str(home / name) for name in UNITS)
    print("To start the station now and at every boot:")
    print(f"  sudo cp --remove-destination {files} /etc/systemd/system/")
    print("  sudo systemctl reenable", *UNITS)
    print("  sudo systemctl restart", *UNITS)
    print("To see its QR code: journalctl -u pulsecrete -o cat")


if __name__ == "__main__":
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else Path.home() / "pulsecrete").resolve()
    install(folder)
    if sys.platform == "linux":
        write_units(folder)
