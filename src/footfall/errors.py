"""The one error that users are meant to see."""


class FootfallError(Exception):
    """Bad input. The message names the file, the cause and the fix."""

    def __init__(self, subject: object, cause: str, fix: str) -> None:
        super().__init__(subject, cause, fix)

    def __str__(self) -> str:
        return "{}: {}. {}.".format(*self.args)
