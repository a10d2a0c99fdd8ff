"""Who may use the station, how often, and what another site in the same browser may not do."""

import base64
import hashlib
import hmac
import ipaddress
import secrets
import time
from collections import Counter
from pathlib import Path
from urllib.parse import urlsplit

from flask import Flask, Response, abort, redirect, request
from werkzeug.wrappers import Response as AnyResponse

from pulsecrete.core.api import replacing
from pulsecrete.structures.report.api import PRINT_SCRIPT

# The report is one file, so its print button has the one inline script that may run.
_PRINT_HASH = base64.b64encode(hashlib.sha256(PRINT_SCRIPT.encode()).digest()).decode()
_COOKIE = "pulsecrete"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data:; "  # the report holds its pictures
    f"script-src 'self' 'sha256-{_PRINT_HASH}'; "
    "frame-ancestors 'none'; form-action 'self'; base-uri 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
MOST_REQUESTS, WINDOW_S = 6000, 10


def limit_rate(app: Flask) -> None:
    """Each address gets MOST_REQUESTS in each window, so that none starves the others."""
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


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def load_secret(record: Path) -> str:
    """Kept beside the record, so that a phone stays signed in and a backup does not carry it."""
    path = record.with_name(f"{record.name}.secret")
    secret = path.read_text(encoding="utf-8-sig").strip() if path.is_file() else ""
    if not secret:
        secret = secrets.token_urlsafe(24)
        with replacing(path) as draft:
            draft.touch(mode=0o600)
            draft.write_text(secret, encoding="utf-8")
    return secret


def protect(app: Flask, secret: str | None) -> None:
    """With no secret, only requests that name a loopback host are served."""

    def matches(offered: str | None) -> bool:
        if not offered or not secret:
            return False
        return hmac.compare_digest(offered.encode(), secret.encode())

    def is_signed_in() -> bool:
        bearer_token = request.authorization.token if request.authorization else None
        return matches(request.cookies.get(_COOKIE)) or matches(bearer_token)

    @app.before_request
    def admit() -> AnyResponse | None:
        if _is_from_another_site() and not _follows_a_link():
            abort(403, "Another site may not use the station.")
        if secret is None:
            # A hostile name that resolves to this computer would count as the same origin.
            if not is_loopback(urlsplit(f"//{request.host}").hostname):
                abort(403, "Open the station as localhost, or start it with --host for a network.")
        elif matches(request.args.get("secret")):
            response = redirect("/")
            response.set_cookie(_COOKIE, secret, 30 * 86_400, httponly=True, samesite="Lax")
            return response
        elif not is_signed_in() and request.endpoint != "static":  # the refusal needs its styles
            abort(401, "Scan the QR code that the station showed when it started.")
        return None

    @app.after_request
    def restrict(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response


def _is_from_another_site() -> bool:
    if request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin"):
        return True
    return bool(request.origin) and urlsplit(request.origin or "").netloc != request.host


def _follows_a_link() -> bool:
    return request.method == "GET" and request.headers.get("Sec-Fetch-Dest") == "document"
