"""The `fake-cursor-agent` command."""

from pathlib import Path

import click


class Trouble(click.ClickException):
    exit_code = 2


@click.group()
@click.version_option(package_name="cursor-conformance")
def main() -> None:
    """A scriptable stand-in for Cursor's CLI."""


@main.command()
@click.argument("directory", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--script", type=click.Path(path_type=Path), help="What the model does, in YAML.")
@click.option("--cli-version", metavar="V", help="The version to play.  [default: the newest]")
def install(directory: Path, script: Path | None, cli_version: str | None) -> None:
    """Write the executables DIR/cursor-agent and DIR/agent."""
    from .documents import DocumentError
    from .installation import FakeCursorAgent, InstallError

    try:
        fake = FakeCursorAgent(directory, script, cli_version)
    except (DocumentError, InstallError, OSError) as error:
        raise Trouble(str(error)) from None
    click.echo(f"Installed {fake.path}; put its folder first on PATH.")


@main.command()
def versions() -> None:
    """List the CLI versions that the fake can play."""
    from . import profiles

    click.echo("\n".join(profiles.versions()))


@main.command()
@click.option("--account", help="The kind of account, such as free, ultra or enterprise.")
@click.option("--remove", metavar="FIELD", help="A dotted path to leave out.")
@click.option("--rename", metavar="FIELD", help="A dotted path to rename.")
@click.option("--retype", metavar="FIELD", help="A dotted path to give another type.")
@click.option("--error", help="unauthenticated, server, redirect or html.")
def serve_usage(**plan: str | None) -> None:
    """Serve the usage endpoint on loopback, and print its URL."""
    import signal

    from .documents import DocumentError
    from .usage_server import UsageServer

    with UsageServer() as server:
        try:
            server.serve({key: value for key, value in plan.items() if value})
        except DocumentError as error:
            raise Trouble(str(error)) from None
        click.echo(server.url)
        signal.pause()
