"""The `gnet` command. Its modules import nothing heavy until a command runs."""

import io
import sys
import warnings
from typing import Annotated, Any

import typer

import gnet
from gnet.cli import networks, results, selection
from gnet.errors import DivergenceError, GnetWarning, InputError, MissingExtraError

app = typer.Typer(
    help="Find the genes that predict an outcome, and infer gene networks.",
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    add_completion=False,
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    selection.select,
    results.predict,
    networks.network,
    results.sample,
    results.evaluate,
):
    app.command()(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"gnet {gnet.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass


def main(arguments: list[str] | None = None) -> None:
    shown: set[str] = set()
    if isinstance(sys.stdout, io.TextIOWrapper):  # gene names must not crash an ASCII terminal
        sys.stdout.reconfigure(errors="backslashreplace")

    def show(message: Any, category: type[Warning], *_: Any) -> None:
        if str(message) not in shown:
            shown.add(str(message))
            print(f"{'note' if category is GnetWarning else 'warning'}: {message}", file=sys.stderr)

    with warnings.catch_warnings():
        warnings.showwarning = show  # type: ignore[assignment]
        try:
            app(arguments, prog_name="gnet")
        except (InputError, MissingExtraError, DivergenceError, OSError) as error:
            print(f"error: {error}", file=sys.stderr)
            sys.exit(2)
        except MemoryError:
            sys.exit("error: out of memory. Use fewer genes (--top-variable), or set --memory.")
