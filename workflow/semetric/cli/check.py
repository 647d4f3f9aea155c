"""`semetric check`: everything that would stop a run or weaken it, in one pass."""

import click


@click.command("check")
@click.argument("config")
def command(config: str) -> None:
    """Show how CONFIG's inputs are read, and every problem with them, at once."""
    from semetric.cli.findings import check_config

    findings = check_config(config)
    click.echo(findings.text())
    raise SystemExit(1 if findings.errors else 0)
