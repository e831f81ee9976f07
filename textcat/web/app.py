"""The routes."""

from typing import Annotated, Any

from fastapi import FastAPI, Query, Request, Response, UploadFile
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.formparsers import MultiPartParser

from textcat.categorizer import Categorizer
from textcat.jobs.describe import describe_model
from textcat.jobs.documents import Documents
from textcat.web.base import STATIC, base_app, json_response
from textcat.web.guard import Access
from textcat.web.limits import MAX_UPLOAD
from textcat.web.schema import Answer, Document, Options, Question, Refusal
from textcat.web.service import Service

FILES = {"/": STATIC / "index.html"} | {
    f"/{name}": STATIC / name for name in ("page.js", "results.js", "page.css")
}
QUESTION = {
    "required": True,
    "content": {"application/json": {"schema": Question.model_json_schema()}},
}


def access(token: str | None) -> Access:
    """A load balancer's health check needs no token."""
    return Access(
        token, {"/health"}, body_limits={"/classify/file": MAX_UPLOAD, "/extract": MAX_UPLOAD}
    )


def create_app(categorizer: Categorizer, ocr: str | None = None) -> FastAPI:
    categorizer.warm_up()
    # An upload is read whole anyway, so it need never touch a disk, which may be full.
    MultiPartParser.spool_max_size = MAX_UPLOAD
    refused = {"4XX": {"model": Refusal, "description": "The request was refused."}}
    app = base_app(FILES, responses=refused)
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
        return json_response(await service.classify(ids, Documents(question.texts, {}), question))

    @app.post("/classify/file", response_model=list[Answer])
    async def classify_file(file: UploadFile, options: Annotated[Options, Query()]) -> Response:
        """One answer for each document in the file. Its name gives the format and the id."""
        return json_response(
            await service.classify_file(await file.read(), file.filename or "", options)
        )

    @app.post("/extract", response_model=list[Document])
    async def extract(file: UploadFile) -> Response:
        """The text of each document in the file."""
        name = file.filename or ""
        return json_response(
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
        return json_response({"status": "ok", "model": categorizer.model.identity})

    @app.get("/model", response_model=dict[str, Any])
    async def about_model() -> Response:
        """What `textcat inspect MODEL --json` prints."""
        return json_response(facts)

    return app
