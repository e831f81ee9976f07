"""A command's --help: options in groups, without typer's braces and numeric ranges."""

from typing import Any

from typer.core import TyperCommand


class Command(TyperCommand):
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
