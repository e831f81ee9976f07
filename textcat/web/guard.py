"""The checks that every request to any of the apps must pass, and the headers of every response."""

import sys
import traceback
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import sha256
from hmac import compare_digest
from ipaddress import ip_address
from time import perf_counter
from urllib.parse import urlsplit

from starlette.datastructures import QueryParams
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, cookie_parser
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from textcat.corpus.extract.limits import MB

MAX_JSON = 16 * MB

CLIENT_LEFT = 499  # nginx's status for a request that nobody waited for

Observer = Callable[[str, int, float], None]  # is told each request's path, status and seconds
RawHeaders = list[tuple[bytes, bytes]]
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


@dataclass(frozen=True)
class Access:
    """Who may use an app, and how much they may send.

    A program sends `token` as a bearer token. A browser opens a link that ends in `?token=...`,
    and is given a cookie for the page's own requests.
    """

    token: str | None = field(default=None, repr=False)
    public: Collection[str] = ()  # paths that need no token
    body_limit: int = MAX_JSON
    body_limits: Mapping[str, int] = field(default_factory=dict)  # of paths that have their own


class Guard:
    def __init__(
        self, app: ASGIApp, access: Access, local_name: str | None, observer: Observer | None = None
    ) -> None:
        """`local_name` is what a server on loopback was told to listen on; None elsewhere."""
        self._app, self._access, self._local_name = app, access, local_name
        self._observer = observer
        self._token = (access.token or "").encode(errors="replace")
        # A browser shares a host's cookies among its ports, so each token has a cookie of its own.
        digest = sha256(self._token).hexdigest()
        self._cookie_name, self._cookie = f"textcat-{digest[:8]}", digest[8:]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        limit = self._access.body_limits.get(scope["path"], self._access.body_limit)
        received, added, status, start = 0, SAFETY_HEADERS, CLIENT_LEFT, perf_counter()

        async def receive_within_limit() -> Message:
            # A chunked body does not declare its length.
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise _too_large(limit)
            return message

        async def send_safely(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], *added]
            await send(message)

        try:
            added = self._admit(scope, limit)
            await self._app(scope, receive_within_limit, send_safely)
        except HTTPException as refusal:
            response = JSONResponse(
                {"detail": refusal.detail}, refusal.status_code, refusal.headers
            )
            await response(scope, receive, send_safely)
        except ClientDisconnect:
            pass
        except Exception as error:
            # The error's message might quote a document: leave it out.
            frames = "".join(traceback.format_tb(error.__traceback__))
            print(f"error: a request failed with {type(error).__name__}\n{frames}", file=sys.stderr)
            if status == CLIENT_LEFT:  # the app has not answered 500 itself
                response = JSONResponse({"detail": "the server failed; its log says where"}, 500)
                await response(scope, receive, send_safely)
        if self._observer:
            self._observer(scope["path"], status, perf_counter() - start)

    def _admit(self, scope: Scope, limit: int) -> RawHeaders:
        """Refuses the request, or returns the headers to add to its response."""
        headers, added = dict(scope["headers"]), SAFETY_HEADERS
        if self._local_name and not _is_local(headers.get(b"host", b""), self._local_name):
            raise HTTPException(400, "the Host header names another machine; use localhost")
        if scope["method"] not in ("GET", "HEAD") and _is_from_another_site(headers):
            raise HTTPException(403, "pages on other sites may not use this server")
        if self._token and scope["path"] not in self._access.public:
            added = self._authenticate(scope, headers)
        if int(headers.get(b"content-length", 0)) > limit:
            raise _too_large(limit)
        return added

    def _authenticate(self, scope: Scope, headers: dict[bytes, bytes]) -> RawHeaders:
        scheme, _, given = headers.get(b"authorization", b"").partition(b" ")
        if scheme.lower() == b"bearer" and compare_digest(given.strip(), self._token):
            return SAFETY_HEADERS
        cookies = cookie_parser(headers.get(b"cookie", b"").decode("latin-1"))
        if compare_digest(cookies.get(self._cookie_name, "").encode(), self._cookie.encode()):
            return SAFETY_HEADERS
        if compare_digest(
            QueryParams(scope["query_string"]).get("token", "").encode(), self._token
        ):
            cookie = f"{self._cookie_name}={self._cookie}; Path=/; HttpOnly; SameSite=Strict"
            return [*SAFETY_HEADERS, (b"set-cookie", cookie.encode())]
        raise HTTPException(
            401,
            "this server needs its token: open the link that ends in ?token=..., "
            "or send the header `Authorization: Bearer TOKEN`",
            {"www-authenticate": "Bearer"},
        )


def _too_large(limit: int) -> HTTPException:
    return HTTPException(413, f"the request is over the limit of {limit / MB:g} MB; send less")


@lru_cache(16)
def _is_local(host: bytes, local_name: str) -> bool:
    """A site that points its own name at 127.0.0.1 still has to send that name."""
    try:
        name = urlsplit(f"//{host.decode()}").hostname or ""
        return name in ("localhost", local_name.lower()) or ip_address(name).is_loopback
    except ValueError:
        return False


def _is_from_another_site(headers: dict[bytes, bytes]) -> bool:
    if site := headers.get(b"sec-fetch-site"):
        return site not in (b"same-origin", b"none")
    origin = headers.get(b"origin")
    return origin is not None and origin.partition(b"://")[2] != headers.get(b"host")
