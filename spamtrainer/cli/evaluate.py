"""`evaluate`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from spamtrainer.cli.common import open_store, show_progress, warn
from spamtrainer.errors import Problem
from spamtrainer.methods.registry import DEFAULT, NAMES, Recipe, method_class
from spamtrainer.options import Value
from spamtrainer.verdict import Label

_FILE = click.Path(dir_okay=False, readable=False, writable=True, path_type=Path)


@click.command()
@click.argument("corpus", required=False, type=click.Path(readable=False, path_type=Path))
@click.option(
    "--method",
    "methods",
    metavar="M",
    multiple=True,
    help=f"One of {', '.join(NAMES)}, or all. Repeat it to compare. M:KEY=VALUE,... sets its options.",
)
@click.option("--set", "changes", metavar="KEY=VALUE", multiple=True, help="For every method that has KEY.")
@click.option("--initial", metavar="T", default=0, show_default=True, help="Train on T messages first.")
@click.option("--step", metavar="t", default=1, show_default=True, help="Test t, then train on them.")
@click.option("--limit", metavar="N", type=int, help="Stop when N messages have been tested.")
@click.option("--folds", metavar="K", type=int, help="Random K-fold cross-validation instead.")
@click.option("--balance", is_flag=True, help="Use as much ham as spam, one of each in turn.")
@click.option("--seed", metavar="N", default=0, show_default=True, help="For everything that is random.")
@click.option(
    "--train-on",
    type=click.Choice(["everything", "mistakes"]),
    default="everything",
    show_default=True,
    help="Mistakes include unsures.",
)
@click.option(
    "--warm-up", metavar="N", type=int, help="Leave N tests out of the cost.  [default: up to 1000]"
)
@click.option("--details/--no-details", default=None, help="Cutoff tables.  [default: for a single method]")
@click.option("--json", "as_json", is_flag=True, help="Print everything as JSON.")
@click.option("--scores", type=_FILE, help="Write each tested message's label, log-odds and verdict.")
@click.option("--plot", type=_FILE, help="Draw histograms, ROC and learning curves as .png or .svg.")
def evaluate(
    corpus: Path | None,
    methods: tuple[str, ...],
    changes: tuple[str, ...],
    train_on: str,
    details: bool | None,
    as_json: bool,
    scores: Path | None,
    plot: Path | None,
    **procedure: Any,
) -> None:
    """Test methods on mail that they have not yet learnt.

    CORPUS is a folder with a TREC index file, or with ham/ and spam/ in it. Without one, your own
    examples are used in order of arrival, with your method and options. Your filter is not changed.
    """
    from spamtrainer.evaluation import export, replay, text
    from spamtrainer.evaluation.plan import Plan, Training
    from spamtrainer.mail.corpus import read_corpus

    plan = Plan(training=Training(train_on), **procedure)
    if corpus:
        recipes = _recipes(methods or [DEFAULT], changes, lambda _: {})
    else:
        store = open_store()
        recipes = _recipes(methods or [store.settings.method], changes, store.settings.options)
    _check_outputs(len(recipes), scores, plot)
    examples = read_corpus(corpus, warn) if corpus else store.examples.by_arrival()
    if missing := sorted(set(Label) - set(examples.labels)):
        raise Problem(f"You have marked no {' and no '.join(missing)}: train on both, or name a corpus.")

    with show_progress() as progress:
        reports = replay.evaluate(examples, recipes, plan, progress)
    if scores:
        scores.write_text("".join(export.score_lines(reports[0])), newline="\n")
    if as_json:
        click.echo(export.as_json(reports))
    else:
        detailed = reports if details or (details is None and len(reports) == 1) else []
        lines = [line for report in detailed for line in text.details(report)]
        click.echo("\n".join([*lines, *text.comparison(reports)]))
    if plot:
        from spamtrainer.gui.charts.export import save_plot

        save_plot(reports, plot)


def _recipes(
    methods: Sequence[str], changes: Iterable[str], stored: Callable[[str], Mapping[str, Value]]
) -> list[Recipe]:
    """A method's own options come before --set, and --set before what is stored."""
    wanted = [spec.partition(":") for method in methods for spec in (NAMES if method == "all" else [method])]
    known = {name: [option.name for option in method_class(name).options] for name, _, _ in wanted}
    shared = _assignments(changes)
    anywhere = dict.fromkeys(key for keys in known.values() for key in keys)
    if len(known) > 1 and (unknown := [key for key in shared if key not in anywhere]):
        raise Problem(
            f"None of these methods has an option {unknown[0]!r}: choose one of {', '.join(anywhere)}."
        )
    recipes = []
    for name, _, own in wanted:
        fitting = {key: value for key, value in shared.items() if key in known[name] or len(known) == 1}
        recipes.append(
            Recipe.of(name, {**stored(name), **fitting, **_assignments(filter(None, own.split(",")))})
        )
    return list(dict.fromkeys(recipes))


def _assignments(texts: Iterable[str]) -> dict[str, str]:
    assignments = {}
    for text in texts:
        key, equals, value = text.partition("=")
        if not equals:
            raise Problem(f"{text!r} sets no option: write KEY=VALUE.")
        assignments[key.strip()] = value
    return assignments


def _check_outputs(methods: int, scores: Path | None, plot: Path | None) -> None:
    """Before the long work, not after it."""
    if scores and methods > 1:
        raise Problem("--scores holds the scores of one method: give one --method.")
    if plot and plot.suffix.lower() not in (".png", ".svg"):
        raise Problem(f"Cannot draw {plot}: give a name that ends in .png or .svg.")
    for path in filter(None, (scores, plot)):
        if not path.parent.is_dir():
            raise Problem(
                f"There is no folder {path.parent} for {path.name}: create it, or give another path."
            )
