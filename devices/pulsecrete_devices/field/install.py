"""Install the station from this folder, with no network: python install.py [FOLDER]

On Linux it also writes systemd units, and says how to start the station at boot.
"""

import getpass
import os
import subprocess
import sys
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent


def install(home: Path) -> None:
    venv.create(home / "env", with_pip=True)
    programs = home / "env" / ("Scripts" if os.name == "nt" else "bin")
    offline = ["--no-index", "--find-links", str(HERE / "wheels"), "--force-reinstall", "--quiet"]
    subprocess.run(
        [programs / "python", "-m", "pip", "install", *offline, "pulsecrete[devices]"], check=True
    )
    subprocess.run([programs / "pulsecrete", "predict", "upv", "velocity_m_s=4200"], check=True)
    print(f"Installed. Start the station with: {programs / 'pulsecrete'} serve")
    if sys.platform == "linux":
        units = [home / "pulsecrete.service", home / "pulsecrete-listen.service"]
        for unit in units:
            text = (HERE / unit.name).read_text()
            unit.write_text(text.format(home=home, user=getpass.getuser()))
        print(f"For a serial instrument, put its profile and port in {home / 'instrument.toml'}")
        print("To start it at boot: sudo systemctl enable --now", *units)
        print("To see its QR code:  journalctl -u pulsecrete -o cat")


if __name__ == "__main__":
    try:
        install(Path(sys.argv[1] if len(sys.argv) > 1 else Path.home() / "pulsecrete").resolve())
    except subprocess.CalledProcessError:
        sys.exit("The install failed. Is this folder for this system and this Python version?")
