"""Why a model could not be asked. None of these is the model's fault, so none leads to a default move."""


class Stopped(RuntimeError):
    """Play cannot go on now. What is recorded stands, and can be resumed."""

    stops_all = True
    """Whether the cause holds for every episode, and not only for the one that met it."""


class Outage(Stopped):
    """The server kept failing."""


class Refused(Stopped):
    """The server will not take the request as it is."""


class BudgetSpent(Stopped):
    """Another request might cost more than the budget has left."""
