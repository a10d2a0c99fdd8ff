"""Run the application on waitress."""

import ctypes
import errno
import logging
import socket
import sys
from threading import Thread
from typing import Any

from flask import Flask
from waitress import create_server, wasyncore
from waitress.channel import HTTPChannel
from waitress.server import BaseWSGIServer
from waitress.task import ErrorTask, WSGITask
from waitress.utilities import RequestEntityTooLarge

from pulsecrete.core.api import InputError
from pulsecrete_devices.web.api import MOST_WAITING
from pulsecrete_devices.web.refusals import MOST_UPLOAD_BYTES
from pulsecrete_devices.web.rendering import compile_templates

_WORKING_THREADS = 4
# Many clients hear no answer until they have sent all, so a body somewhat too large is received.
_MOST_RECEIVED_BYTES = 5 * MOST_UPLOAD_BYTES
_OVERLAPPING = {"127.0.0.1": "0.0.0.0", "0.0.0.0": "127.0.0.1"}
_M_ARENA_MAX, _M_MMAP_THRESHOLD = -8, -3  # of glibc's malloc.h
_LARGE_BLOCK_BYTES = 2**20
# While a large map is drawn, a reading's thread waits this long after each of its many queries.
_SWITCH_INTERVAL_S = 0.001


def _keep_the_heap_small() -> None:
    """glibc would keep a heap for each thread, and hold on to large blocks that were freed."""
    if sys.platform == "linux":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_ARENA_MAX, 1)
        mallopt(_M_MMAP_THRESHOLD, _LARGE_BLOCK_BYTES)


def _listen(host: str, port: int) -> list[socket.socket]:
    """On each of the host's addresses. Raises OSError if another program has the port.

    waitress would bind with SO_REUSEADDR, by which Windows lets two programs share a port.
    """
    found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    listeners = []
    for family, name in dict.fromkeys((family, str(address[0])) for family, *_, address in found):
        if name in _OVERLAPPING:  # Windows and macOS would let two programs share the port
            _try_binding(_OVERLAPPING[name], port)
        listeners.append(socket.create_server((name, port), family=family))
    return listeners


def _try_binding(name: str, port: int) -> None:
    with socket.socket() as trial:
        if sys.platform != "win32":  # elsewhere, it only admits a port that was just closed
            trial.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        trial.bind((name, port))


class _Channel(HTTPChannel):
    @staticmethod
    def error_task_class(channel: HTTPChannel, request: Any) -> Any:
        """Leave the words for an oversized request to the application."""
        if not isinstance(request.error, RequestEntityTooLarge):
            return ErrorTask(channel, request)
        request.headers |= {"CONTENT_LENGTH": str(_MOST_RECEIVED_BYTES), "CONNECTION": "close"}
        return WSGITask(channel, request)


class Server:
    def __init__(self, app: Flask, host: str, port: int) -> None:
        _keep_the_heap_small()
        compile_templates(app)
        sys.setswitchinterval(_SWITCH_INTERVAL_S)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        self._stopping, self._records = app.config["STOPPING"], app.config["RECORDS"]
        self._sockets: dict[int, Any] = {}
        try:
            self._server = create_server(
                app,
                self._sockets,
                sockets=_listen(host, port),
                threads=MOST_WAITING + _WORKING_THREADS,
                max_request_body_size=_MOST_RECEIVED_BYTES,
            )
        except (OSError, ValueError, OverflowError) as error:
            is_taken = getattr(error, "errno", None) == errno.EADDRINUSE
            why = "another program has it. Stop that one, or give --port." if is_taken else error
            raise InputError(f"Cannot listen on {host}, port {port}: {why}") from error
        listeners = [each for each in self._sockets.values() if isinstance(each, BaseWSGIServer)]
        for listener in listeners:
            listener.channel_class = _Channel
        self.port = listeners[0].effective_port

    def run(self) -> None:
        """Until told to stop. Requests in progress then finish, and close the record."""
        # waitress would swallow the exception of a signal that arrives while it reads a socket.
        loop = Thread(target=wasyncore.loop, kwargs={"map": self._sockets}, daemon=True)
        try:
            loop.start()
            while loop.is_alive():
                loop.join(timeout=1)  # on Windows, Ctrl-C ends only a wait that has a timeout
        finally:
            self._stopping.set()
            self._server.task_dispatcher.shutdown()
            self._records.close()
