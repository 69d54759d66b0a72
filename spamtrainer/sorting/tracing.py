"""How a message came to a folder, and what that teaches. Pure.

IMAP does not say that a message was moved: one UID goes and another appears. A move is a new place
with a twin, an earlier place of the same message, that has gone.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from spamtrainer.store.places import NOWHERE, FolderState, Kind, Marks, Origin, Place
from spamtrainer.verdict import Label

RIVAL_SECONDS = 60
"""A filter acts this soon after a message appears."""
PATIENCE = 600
"""How long a client may take to delete what it has copied."""
CLOCK_SLACK = 120

_KEPT = (Kind.WATCHED, Kind.ORDINARY)


class Story(NamedTuple):
    origin: Origin
    twin: Place | None = None
    """The place that it left."""
    lesson: Label | None = None
    doubt: str = ""
    """Why the lesson waits for a person to confirm it."""
    unfinished: bool = False
    """It is a copy so far, and may yet become a move."""
    journalled: int = 0
    """The decision of the front end that moved it."""


def trace(place: Place, twins: Sequence[Place], kinds: Mapping[str, Kind], now: float) -> Story | None:
    """The story of a fresh place, if its twins tell one."""
    twins = [twin for twin in twins if twin.folder in kinds or twin.folder == NOWHERE]
    twins.sort(key=lambda twin: -twin.found_at)
    # A second delivery of a message has a date of its own, and a copy has its original's.
    same = [twin for twin in twins if twin.arrived == place.arrived]
    if twin := next((twin for twin in same if twin.gone), None):
        return _moved(place, twin, kinds)
    for twin in same:
        # Mail to two of the user's addresses comes twice within a second, with different trace headers.
        copied = twin.folder != place.folder and twin.size == place.size
        if copied and not _filtered_alongside(place, twin, kinds):
            story = _moved(place, twin, kinds)
            return Story(story.origin, unfinished=bool(story.lesson) and now - place.found_at < PATIENCE)
    # Clients that work offline, such as mbsync, move by uploading anew.
    for twin in twins:
        if twin.folder != place.folder and twin.gone_at and place.found_at - twin.gone_at < RIVAL_SECONDS:
            story = _moved(place, twin, kinds)
            if place.marks & Marks.SEEN or not story.lesson:
                return story
            return story._replace(doubt="It was moved, or else deleted and delivered again.")
    return None


def _moved(place: Place, twin: Place, kinds: Mapping[str, Kind]) -> Story:
    target = kinds[place.folder]
    if twin.folder == NOWHERE:  # it may only have come along with a folder that was renamed
        return Story(Origin.MOVED if target.filed else twin.origin, twin)
    source = kinds[twin.folder]
    if target is Kind.JUNK and source in (*_KEPT, Kind.UNSURE):
        return Story(Origin.MOVED, twin, Label.SPAM, _rival(place, twin))
    if target in _KEPT and source is Kind.JUNK:
        return Story(Origin.RETURNED, twin, Label.HAM)
    returned = not target.filed and (source.filed or twin.origin is Origin.RETURNED)
    return Story(Origin.RETURNED if returned else Origin.MOVED, twin)


def _rival(place: Place, twin: Place) -> str:
    if place.marks & Marks.SEEN:
        return ""
    # A rescue is a person's word, so it stands unless we saw it last for a minute.
    if twin.origin is Origin.RETURNED and twin.present_at - twin.found_at < RIVAL_SECONDS:
        return "It went back to Junk unread, soon after its rescue, so another filter may have moved it."
    if place.found_at - twin.arrived < RIVAL_SECONDS:
        return "It went to Junk unread, within a minute of arriving, so another filter may have moved it."
    return ""


def _filtered_alongside(place: Place, twin: Place, kinds: Mapping[str, Kind]) -> bool:
    """A server's rule, or a Gmail label, delivers one message to two folders at once."""
    return (
        kinds[twin.folder] is Kind.ORDINARY
        and twin.origin is Origin.DELIVERED
        and kinds[place.folder] is Kind.WATCHED
        and place.found_at - twin.arrived < CLOCK_SLACK
    )


def backdated(place: Place, folder: FolderState, slack: float = CLOCK_SLACK) -> bool:
    """Whether the server had the message before the last look that did not find it here."""
    return 0 < place.arrived < folder.since - slack


class Clues:
    """What the folders' counts say about strangers: fresh places that have no twin."""

    def __init__(self, strangers: Sequence[Place], folders: Mapping[str, FolderState], labels: bool) -> None:
        self._folders, self._labels = folders, labels
        self._gaps: Counter[Kind] = Counter()
        self._losses: Counter[Kind] = Counter()
        for folder in folders.values():
            self._gaps[folder.kind] += folder.gaps
            self._losses[folder.kind] += folder.losses
        kinds = [folders[place.folder].kind for place in strangers]
        junk = [place for place, kind in zip(strangers, kinds, strict=True) if kind is Kind.JUNK]
        self._in_junk = len(junk)
        self._old_in_junk = sum(backdated(place, folders[place.folder]) for place in junk)
        self._read_in_junk = sum(bool(place.marks & Marks.SEEN) for place in junk)
        # Each of these may be what came and went elsewhere.
        self._put_away = sum(kind in (Kind.ORDINARY, Kind.TRASH) for kind in kinds)

    @property
    def left_junk(self) -> int:
        """How many messages came to Junk and left it, unseen and to no known end."""
        return self._gaps[Kind.JUNK] - self._put_away

    def story(self, place: Place) -> Story:
        folder = self._folders[place.folder]
        old = backdated(place, folder)
        if folder.kind is Kind.JUNK:
            if old and self._old_in_junk <= sum(self._losses[kind] for kind in _KEPT):
                return Story(Origin.MOVED, lesson=Label.SPAM)
            # It arrived, was read and was moved while nobody was looking, if the counts add up.
            unexplained = self._gaps[Kind.WATCHED] - self._put_away
            if not old and place.marks & Marks.SEEN and self._read_in_junk <= unexplained <= self._in_junk:
                return Story(Origin.MOVED, lesson=Label.SPAM)
            return Story(Origin.MOVED if old or self._gaps[Kind.WATCHED] else Origin.DELIVERED)
        unarchived = self._labels and backdated(place, folder, 86400)
        return Story(Origin.MOVED if unarchived or (old and self._losses.total()) else Origin.DELIVERED)
