"""Faults of the input or the environment, as opposed to bugs."""


class Problem(Exception):
    """Something the user can put right. Its text is one plain sentence that ends with the remedy."""


class Cancelled(Exception):
    """Raised by a progress callback to stop long work. What was committed stays."""
