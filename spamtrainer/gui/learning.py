"""Learning that is too long for the window's process. Another runs it, so nothing here imports Qt."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from spamtrainer.progress import Progress
from spamtrainer.store.examples import Change


def catch_up(home: Path, progress: Progress) -> None:
    """Replay the examples. This leaves a checkpoint, from which the window's own filter starts at once."""
    from spamtrainer.filter import Filter

    with Filter(home) as spam_filter:
        spam_filter.learner(progress)


def train_from_files(
    home: Path, ham: Sequence[str], spam: Sequence[str], progress: Progress
) -> tuple[str, str]:
    """Returns, in words, what was learnt and what was left out."""
    from spamtrainer.filter import Filter

    notices: list[str] = []
    with Filter(home) as spam_filter:
        changes = spam_filter.train_from(ham, spam, notices.append, progress)
        spam_filter.learner(progress)
    more = [f"{len(notices) - 1} more were left out."] if len(notices) > 1 else []
    return training_report(changes), " ".join([*notices[:1], *more])


def training_report(changes: Mapping[Change, int]) -> str:
    kinds = {
        Change.REPEATED: "known already",
        Change.RELABELLED: "relabelled",
        Change.OVERRULED: "left as you marked them",
    }
    others = "".join(f", {changes[kind]:,} {text}" for kind, text in kinds.items() if changes.get(kind))
    return f"Learnt from your mail: {changes.get(Change.NEW, 0):,} new{others}."
