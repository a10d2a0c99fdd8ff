"""Errors that are meant for the user."""

from typing import Self

from pulsecrete.core.notes import Note, Voice


class PulsecreteError(Exception):
    """Something that the user can put right.

    A cause whose words depend on the interface is a `Note`. `source` names the file that holds it.
    """

    exit_status = 2

    def __init__(self, cause: str | Note, source: str = "") -> None:
        super().__init__(cause, source)
        self.cause = cause
        self.source = source

    def within(self, source: str) -> Self:
        """The same, naming its file unless it does already."""
        is_named = self.source or str(self).startswith(source)
        return self if is_named else type(self)(self.cause, source)

    def words(self, voice: Voice) -> str:
        message = self.cause if isinstance(self.cause, str) else voice.sentence(self.cause)
        return f"{self.source}: {message}" if self.source else message

    def __str__(self) -> str:
        return self.words(Voice())


class InputError(PulsecreteError, ValueError):
    """A table, column or setting cannot be used."""


class ModelFileError(PulsecreteError):
    """A model file is missing, damaged, foreign or too new."""


class CheckFailedError(PulsecreteError):
    """The work ran, and its result cannot be trusted."""

    exit_status = 1
