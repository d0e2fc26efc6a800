import click
import numpy as np

from dichotome.cli.options import chosen_model, plugin_option, refuse_overwrite, tree_option
from dichotome.data import Feature
from dichotome.errors import OptionError, listing, option
from dichotome.io.storage import export, load, save, serializer_for
from dichotome.model import Model, printable
from dichotome.plugin.registry import installed
from dichotome.plugin.serializer import Serializer


@click.command("export")
@click.argument("tree")
@click.option("-o", "--output", metavar="FILE", help="The file to write.  [default: print text formats]")
@click.option("--format", metavar="NAME[:P=V]", help="Such as sql:dialect=postgresql.  [default: by FILE's extension]")
@tree_option
@plugin_option
def command(tree: str, output: str | None, format: str | None, number: int | None) -> None:
    """Write the saved TREE, or forest, in another format.

    'dichotome plugins' lists the formats, with their file extensions and parameters. For a format that
    reads raw values, notes say which units and formats the tree's columns take.
    """
    refuse_overwrite(output, tree)
    if not output and format is None:
        names = listing(record.name for record in installed(Serializer))
        raise OptionError(f"Give a file to write with {option('output')}, or a {option('format')} to print: {names}.")
    model = chosen_model(load(tree), number)
    serializer = serializer_for(output or "", format)
    if output:
        save(model, output, serializer)
        click.echo(f"Saved the {model.kind} to {output}.", err=True)
    else:
        _print(export(model, serializer), format)
    if serializer.raw_inputs:
        _print_input_notes(model)


def _print_input_notes(model: Model) -> None:
    for position in model.used_features:
        if expected := _expected(model.features[position]):
            click.echo(printable(f"Column {model.features[position].name!r} takes {expected}."), err=True)
    if shares := _possible_percentages(model):
        note = f"If a spreadsheet showed {listing(shares, 5)} as percentages, give what it stores: 0.15 for 15%."
        click.echo(printable(note), err=True)


def _print(content: str | bytes, format: str | None) -> None:
    if isinstance(content, bytes):
        raise OptionError(f"The format {format!r} is not text. Give a file to write with {option('output')}.")
    click.echo(content.encode(), nl=False)  # as bytes, so that `> FILE` gives what -o gives


def _possible_percentages(model: Model) -> list[str]:
    """The columns of plain numbers that are cut only between 0 and 1, and not just at 0.5, as a flag is."""
    splits = [(tree.flat, tree.flat.first_test[tree.flat.n_children > 0]) for tree in model.trees]
    tested = np.concatenate([flat.feature[tests] for flat, tests in splits])
    cuts = np.concatenate([flat.threshold[tests] for flat, tests in splits])
    finite = np.isfinite(cuts)
    found = set(tested[finite & (cuts != 0.5)].tolist()) - set(tested[finite & ((cuts <= 0) | (cuts >= 1))].tolist())
    features = (model.features[j] for j in sorted(found))
    return [repr(own.name) for own in features if own.type == "numeric" and not own.rules.unit]


def _expected(feature: Feature) -> str:
    """How to give a number or a date, where a plain number would not do or could be misread."""
    rules, parts = feature.rules, []
    if feature.is_date:
        parts.append("dates, or ISO text such as 2024-02-01")
    if rules.unit == "%":
        parts.append("percentages: 15 for 15%, not the 0.15 that a spreadsheet stores")
    elif rules.unit:
        parts.append(f"numbers in {rules.unit!r}")
    if rules.decimal:
        parts.append(f"{'1.234,5' if rules.decimal == ',' else '1,234.5'} as text for the number 1234.5")
    if feature.categories is None and rules.missing:
        parts.append(f"{listing(map(repr, rules.missing), 5)} as missing")
    return "; ".join(parts)
