"""The station's throughput, latency, memory and idle load: python -m benchmarks.station"""

import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import psutil

from benchmarks.browser import chromium
from benchmarks.kills import post, serve
from benchmarks.timing import COMMAND
from pulsecrete.sheets.reading.reader import ReadOptions, open_table
from pulsecrete.sheets.sheet_files import ReadSheet
from pulsecrete_devices.record.record import Record
from pulsecrete_devices.station.changes import Station
from pulsecrete_devices.station.intake import new_readings

STORED = (10_000, 100_000)
MIX = "/mix?A.cement=350&A.water=175&A.nca=550&A.rca=500&A.nfa=750&A.age_days=28&B.water=160"
PAGES = (
    "/",
    "/?by=velocity_m_s",
    "/locations/1",
    "/locations",
    MIX,
    "/score",
    "/project",
    "/report",
)


def fill(path: Path, count: int) -> None:
    """The worst case: one region, each reading at a location of its own, and eight cores."""
    random = np.random.default_rng(0)
    times = random.uniform(64, 80, count)
    lines = [f"P{n},{n % 400 / 4},{n // 400 / 4},300,{times[n]:.1f}" for n in range(count)]
    table = path.with_suffix(".csv")
    table.write_text("\n".join(["location,x_m,y_m,path_mm,time_us", *lines]))
    record = Record(path)
    station = Station(record)
    form = station.form()
    shots = new_readings(ReadSheet.of(open_table(table, form.columns, ReadOptions()), form))
    for number in range(8):
        station.add_readings([shots[number]], "benchmark")
        core = {"measured_mpa": 100 - times[number], "core_length_mm": 200, "core_diameter_mm": 100}
        station.add_core(number + 1, core)
    for start in range(8, count, 5000):
        station.add_readings(shots[start : start + 5000], "benchmark")
    record.close()


def per_second(store_one: Any, count: int = 500) -> float:
    start = time.perf_counter()
    for number in range(count):
        store_one(number)
    return count / (time.perf_counter() - start)


def measure(path: Path, page: Any) -> None:
    server, port = serve(path)
    pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 1, "text": True}
    listener: Any = subprocess.Popen(
        [COMMAND, "listen", "upv", "x_m=1", "y_m=1", "--record", path], **pipes
    )

    def hear(name: object, time_us: float = 70.2) -> None:
        listener.stdin.write(f"L{name},300,{time_us}\n")
        listener.stdout.readline()

    def send(name: object, velocity: int = 4200) -> None:
        reading = {"location": f"J{name}", "velocity_m_s": velocity, "x_m": 1, "y_m": 1}
        post(port, "/api/readings", reading)

    try:
        hear("first")
        listener.stdout.readline()  # after the header
        print(f"  readings/s, singly: listen {per_second(hear):.0f}, API {per_second(send):.0f}")
        for address in (*PAGES[1:], PAGES[0]):
            start, cpu_before = time.perf_counter(), cpu_seconds_of(server.pid)
            page.goto(f"http://127.0.0.1:{port}{address}")
            seconds, cpu = time.perf_counter() - start, cpu_seconds_of(server.pid) - cpu_before
            print(f"  {address[:18]} opens in {seconds:.2f} s, with {cpu:.2f} s of serve's CPU")
        delays = []
        for number in range(20):
            start = time.perf_counter()
            hear(f"live{number}.")
            page.wait_for_function(
                "name => latest.textContent.includes(name)", arg=f"Llive{number}.", polling=5
            )
            delays.append(1000 * (time.perf_counter() - start))
            time.sleep(0.3)
        print(
            f"  line to page: median {statistics.median(delays):.0f} ms, worst {max(delays):.0f} ms"
        )
        time.sleep(4)
        for name, child in (("serve, with a page open", server), ("listen", listener)):
            idle = psutil.Process(child.pid).cpu_percent(10)
            print(f"  {name}: idle {idle:.1f}% CPU, peak {peak_megabytes_of(child.pid):.0f} MB")
        core = {"measured_mpa": 28, "core_length_mm": 200, "core_diameter_mm": 100}
        start, heard = time.perf_counter(), 0
        with ThreadPoolExecutor() as pool:
            entered = pool.submit(post, port, "/api/locations/9/cores", core)
            while not entered.done():
                listener.stdin.write(f"During{heard},300,70.2\n")
                heard += 1
                time.sleep(0.01)
        seconds = time.perf_counter() - start
        entered.result()["location_id"]
        for _ in range(heard):
            listener.stdout.readline()
        stored = Record(path).readings.of_project(1)
        kept = sum(reading.place.location.startswith("During") for reading in stored)
        page.goto(f"http://127.0.0.1:{port}/")
        print(f"  a core: {seconds:.1f} s, peak {peak_megabytes_of(server.pid):.0f} MB")
        print(f"  lines sent meanwhile: {heard}, stored: {kept}")
        page.goto("about:blank")
        slow = per_second(lambda number: send(f"slow{number}", 3400))
        apart = per_second(lambda number: send(f"apart{number}", 2500))
        print(f"  readings/s by the API: {slow:.0f} at 3,400 m/s, {apart:.0f} far slower")
        apart = per_second(lambda number: hear(f"apart{number}", 120))
        print(f"  readings/s by listen: {apart:.0f} far slower")
        peaks = (peak_megabytes_of(child.pid) for child in (server, listener))
        print("  peak of serve and listen: {:.0f} and {:.0f} MB".format(*peaks))
    finally:
        server.kill()
        listener.kill()


def cpu_seconds_of(pid: int) -> float:
    times = psutil.Process(pid).cpu_times()
    return times.user + times.system


def peak_megabytes_of(pid: int) -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1.024 / 1000


if __name__ == "__main__":
    with TemporaryDirectory() as folder, chromium() as browser:
        for stored in STORED:
            fill(Path(folder, f"{stored}.db"), stored)
            print(f"With {stored} readings stored, at a load of {psutil.getloadavg()[0]:.1f}:")
            measure(Path(folder, f"{stored}.db"), browser.new_page(bypass_csp=True))
