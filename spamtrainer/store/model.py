"""Keeping a learner in step with the examples: a checkpoint, then a replay of what came after it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from spamtrainer.errors import Problem
from spamtrainer.methods.learner import Learner
from spamtrainer.methods.registry import Recipe, method_class
from spamtrainer.parallel import batches, spread
from spamtrainer.progress import Progress
from spamtrainer.store.examples import Lesson
from spamtrainer.store.messages import unpack
from spamtrainer.store.store import Store

MAX_TAIL = 16
"""How many marks may follow the latest checkpoint. Every process replays them when it starts."""


@dataclass
class _Loaded:
    learner: Learner
    generation: int
    last_mark: int | None
    """None until the bulk examples have been learnt."""


class Model:
    """The model of one recipe. With `keep`, it is saved for other processes and later runs."""

    def __init__(self, store: Store, recipe: Recipe, *, keep: bool) -> None:
        self.recipe = recipe
        self._store = store
        self._keep = keep
        self._key = repr((recipe, method_class(recipe.name).version))
        self._loaded: _Loaded | None = None

    def behind(self) -> bool:
        """Whether catching up is long work, rather than a matter of milliseconds."""
        saved = self._store.checkpoints.latest(self._key)
        return self._store.examples.count_lessons(saved.last_mark if saved else None) > MAX_TAIL

    def catch_up(self, progress: Progress) -> Learner:
        loaded, lessons = self._resume()
        if not (self._keep and lessons and self.behind()):
            return self._replay(loaded, lessons, progress)
        with self._lock(progress):
            self._loaded = None if len(lessons) > MAX_TAIL else loaded  # another may have done it meanwhile
            loaded, lessons = self._resume()
            bulk = [lesson for lesson in lessons if not lesson.mark]
            marks = lessons[len(bulk) :]
            for stage in (bulk, marks):
                self._replay(loaded, stage, progress)
                if stage and self.behind():
                    self._save(loaded)
        return loaded.learner

    def _resume(self) -> tuple[_Loaded, list[Lesson]]:
        """The furthest model that is still valid, and what it has yet to learn."""
        store = self._store
        while True:
            with store.db.transaction(write=False):
                generation, loaded = store.examples.generation(), self._loaded
                if loaded and loaded.generation == generation:
                    return loaded, store.examples.lessons(loaded.last_mark)
                saved = store.checkpoints.latest(self._key)
                lessons = store.examples.lessons(saved.last_mark if saved else None)
            if saved is None:
                return _Loaded(Learner(self.recipe), generation, None), lessons
            if state := store.checkpoints.load(saved):
                return _Loaded(Learner(self.recipe, state), generation, saved.last_mark), lessons
            store.checkpoints.discard(saved)

    def _replay(self, loaded: _Loaded, lessons: list[Lesson], progress: Progress) -> Learner:
        self._loaded = None  # it is of no use if this is cut short
        done = 0
        for batch, features in spread(partial(_features, self.recipe), self._with_copies(lessons)):
            bulk = [lesson.label for lesson in batch if not lesson.mark]
            loaded.learner.study(features[: len(bulk)], bulk)
            for lesson, item in zip(batch[len(bulk) :], features[len(bulk) :], strict=True):
                loaded.learner.teach(item, lesson.label)
            done += len(batch)
            progress("Learning", done, len(lessons))
        loaded.last_mark = lessons[-1].mark if lessons else loaded.last_mark or 0
        self._loaded = loaded
        return loaded.learner

    def _with_copies(self, lessons: list[Lesson]) -> Iterator[list[tuple[Lesson, bytes]]]:
        for batch in batches(lessons):
            copies = self._store.messages.copies([lesson.message for lesson in batch])
            # One that was forgotten meanwhile has outdated this replay; the next call starts again.
            if found := [(lesson, copies[lesson.message]) for lesson in batch if lesson.message in copies]:
                yield found

    def _save(self, loaded: _Loaded) -> None:
        with suppress(OSError, Problem):  # a full disk must not stop scoring: the examples are safe
            self._store.checkpoints.save(
                self._key, loaded.learner.state(), loaded.generation, loaded.last_mark or 0
            )

    @contextmanager
    def _lock(self, progress: Progress) -> Iterator[None]:
        """One process replays, and the others wait for its checkpoint."""
        from filelock import FileLock, Timeout

        lock = FileLock(self._store.home / "model.lock", mode=0o600)
        while not lock.is_locked:
            try:
                lock.acquire(timeout=0.1)
            except Timeout:
                progress("Waiting for the model", 0, None)
        try:
            yield
        finally:
            lock.release()


def _features(recipe: Recipe, batch: list[tuple[Lesson, bytes]]) -> tuple[list[Lesson], Sequence[Any]]:
    return [lesson for lesson, _ in batch], recipe.features(unpack(copy for _, copy in batch))
