"""The command line's entry: which commands there are, their help, and how they end."""

import gc
import os
import sys
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from textcat.atomic import NO_ROOM
from textcat.cli.terminal import flush_results, note, open_streams
from textcat.errors import OptionError, TextcatError
from textcat.installation import __version__

# Each is the function of that name in the module of that name. Those modules import nothing
# heavy at the top, so that --help is instant.
COMMANDS = (
    *("train", "classify", "label", "teach", "evaluate", "inspect", "audit"),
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


class QuickToParse:
    """Typer converts every value with pydantic, whose import makes a cold `classify` half as slow
    again. Defaults, words and paths need no check.
    """

    def parse_args(self: Any, ctx: Any, args: list[str]) -> list[str]:
        for parameter in self.get_params(ctx):
            parameter.process_value = partial(self._converted, parameter)
        return super().parse_args(ctx, args)  # type: ignore[misc]

    @staticmethod
    def _converted(parameter: Any, ctx: Any, value: Any) -> Any:
        kind = parameter.type_descriptor
        if value is parameter.default and not parameter.required:
            return value
        if value and kind.item_type in (str, Path):
            return list(map(kind.item_type, value)) if kind.is_variadic else kind.item_type(value)
        return type(parameter).process_value(parameter, ctx, value)


class Group(QuickToParse, TyperGroup):
    pass


class Command(QuickToParse, TyperCommand):
    """Shows --help with options in groups, and without typer's braces and numeric ranges."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [piece.strip("{}") for piece in super().collect_usage_pieces(ctx)]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        """An option's group is its `rich_help_panel`."""
        groups: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        parameters: list[Any] = self.get_params(ctx)
        for parameter in parameters:
            if parameter.param_type_name == "argument":
                groups["Arguments"].append((parameter.metavar, parameter.help))
            else:
                title = parameter.rich_help_panel or "Options"
                groups.setdefault(title, []).append(_describe(parameter))
        for title, rows in groups.items():
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows, col_max=24)


def _describe(option: Any) -> tuple[str, str]:
    names = ", ".join(sorted(option.opts, key=len))
    if option.is_flag:
        return names, option.help
    default = option.default if option.show_default is True else option.show_default
    text = f"{option.help} Default: {default}." if default or option.default == 0 else option.help
    return f"{names} {option.metavar}", text


def build_app(words: list[str]) -> typer.Typer:
    app = typer.Typer(
        cls=Group,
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
    results = sys.stdout  # if it breaks, typer hides that behind a wrapper
    words = expand_patterns(sys.argv[1:]) if sys.platform == "win32" else sys.argv[1:]
    try:
        try:
            build_app(words)(words, prog_name="textcat")
        finally:
            flush_results(results)
    except BrokenPipeError:
        sys.exit(1)  # the reader has what it wanted
    except (TextcatError, OSError, MemoryError, ImportError) as error:
        note(f"error: {explained(error)}")
        sys.exit(2 if isinstance(error, OptionError) else 1)
    finally:
        gc.freeze()  # spares the last collection, which takes a quarter of a second after training


def expand_patterns(words: list[str]) -> list[str]:
    """Expand `~`, `*` and `?`, which Windows shells leave to the program.

    Typer would also expand brackets, and so read report1.pdf when given report[1].pdf.
    """
    from glob import glob

    expanded = []
    for word in words:
        if word.startswith(("~/", "~\\")):
            word = os.path.expanduser(word)  # noqa: PTH111
        is_pattern = "*" in word or "?" in word
        matches = glob(word.replace("[", "[[]"), recursive=True) if is_pattern else []  # noqa: PTH207
        expanded += sorted(matches) or [word]
    return expanded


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
