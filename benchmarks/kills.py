"""Kill the station at random moments under load: python -m benchmarks.kills [KILLS]

Two `listen` processes and a `serve` write to one record, and are all killed in each round. Every
reading that was acknowledged must then be there, once. An unanswered API request is sent again.
"""

import http.client
import json
import random
import sqlite3
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.timing import COMMAND
from pulsecrete_devices.record.record import Record


def serve(record: Path) -> tuple["subprocess.Popen[str]", int]:
    """A server on a free loopback port."""
    command = [COMMAND, "serve", "--record", str(record), "--port", "0"]
    server: Any = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    return server, port_of(server)


def port_of(server: Any) -> int:
    """The port that a starting `serve` names."""
    said = next(line for line in server.stderr if line.startswith("The station is at"))
    return int(said.rpartition(":")[2].strip("/\n"))


def post(port: int, path: str, body: Any) -> Any:
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        connection.request("POST", path, json.dumps(body), {"Content-Type": "application/json"})
        return json.load(connection.getresponse())


def kill_repeatedly(record: Path, kills: int) -> dict[str, int]:
    chance, acknowledged = random.Random(0), set[str]()
    posted = 0

    def feed(listener: Any, prefix: str) -> None:
        with suppress(OSError, ValueError):
            for number in range(5000):
                listener.stdin.write(f"{prefix}-{number},300,70.2\n".encode())
                time.sleep(0.002)

    def collect(listener: Any) -> None:
        acknowledged.update(
            line.split(b",")[0].decode() for line in listener.stdout if b",s" in line
        )

    def send(port: int) -> None:
        nonlocal posted
        with suppress(OSError, http.client.HTTPException):
            for _ in range(5000):
                name = f"api-{posted}"
                reading = {"key": name, "location": name, "velocity_m_s": 4200}
                assert "id" in post(port, "/api/readings", reading)
                acknowledged.add(name)
                posted += 1

    for round_ in range(kills):
        pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        listeners = [
            subprocess.Popen([COMMAND, "listen", "upv", "--record", record], **pipes) for _ in "ab"
        ]
        server, port = serve(record)
        threads = [threading.Thread(target=send, args=(port,))]
        for number, listener in enumerate(listeners):
            threads.append(threading.Thread(target=feed, args=(listener, f"{round_}.{number}")))
            threads.append(threading.Thread(target=collect, args=(listener,)))
        for thread in threads:
            thread.start()
        for victim in chance.sample([*listeners, server], 3):
            time.sleep(chance.uniform(0, 0.15))
            victim.kill()
            victim.wait()
        for thread in threads:
            thread.join()

    acknowledged.discard("location")
    with closing(Record(record)) as opened, closing(sqlite3.connect(record)) as raw:
        receipts = opened.history.receipts_after(1, 0, sys.maxsize)
        stored = Counter(receipt.location for receipt in receipts)
        return {
            "acknowledged": len(acknowledged),
            "lost": len(acknowledged - stored.keys()),
            "duplicated": sum(count > 1 for count in stored.values()),
            "unscored": sum(receipt.status is None for receipt in receipts),
            "damaged": int(raw.execute("PRAGMA integrity_check").fetchone()[0] != "ok"),
        }


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        print(kill_repeatedly(Path(folder, "record.db"), int(sys.argv[1]) if sys.argv[1:] else 200))
