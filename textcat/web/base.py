"""What the apps have in common: their pages' files, and answers and refusals in JSON."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import orjson
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError

from textcat.errors import TextcatError
from textcat.installation import __version__

STATIC = Path(__file__).with_name("static")
SHARED_FILES = {"/theme.css": STATIC.parents[1] / "theme.css", "/icon.svg": STATIC / "icon.svg"}
# Not from `mimetypes`: on Windows it reads the registry, where .js is often text/plain.
MEDIA_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
}


def base_app(files: Mapping[str, Path], **settings: Any) -> FastAPI:
    """An app that serves `files` by their URLs, with the theme and the icon, and that answers a
    TextcatError with 422. `settings` are FastAPI's.
    """
    app = FastAPI(
        title="textcat",
        version=__version__,
        docs_url=None,  # both of FastAPI's documentation pages load from a CDN
        redoc_url=None,
        exception_handlers={RequestValidationError: _malformed, TextcatError: _impossible},
        generate_unique_id_function=lambda route: route.name,
        **settings,
    )
    for url, path in {**SHARED_FILES, **files}.items():
        _add_file(app, url, path.read_bytes(), MEDIA_TYPES[path.suffix])
    return app


def json_response(value: object, status: int = 200) -> Response:
    content = orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY)
    return Response(content, status, media_type="application/json")


def refusal(detail: str) -> Response:
    return json_response({"detail": detail}, 422)


def malformed(errors: Sequence[Any]) -> Response:
    """Given pydantic's errors. FastAPI's own answer would send the whole input back."""
    place = ".".join(map(str, errors[0]["loc"]))[:100] or "body"
    return refusal(f"{place}: {errors[0]['msg']}")


def _add_file(app: FastAPI, url: str, content: bytes, media_type: str) -> None:
    async def send(request: Request) -> Response:
        return Response(content, media_type=media_type)

    app.add_route(url, send)


async def _malformed(request: Request, error: RequestValidationError) -> Response:
    return malformed(error.errors())


async def _impossible(request: Request, error: TextcatError) -> Response:
    return refusal(str(error))
