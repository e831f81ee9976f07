"""The command line's entry: which commands there are, and how they end."""

import gc
import os
import sys
from importlib import import_module
from typing import Annotated

import typer

from textcat.atomic import NO_ROOM
from textcat.cli.help import Command
from textcat.cli.streams import flush_results, open_streams
from textcat.cli.terminal import note
from textcat.errors import OptionError, TextcatError
from textcat.installation import __version__

# Each is the function of that name in the module of that name. Those modules import nothing
# heavy at the top, so that --help is instant.
COMMANDS = (
    *("train", "classify", "label", "evaluate", "inspect", "audit"),
    *("serve", "compare", "reproduce", "fetch"),
)


def show_version(wanted: bool) -> None:
    if wanted:
        print(f"textcat {__version__}")
        raise typer.Exit


def textcat(
    version: Annotated[
        bool,
        typer.Option("--version", callback=show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Learn topics from labelled documents, then label new ones.

    \b
    Examples:
      textcat train reuters/
      textcat classify doc.txt
      textcat label folder/ -o labels.csv
    """


def build_app(words: list[str]) -> typer.Typer:
    app = typer.Typer(
        callback=textcat,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name in [word for word in words[:1] if word in COMMANDS] or COMMANDS:
        app.command(name, cls=Command)(getattr(import_module(f"textcat.cli.{name}"), name))
    return app


def main() -> None:
    # textcat spreads its own work over the cores; BLAS threads would only break the --jobs bound.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[variable] = "1"
    # Imports and batches make many objects and few cycles.
    gc.set_threshold(100_000)
    open_streams()
    try:
        try:
            build_app(sys.argv[1:])(prog_name="textcat")
        finally:
            flush_results()
    except BrokenPipeError:
        sys.exit(1)  # the reader has what it wanted
    except (TextcatError, OSError, MemoryError, ImportError) as error:
        note(f"error: {explained(error)}")
        sys.exit(2 if isinstance(error, OptionError) else 1)
    finally:
        gc.freeze()  # spares the last collection, which takes a quarter of a second after training


def explained(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "out of memory; lower --jobs, or use a machine with more"
    if isinstance(error, ImportError):
        return f"cannot load a library ({error}); allow more memory, or install textcat again"
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, OSError) and error.errno in NO_ROOM:
        # Every other file is written by code that names it.
        return (
            f"{error.strerror}; make room for standard output, "
            "or set NUMBA_CACHE_DIR to a folder with room for compiled code"
        )
    return str(error)
