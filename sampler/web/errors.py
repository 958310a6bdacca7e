"""The error that a request ends in when it cannot be answered."""

from sampler.errors import CannotRunError


class RequestError(CannotRunError):
    """Its message says what is wrong and what to do, and never repeats what was sent."""

    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status
