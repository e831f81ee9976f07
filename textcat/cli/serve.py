"""`textcat serve`."""

import os
from typing import TYPE_CHECKING, Annotated

from typer import Option

from textcat.cli import options
from textcat.cli.reading import Ocr, OcrLanguage
from textcat.cli.terminal import note
from textcat.corpus.options import ReadOptions
from textcat.errors import OptionError
from textcat.installation import require_extra

if TYPE_CHECKING:
    from textcat.categorizer import Categorizer

TOKEN = "TEXTCAT_TOKEN"

Host = Annotated[
    str,
    Option(
        metavar="ADDRESS", help=f"Listen here; 0.0.0.0 lets in other machines that send ${TOKEN}."
    ),
]
Port = Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes any free port.")]


def serve(
    model: options.ModelPath = options.DEFAULT_MODEL,
    host: Host = "127.0.0.1",
    port: Port = 8000,
    ocr: Ocr = None,
    ocr_language: OcrLanguage = None,
) -> None:
    """Serve a web page and a JSON API that classify text and files.

    \b
    Examples:
      textcat serve
      textcat serve -m tickets.textcat --port 8080
    """
    require_extra("serve", "fastapi", "uvicorn", "python_multipart", "prometheus_client")
    from textcat.web.app import App, access
    from textcat.web.reload import WatchedModelFile
    from textcat.web.server import Server

    file = WatchedModelFile(model)
    loaded = file.load()
    languages = ReadOptions(ocr=bool(ocr), ocr_language=ocr_language).ocr_languages
    server, token = Server(host, port), os.environ.get(TOKEN, "").strip()
    if not (server.is_local or token):
        raise OptionError(
            f"--host {host} lets other machines in; set {TOKEN} to a long random secret, "
            "which they must send as a bearer token"
        )
    app = App(loaded, languages)
    del loaded  # or its memory would outlive its use

    def take_up(categorizer: Categorizer) -> None:
        app.take_up(categorizer)
        note(f"Took up the new {model}, with checksum {categorizer.model.identity}")

    def refuse(problem: str) -> None:
        app.metrics.count_refusal()
        note(f"Still serving the earlier model: {problem}")

    file.watch(take_up, refuse)
    note(f"Serving {model} at {server.url} (Ctrl-C stops it)")
    if token:
        note(f"Requests need ${TOKEN} as a bearer token. For the page, add /?token= and its value.")
    server.run(app, access(token), app.metrics.count_request)
