import click

from dichotome.cli.options import growing
from dichotome.cli.progress import progress
from dichotome.cli.scoring import Display, scoring
from dichotome.model.learner import Learner
from dichotome.model.validation import DEFAULT_FOLDS, deal, validate
from dichotome.sample import Sample


@click.command("cv")
@click.option("--folds", type=int, metavar="N", help=f"The number of folds.  [default: {DEFAULT_FOLDS}]")
@click.option("--repeats", type=int, default=1, metavar="N", help="Repeat with new folds.  [default: 1]")
@scoring
@growing
def command(
    data: str,
    sample: Sample,
    learner: Learner,
    folds: int | None,
    repeats: int,
    positive: str | None,
    display: Display,
) -> None:
    """Estimate how well a tree grown from DATA does on new rows, by stratified cross-validation."""
    dealt = deal(sample, folds, repeats, learner.settings.seed)
    with progress("Growing trees") as update:
        result = validate(learner, sample, dealt, positive, update)
    display.show(result.matrix, (result.to_dict if display.as_json else result.text)(display.metrics))
