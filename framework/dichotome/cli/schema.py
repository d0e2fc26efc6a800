import click

from dichotome.cli.options import plugin_option
from dichotome_schemas import TREE_SCHEMA


@click.command("schema")
@plugin_option
def command() -> None:
    """Print the JSON Schema of tree files."""
    click.echo(TREE_SCHEMA.read_bytes(), nl=False)
