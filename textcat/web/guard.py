"""The limits and checks that every request must pass, and the headers of every response."""

import sys
import traceback
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from textcat.corpus.extract.limits import MB
from textcat.web.schema import Options

# How much one request may cost. docs/serving.md states these.
MAX_JSON = 16 * MB
MAX_UPLOAD = 32 * MB
MAX_TEXTS = 10_000
MAX_EXPLAINED = 32
MAX_HIGHLIGHTED = 200_000  # characters of one text
MAX_TOPICS = 1_000_000

SAFETY_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        b"connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        b"require-trusted-types-for 'script'",
    ),
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-store"),
]


class Guard:
    def __init__(self, app: ASGIApp, local_name: str | None) -> None:
        """`local_name` is what a server on loopback was told to listen on; None elsewhere."""
        self._app = app
        self._local_name = local_name

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        limit = MAX_JSON if scope["path"] == "/classify" else MAX_UPLOAD
        received = 0

        async def receive_within_limit() -> Message:
            # A chunked body does not declare its length.
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise too_large(limit)
            return message

        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *SAFETY_HEADERS]
            await send(message)

        try:
            self._check(scope["method"], headers, limit)
            await self._app(scope, receive_within_limit, send_safely)
        except HTTPException as refusal:
            response = JSONResponse({"detail": refusal.detail}, refusal.status_code)
            await response(scope, receive, send_safely)
        except ClientDisconnect:
            pass
        except Exception as error:
            # The app has answered 500. The error's message might quote a document: leave it out.
            frames = "".join(traceback.format_tb(error.__traceback__))
            print(f"error: a request failed with {type(error).__name__}\n{frames}", file=sys.stderr)

    def _check(self, method: str, headers: Headers, limit: int) -> None:
        if self._local_name and not _is_local(headers.get("host", ""), self._local_name):
            raise HTTPException(400, "the Host header names another machine; use localhost")
        if method == "POST" and _is_from_another_site(headers):
            raise HTTPException(403, "pages on other sites may not use this server")
        if int(headers.get("content-length", 0)) > limit:
            raise too_large(limit)


def too_large(limit: int) -> HTTPException:
    return HTTPException(413, f"the request is over the limit of {limit // MB} MB; send less")


def check_work(texts: int, labels: int, options: Options) -> None:
    most, verb = (MAX_EXPLAINED, "explain") if options.explains else (MAX_TEXTS, "classify")
    if texts > most:
        raise HTTPException(
            413, f"one request may {verb} {most:,} texts, and this has {texts:,}; split it"
        )
    # A low enough threshold assigns every label.
    assigned = options.min_labels if options.threshold is None else options.max_labels or labels
    if texts * min(max(options.top, assigned or 0), labels) > MAX_TOPICS:
        raise HTTPException(
            413,
            f"the answer could list over {MAX_TOPICS:,} topics; "
            "send fewer texts, lower top, or set max_labels",
        )


def _is_local(host: str, local_name: str) -> bool:
    """A site that points its own name at 127.0.0.1 still has to send that name."""
    try:
        name = urlsplit(f"//{host}").hostname or ""
        return name in ("localhost", local_name.lower()) or ip_address(name).is_loopback
    except ValueError:
        return False


def _is_from_another_site(headers: Headers) -> bool:
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = headers.get("origin")
    return origin is not None and origin.partition("://")[2] != headers.get("host")
