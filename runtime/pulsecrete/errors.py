"""Errors whose message is meant for the user, as it stands."""


class PulsecreteError(Exception):
    """Something that the user can put right."""

    exit_status = 2


class InputError(PulsecreteError, ValueError):
    """A table, column or setting cannot be used."""


class ModelFileError(PulsecreteError):
    """A model file is missing, damaged, foreign or too new."""


class CheckFailedError(PulsecreteError):
    """The work ran, and its result cannot be trusted."""

    exit_status = 1
