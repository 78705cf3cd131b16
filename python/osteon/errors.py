"""What Osteon raises, besides the `TypeError` and `ValueError` of a wrong value."""


class OsteonError(Exception):
    """The base of the errors below."""


class InputError(OsteonError):
    """A fault in a file, a model or a request. The message names the place and the cause."""


class ScheduleError(InputError):
    """A step that does not fit the schedule. The manager is as it was before the attempt."""


class VerificationError(InputError):
    """A step after which the model no longer verifies."""


class ConflictError(InputError):
    """A commit of something that another writer has changed too. Nothing was stored."""


class EngineError(OsteonError):
    """The engine is missing, has died, or has met a bug of its own."""
