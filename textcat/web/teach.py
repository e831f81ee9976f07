"""The routes of the teaching page. Whatever may hold a document's words travels in a body."""

import json
from typing import Annotated, Any, Literal

from fastapi import FastAPI, Response
from pydantic import BaseModel, Field

from textcat.jobs.teach import views
from textcat.jobs.teach.job import TeachJob
from textcat.jobs.teach.session import Question
from textcat.web.base import STATIC, base_app, json_response

PAGE = STATIC / "teach"
FILES = {"/": PAGE / "index.html"} | {
    f"/{path.name}": path for path in PAGE.iterdir() if path.suffix in (".js", ".css")
}
Short = Annotated[str, Field(max_length=2000)]
Asked = Literal["random", "chosen", "searched"]


class Visit(BaseModel):
    browser: Short


class Asking(Visit):
    only_random: bool = False


class Opening(Visit):
    hash: Short
    asked: Asked = "searched"


class GivenAnswer(BaseModel):
    hash: Short
    labels: list[Short] | None
    asked: Asked = "searched"
    skipped: bool = False
    by: Short = ""


class Search(BaseModel):
    among: Literal["documents", "answers", "may-need"]
    query: Short = ""
    topic: Short | None = None
    skip: int = Field(0, ge=0, le=10**7)


class TopicChange(BaseModel):
    """With no `id` it adds a topic, with `into` it merges one, and otherwise it renames one."""

    id: Short | None = None
    name: Short = ""
    description: Short = ""
    into: Short | None = None


class Sheet(BaseModel):
    format: Literal["xlsx", "csv"] = "xlsx"
    precision: float = Field(0.9, ge=0, le=1)


def create_app(job: TeachJob, user: str) -> FastAPI:
    """`user` signs the answers of those who give no name."""
    app, session, trainer = base_app(FILES, openapi_url=None), job.session, job.trainer

    @app.post("/status")
    def status(visit: Visit) -> Response:
        session.keep(visit.browser)
        return _json(job.status() | {"user": user})

    @app.post("/next")
    def next_question(asking: Asking) -> Response:
        question = session.next(asking.browser, asking.only_random)
        return _json(question and views.question_view(trainer, question))

    @app.post("/leave")
    def leave(browser: str) -> Response:
        session.release(browser)
        return _json(None)

    @app.post("/document")
    def document(opening: Opening) -> Response:
        question = Question(opening.hash, opening.asked)
        if question.asked != "searched":
            session.keep(opening.browser, question)
        return _json(views.question_view(trainer, question))

    @app.post("/answer")
    def answer(given: GivenAnswer) -> Response:
        by = given.by.strip() or user
        before = session.answer(given.hash, given.labels, by, given.asked, given.skipped)
        return _json({"labels": before.labels, "skipped": before.skipped})

    @app.post("/search")
    def search(asked: Search) -> Response:
        if asked.among == "answers":
            return _json(views.past_answers(session, asked.query, asked.topic, asked.skip))
        if asked.among == "may-need":
            return _json(views.may_need(trainer, asked.topic or "", asked.skip))
        return _json(views.search(trainer, asked.query, asked.topic, asked.skip))

    @app.get("/topics")
    def topics() -> Response:
        return _json({"version": session.topics_version, "topics": views.topics_view(session)})

    @app.post("/topics")
    def change_topic(change: TopicChange) -> Response:
        if change.id is None:
            return _json(session.add_topic(change.name, change.description))
        if change.into is None:
            return _json(session.rename_topic(change.id, change.name, change.description))
        return _json(session.merge_topic(change.id, change.into))

    @app.post("/save")
    def save() -> Response:
        return _json(trainer.train_full().answers)

    @app.post("/spreadsheet")
    def spreadsheet(sheet: Sheet) -> Response:
        content = job.spreadsheet(f".{sheet.format}", sheet.precision)
        return Response(content, media_type="application/octet-stream")

    return app


def _json(value: Any) -> Response:
    try:
        return json_response(value)
    except TypeError:  # a document with half a surrogate pair
        return Response(json.dumps(value), media_type="application/json")
