"""`semetric info`: what a model is."""

import click


@click.command("info")
@click.argument("path", metavar="MODEL")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "csv", "json"]),
    default="text",
    show_default=True,
)
def command(path: str, form: str) -> None:
    """Show MODEL's classes, features, method, expected scores and versions."""
    from semetric.cli.output import print_record
    from semetric.tasks.model import load_model

    facts = load_model(path).info()
    if form != "text":
        print_record(facts, form)
        return
    for name, value in facts.items():
        if isinstance(value, list):
            click.echo(f"{name} ({len(value)}): {', '.join(value)}")
        else:
            click.echo(f"{name}: {value:.4g}" if isinstance(value, float) else f"{name}: {value}")
