"""A person as the page names them."""

from typing import NamedTuple


class PersonKey(NamedTuple):
    """One person in a result, as its corrected tables number them."""

    source: str
    person_id: int

    @property
    def track(self) -> int:
        """Their index in the recording's Tracks."""
        return self.person_id - 1
