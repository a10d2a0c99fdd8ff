"""Keep one runaway client from starving the others."""

import time
from collections import Counter

from flask import Flask, abort, request

MOST_REQUESTS, WINDOW_S = 6000, 10


def limit_rate(app: Flask) -> None:
    """Each address gets MOST_REQUESTS in each window."""
    counts: Counter[str | None] = Counter()
    window_start = time.monotonic()

    @app.before_request
    def count() -> None:
        nonlocal window_start
        if time.monotonic() - window_start > WINDOW_S:
            window_start = time.monotonic()
            counts.clear()
        counts[request.remote_addr] += 1
        if counts[request.remote_addr] > MOST_REQUESTS:
            abort(
                429,
                f"Over {MOST_REQUESTS} requests in {WINDOW_S} s. Wait, and send readings in lists.",
            )
