"""`textcat teach`."""

import getpass
import os
import secrets
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Annotated

from typer import Option

from textcat.cli import options
from textcat.cli.label import Inputs
from textcat.cli.reading import with_read_options
from textcat.cli.serve import TOKEN, Port
from textcat.cli.terminal import note, progress_bar
from textcat.cli.train import Language, Teacher
from textcat.corpus.options import ReadOptions
from textcat.corpus.wording import counted
from textcat.installation import require_extra

AnswersFile = Annotated[
    Path, Option(metavar="FILE", help="Where answers are kept, and taken up again.")
]
Host = Annotated[
    str, Option(metavar="ADDRESS", help="Listen here; 0.0.0.0 lets other machines use the link.")
]


@with_read_options
def teach(
    inputs: Inputs,
    *,
    topics: options.Topics = None,
    answers: AnswersFile = Path("answers.jsonl"),
    model: options.ModelPath = options.DEFAULT_MODEL,
    teacher: Teacher = None,
    language: Language = None,
    host: Host = "127.0.0.1",
    port: Port = 8001,
    reading: ReadOptions,
) -> None:
    """Label documents on a web page, while a model learns from you.

    \b
    Examples:
      textcat teach inbox/ --topics topics.txt
      textcat teach tickets.xlsx --teacher Xenova/all-MiniLM-L6-v2
      textcat teach inbox.mbox -m tickets.textcat --answers inbox-answers.jsonl
    """
    require_extra("serve", "fastapi", "uvicorn")
    from textcat.jobs.teach.job import TeachRequest, teaching
    from textcat.web.guard import Access
    from textcat.web.server import Server
    from textcat.web.teach import create_app

    request = TeachRequest(inputs, model, topics, answers, teacher, reading, language)
    token = os.environ.get(TOKEN, "").strip() or secrets.token_urlsafe(24)
    with ExitStack() as stack:
        with progress_bar() as progress:
            job = stack.enter_context(teaching(request, note, progress))
        server = Server(host, port)
        if count := len(job.session.snapshot().answers):
            note(f"Going on from {counted(count, 'answer')}")
        note(f"Answers go to {answers}, and the model to {job.file.path}. Ctrl-C stops it.")
        if not server.is_local:
            note("Others need this machine's name in the link. Nothing is encrypted on the way.")
        note(f"Open {server.link(token)}")
        server.run(create_app(job, user_name()), Access(token))
    count = len(job.session.snapshot().answers)
    note(f"Stopped with {counted(count, 'answer')}; the same command goes on from here.")
    if job.saved is not None:
        note(f"{job.file.path} has learned from {job.saved:,} of them.")


def user_name() -> str:
    with suppress(OSError, KeyError, ImportError):  # a container's user may have none
        return getpass.getuser()
    return ""
