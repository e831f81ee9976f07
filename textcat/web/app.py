"""The routes of `serve`."""

from typing import Annotated, Any

from fastapi import FastAPI, Query, Request, Response, UploadFile
from fastapi.responses import PlainTextResponse
from pydantic import ValidationError
from starlette.formparsers import MultiPartParser
from starlette.types import Receive, Scope, Send

from textcat.categorizer import Categorizer
from textcat.errors import TextcatError
from textcat.jobs.documents import Documents
from textcat.web.base import STATIC, base_app, json_response, malformed, refusal
from textcat.web.guard import Access
from textcat.web.limits import MAX_UPLOAD
from textcat.web.metrics import MEDIA_TYPE, ServerMetrics
from textcat.web.schema import Answer, Document, Options, Question, Refusal
from textcat.web.service import ServedModel, Service

FILES = {"/": STATIC / "index.html"} | {
    f"/{path.name}": path for path in STATIC.iterdir() if path.suffix in (".js", ".css")
}
PATHS = {"/", "/classify", "/classify/file", "/extract", "/health", "/metrics", "/model"}
QUESTION = {
    "required": True,
    "content": {"application/json": {"schema": Question.model_json_schema()}},
}


def access(token: str | None) -> Access:
    """A load balancer's health check needs no token."""
    uploads = dict.fromkeys(("/classify/file", "/extract"), MAX_UPLOAD)
    return Access(token, {"/health"}, body_limits=uploads)


class App:
    """The ASGI app."""

    def __init__(self, categorizer: Categorizer, ocr: str | None = None) -> None:
        self.metrics = ServerMetrics(categorizer, PATHS)
        self._service = Service(ServedModel(categorizer), self.metrics, ocr)
        self._routes = self._make_routes()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # FastAPI's layers cost more than a short text's answer, and this route needs none of them.
        if scope.get("path") == "/classify" and scope["method"] == "POST":
            response = await self.classify(Request(scope, receive))
            await response(scope, receive, send)
        else:
            await self._routes(scope, receive, send)

    def take_up(self, categorizer: Categorizer) -> None:
        """Answer later requests with this model. Call it off the event loop: it takes a while."""
        self._service.served = ServedModel(categorizer)
        self.metrics.follow(categorizer)

    async def classify(self, request: Request) -> Response:
        """One answer for each text, in order."""
        try:
            # One pass parses and checks the body, whatever its type is said to be.
            question = Question.model_validate_json(await request.body(), strict=True)
            documents, client = Documents(question.texts, {}), request.receive
            return json_response(
                await self._service.classify(question.answer_ids(), documents, question, client)
            )
        except ValidationError as error:
            return malformed(error.errors(include_input=False))
        except TextcatError as error:
            return refusal(str(error))

    def _make_routes(self) -> FastAPI:
        # An upload is read whole anyway, so it need never touch a disk, which may be full.
        MultiPartParser.spool_max_size = MAX_UPLOAD
        refused = {"4XX": {"model": Refusal, "description": "The request was refused."}}
        app, service = base_app(FILES, responses=refused), self._service
        extra = {"requestBody": QUESTION}
        app.post("/classify", response_model=list[Answer], openapi_extra=extra)(self.classify)

        @app.post("/classify/file", response_model=list[Answer])
        async def classify_file(
            request: Request, file: UploadFile, options: Annotated[Options, Query()]
        ) -> Response:
            """One answer for each document in the file. Its name gives the format and the id."""
            name, client = file.filename or "", request.receive
            found = await service.extract(await file.read(), name, client)
            ids = [one.id_in(name) for one in found]
            return json_response(await service.classify(ids, Documents.of(found), options, client))

        @app.post("/extract", response_model=list[Document])
        async def extract(request: Request, file: UploadFile) -> Response:
            """The text of each document in the file."""
            name = file.filename or ""
            found = await service.extract(await file.read(), name, request.receive)
            return json_response(
                [
                    {
                        "id": one.id_in(name),
                        "status": one.status,
                        "reason": one.reason,
                        "text": one.text,
                    }
                    for one in found
                ]
            )

        @app.get("/health", response_model=dict[str, str])
        async def health() -> Response:
            """That the server is up, and the checksum of its model."""
            return json_response({"status": "ok", "model": service.served.identity})

        @app.get("/model", response_model=dict[str, Any])
        async def about_model() -> Response:
            """What `textcat inspect MODEL --json` prints."""
            return json_response(service.served.facts)

        @app.get("/page.json", include_in_schema=False)
        async def for_the_page() -> Response:
            served = service.served
            facts, names = served.facts, served.facts["names"]
            return json_response(
                {
                    "checksum": served.identity,
                    "documents": facts["documents"],
                    "probabilities": served.categorizer.model.scorer.calibrated,
                    "topics": [{"label": id, "name": names.get(id, id)} for id in facts["labels"]],
                }
            )

        @app.get("/metrics", response_class=PlainTextResponse)
        async def metrics() -> Response:
            """Counts of requests and answers, and drift, for Prometheus."""
            return Response(self.metrics.exposition(), media_type=MEDIA_TYPE)

        return app
