"""Serve a web app on a port, behind the guard, with uvicorn."""

import errno
import logging
import socket
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlencode

import uvicorn
from starlette.types import ASGIApp

from textcat.errors import TextcatError
from textcat.web.guard import Access, Guard, Observer


class Server:
    """Making one opens the port. Clients that connect before `run` wait for it."""

    def __init__(self, host: str, port: int) -> None:
        self._listener = listen(host, port)
        address, port = self._listener.getsockname()[:2]
        self.is_local = ip_address(address).is_loopback
        self.url = f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"
        self._local_name = host if self.is_local else None

    def link(self, token: str) -> str:
        """The address that lets a browser in."""
        return f"{self.url}/?{urlencode({'token': token})}"

    def run(self, app: ASGIApp, access: Access, observer: Observer | None = None) -> None:
        """Until Ctrl-C."""
        run_app(Guard(app, access, self._local_name, observer), self._listener)


def listen(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        listener = socket.create_server(address, family=family)
    except socket.gaierror, UnicodeError:
        raise TextcatError(f"'{host}' is not an address; check --host") from None
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise TextcatError(f"port {port} is in use; choose another with --port") from None
        reason = str(error.strerror).partition(" (while")[0].rstrip(".")
        raise TextcatError(
            f"cannot listen on {host} port {port}: {reason}; check --host and --port"
        ) from None
    # Without this, a response's body can wait 40 ms for its header to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run_app(app: ASGIApp, listener: socket.socket) -> None:
    """Until Ctrl-C. Requests are not logged: an address or a broken upload may hold text."""
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)
    config = uvicorn.Config(
        app,
        log_level="error",
        access_log=False,
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
    )
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
