"""The `gnet` command. A subcommand's module is imported only when it is used."""

import io
import sys
from importlib import import_module

import click

from gnet._version import __version__

COMMANDS = {
    "select": ("selection", "Find the genes that predict an outcome."),
    "predict": ("cohorts", "Apply a saved fit or signature to new samples."),
    "score": ("cohorts", "Measure a saved fit or signature on another cohort."),
    "network": ("networks", "Infer a gene network."),
    "rank": ("ranks", "Rank directed edges, as GRNBoost2 does."),
    "modules": ("programs", "Find modules of co-expressed genes."),
    "activities": ("programs", "Score each sample's activity of each regulator."),
    "sample": ("results", "Simulate samples from a saved dependency network."),
    "evaluate": ("results", "Score edges against a known truth."),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, about = COMMANDS[cmd_name]
        command: click.Command = getattr(import_module(f"gnet.cli.{module}"), cmd_name)()
        command.name, command.help = cmd_name, about
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, about) for name, (_, about) in COMMANDS.items()])


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="gnet %(version)s")
def app() -> None:
    """Find the genes that predict an outcome, and infer gene networks."""


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # gene names must not crash an ASCII terminal
        sys.stdout.reconfigure(errors="backslashreplace")
    app(arguments, prog_name="gnet")
