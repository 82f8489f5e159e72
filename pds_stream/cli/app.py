"""The `pds-stream` command. A subcommand's module is imported only when it is needed."""

import importlib
import pkgutil
from typing import Any

import click

from pds_stream.cli import commands
from pds_stream.cli.terminal import plain
from pds_stream.errors import PdsError


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{commands.__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when a reader such as `head` has had enough.
        except (PdsError, OSError) as error:
            raise click.ClickException(plain(str(error), keep_lines=True)) from None


@click.group("pds-stream", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="pds-stream")
def main() -> None:
    """Reports and decisions in, recommendations out. Start with `pds-stream replay haiyan`."""
