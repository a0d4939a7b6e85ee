"""What a reader or a fit decided on the user's behalf."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Note:
    """A guess, a decision or a warning. `code` is stable between releases; `message` is for people."""

    code: str
    message: str

    def __str__(self) -> str:
        return self.message
