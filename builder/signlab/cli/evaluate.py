import json
from pathlib import Path

import click

from signlab import api
from signlab.cli import options


@click.command()
@options.model
@options.data
@options.download
@options.as_json
def evaluate(model: str | None, data: Path | None, download: bool, as_json: bool) -> None:
    """Measure a model on held-out pictures."""
    result = api.evaluate(model, data, download=download)
    if as_json:
        click.echo(json.dumps(result))
        return
    low, high = result["interval"]
    click.echo(
        f"{result['model']} on {result['data']}: {result['accuracy']:.2%} right, "
        f"{result['correct']:,} of {result['images']:,} (95% interval {low:.2%} to {high:.2%})"
    )
    if result["outside"]:
        click.echo(f"{result['outside']:,} pictures of classes that it does not know are left out.")
    if result["drawn"]:
        click.echo("These pictures are drawn. For the photos, add --download or --data PATH.")
