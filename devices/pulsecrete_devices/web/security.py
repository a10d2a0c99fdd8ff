"""Who may use the station, and what another site in the same browser may not do."""

import base64
import hashlib
import hmac
import ipaddress
import os
import secrets
from pathlib import Path
from urllib.parse import urlsplit

from flask import Flask, Response, abort, redirect, request
from werkzeug.wrappers import Response as AnyResponse

from pulsecrete.report.document import PRINT_SCRIPT

# The report is one file, so its print button has the one inline script that may run.
_PRINT_HASH = base64.b64encode(hashlib.sha256(PRINT_SCRIPT.encode()).digest()).decode()
_COOKIE = "pulsecrete"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; "
    f"script-src 'self' 'sha256-{_PRINT_HASH}'; "
    "frame-ancestors 'none'; form-action 'self'; base-uri 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def load_secret(record: Path) -> str:
    """Kept beside the record, so that a phone stays signed in and a backup does not carry it."""
    path = record.with_name(f"{record.name}.secret")
    if not path.is_file() or not path.read_text().strip():
        with open(path, "w", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(secrets.token_urlsafe(24))
    return path.read_text().strip()


def protect(app: Flask, secret: str | None) -> None:
    """With no secret, only requests that name a loopback host are served."""

    def matches(offered: str | None) -> bool:
        return bool(secret) and hmac.compare_digest(
            (offered or "").encode(), (secret or "").encode()
        )

    @app.before_request
    def admit() -> AnyResponse | None:
        origin, site = request.origin, request.headers.get("Sec-Fetch-Site", "none")
        follows_link = (
            request.method == "GET" and request.headers.get("Sec-Fetch-Dest") == "document"
        )
        foreign = site not in ("none", "same-origin") or (
            origin and urlsplit(origin).netloc != request.host
        )
        if foreign and not follows_link:
            abort(403, "Another site may not use the station.")
        if secret is None:
            # A hostile name that resolves to this computer would count as the same origin.
            if not is_loopback(urlsplit(f"//{request.host}").hostname):
                abort(403, "Open the station as localhost, or start it with --host for a network.")
        elif matches(request.args.get("secret")):
            response = redirect("/")
            response.set_cookie(_COOKIE, secret, 30 * 86_400, httponly=True, samesite="Lax")
            return response
        elif not matches(request.cookies.get(_COOKIE)) and not matches(
            getattr(request.authorization, "token", None)
        ):
            abort(401, "Scan the QR code that the station showed when it started.")
        return None

    @app.after_request
    def restrict(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response
