"""`semetric info`: what a model is."""

import click

ONE_A_LINE = ("history", "candidates")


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
    """Show MODEL's classes, features, promises and history, and what more labels would bring."""
    from semetric.cli.output import print_record
    from semetric.tasks.model import load_model
    from semetric.tasks.promises import advice, expectations

    model = load_model(path)
    facts = model.info()
    if form != "text":
        print_record(facts, form)
        return
    for name, value in facts.items():
        if name in ONE_A_LINE and isinstance(value, list):
            click.echo("\n".join(f"{name}: {line}" for line in value))
        elif isinstance(value, list):
            click.echo(f"{name} ({len(value)}): {', '.join(map(_text, value))}")
        else:
            click.echo(f"{name}: {_text(value)}")
    for sentence in expectations(model) + advice(facts):
        click.echo(f"note: {sentence}")


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:.4g}" if isinstance(value, float) else str(value)
