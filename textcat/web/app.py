"""The routes."""

from pathlib import Path
from typing import Annotated, Any

import orjson
from fastapi import FastAPI, Query, Request, Response, UploadFile
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.formparsers import MultiPartParser

from textcat.categorizer import Categorizer
from textcat.errors import TextcatError
from textcat.installation import __version__
from textcat.jobs.describe import describe_model
from textcat.jobs.documents import Documents
from textcat.web.guard import MAX_UPLOAD
from textcat.web.schema import Answer, Document, Options, Question, Refusal
from textcat.web.service import Service

STATIC = Path(__file__).with_name("static")
FILES = {
    "/": (STATIC / "index.html", "text/html"),
    "/page.js": (STATIC / "page.js", "text/javascript"),
    "/results.js": (STATIC / "results.js", "text/javascript"),
    "/page.css": (STATIC / "page.css", "text/css"),
    "/theme.css": (STATIC.parents[1] / "theme.css", "text/css"),
    "/icon.svg": (STATIC / "icon.svg", "image/svg+xml"),
}
QUESTION = {
    "required": True,
    "content": {"application/json": {"schema": Question.model_json_schema()}},
}


def create_app(categorizer: Categorizer, ocr: str | None = None) -> FastAPI:
    categorizer.warm_up()
    # An upload is read whole anyway, so it need never touch a disk, which may be full.
    MultiPartParser.spool_max_size = MAX_UPLOAD
    app = FastAPI(
        title="textcat",
        version=__version__,
        docs_url=None,  # both of FastAPI's documentation pages load from a CDN
        redoc_url=None,
        responses={"4XX": {"model": Refusal, "description": "The request was refused."}},
        exception_handlers={RequestValidationError: _malformed, TextcatError: _impossible},
        generate_unique_id_function=lambda route: route.name,
    )
    service, facts = Service(categorizer, ocr), describe_model(categorizer)

    # The body is read here, not by FastAPI: one pass parses and checks it, whatever its type says.
    @app.post("/classify", response_model=list[Answer], openapi_extra={"requestBody": QUESTION})
    async def classify(request: Request) -> Response:
        """One answer for each text, in order. Ids count from 1."""
        try:
            question = Question.model_validate_json(await request.body(), strict=True)
        except ValidationError as error:
            raise RequestValidationError(error.errors(include_input=False)) from None
        ids = range(1, len(question.texts) + 1)
        return _json(await service.classify(ids, Documents(question.texts, {}), question))

    @app.post("/classify/file", response_model=list[Answer])
    async def classify_file(file: UploadFile, options: Annotated[Options, Query()]) -> Response:
        """One answer for each document in the file. Its name gives the format and the id."""
        return _json(await service.classify_file(await file.read(), file.filename or "", options))

    @app.post("/extract", response_model=list[Document])
    async def extract(file: UploadFile) -> Response:
        """The text of each document in the file."""
        name = file.filename or ""
        return _json(
            [
                {
                    "id": one.id_in(name),
                    "status": one.status,
                    "reason": one.reason,
                    "text": one.text,
                }
                for one in await service.extract(await file.read(), name)
            ]
        )

    @app.get("/health", response_model=dict[str, str])
    async def health() -> Response:
        """That the server is up, and the checksum of its model."""
        return _json({"status": "ok", "model": categorizer.model.identity})

    @app.get("/model", response_model=dict[str, Any])
    async def about_model() -> Response:
        """What `textcat inspect MODEL --json` prints."""
        return _json(facts)

    for url, (path, media_type) in FILES.items():
        _add_file(app, url, path.read_bytes(), media_type)
    return app


def _add_file(app: FastAPI, url: str, content: bytes, media_type: str) -> None:
    async def send(request: Request) -> Response:
        return Response(content, media_type=media_type)

    app.add_route(url, send)


def _json(value: object, status: int = 200) -> Response:
    content = orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY)
    return Response(content, status, media_type="application/json")


async def _malformed(request: Request, error: RequestValidationError) -> Response:
    """FastAPI's own answer would send the whole input back."""
    first = error.errors()[0]
    place = ".".join(map(str, first["loc"]))[:100] or "body"
    return _json({"detail": f"{place}: {first['msg']}"}, 422)


async def _impossible(request: Request, error: TextcatError) -> Response:
    return _json({"detail": str(error)}, 422)
