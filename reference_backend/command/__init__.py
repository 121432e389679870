"""The `cursor-backend` command."""

import click

from . import broadcast, describe, doctor, models, run, status, usage


@click.group(
    commands=[
        run.run,
        describe.describe,
        broadcast.broadcast,
        models.models,
        status.status,
        doctor.doctor,
        usage.usage,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="cursor-conformance")
def main() -> None:
    """Drive Cursor's CLI.

    Every command takes --json. It exits with 0 if all holds, 1 for a finding or a failed turn, and
    2 for wrong use.
    """
