"""The pages of the sidebar. Each is imported when it is first shown."""

from typing import NamedTuple


class Entry(NamedTuple):
    page: str
    """Its class, as `pkgutil.resolve_name` takes it, within this package."""
    tip: str


PAGES = {
    "mail": Entry("mail:MailPage", "Read and mark your mail"),
    "review": Entry("review:ReviewPage", "What most deserves a look"),
    "activity": Entry("activity:ActivityPage", "What was moved, and why"),
    "cutoffs": Entry("cutoffs.page:CutoffsPage", "How sure the filter must be"),
    "methods": Entry("methods.page:MethodsPage", "Compare ways of scoring"),
    "training": Entry("training.page:TrainingPage", "Examples, words and senders"),
    "settings": Entry("settings.page:SettingsPage", "Accounts and habits"),
}
