"""The `signlab` command. A subcommand's module is imported only when it runs."""

import logging
import sys
from importlib import import_module
from typing import Any

import click

from signlab_engine.errors import SignlabError

COMMANDS = ("build", "serve", "new", "train", "evaluate", "predict", "reproduce")


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (SignlabError, OSError) as error:
            raise click.ClickException(str(error)) from error
        except click.UsageError as error:
            raise click.UsageError(error.format_message()) from error  # one line, without usage


@click.group(cls=Commands)
@click.version_option(package_name="signlab")
def main() -> None:
    """Build an explorable explainer of a picture classifier."""
    log = logging.getLogger("signlab")
    log.handlers, log.propagate = [logging.StreamHandler(sys.stderr)], False
    log.setLevel(logging.INFO)
