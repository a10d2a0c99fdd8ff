"""Find the subcommand, run it, and turn errors into a message and an exit status."""

import argparse
import atexit
import errno
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module

from pulsecrete.core.release import __version__

_OWN = {
    name: f"pulsecrete.commands.{name.replace('-', '_')}"
    for name in (
        "assess",
        "calibrate",
        "columns",
        "crack",
        "design",
        "examples",
        "explain",
        "models",
        "predict",
        "site-values",
        "suggest",
    )
}
_INTERRUPTED = 130
_USAGE_WIDTH = 78


class _Terminated(BaseException):
    """Unwinds as Ctrl-C does, so that drafts are removed."""


def _terminate(number: int, frame: object) -> None:
    signal.signal(number, signal.SIG_DFL)
    raise _Terminated(number)


def program() -> int:
    """`main`, in a process of its own."""
    # Imports and rows make many objects and few cycles.
    gc.set_threshold(100_000)
    statuses: list[int] = []
    if len(sys.argv) > 1 and sys.argv[1] in _OWN:
        # Their matrices are small, and starting numpy's threads slows every start.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        atexit.register(_exit_at_once, statuses)  # the first to be registered is the last to run
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Windows gives a pipe a code page of few letters
    for name in ("SIGTERM", "SIGHUP", "SIGBREAK"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) == signal.SIG_DFL:  # nohup's choice stands
            signal.signal(number, _terminate)
    try:
        statuses.append(main())
    except _Terminated as ending:
        # A service manager expects the process to die of its signal, once the workers are gone.
        atexit.register(signal.raise_signal, ending.args[0])
        return 128 + ending.args[0]
    return statuses[0]


def _exit_at_once(statuses: list[int]) -> None:
    """Taking Python and onnxruntime apart would be a tenth of a short command's time."""
    if statuses:
        with suppress(OSError):  # the command has failed already, if anything is left to write
            sys.stdout.flush()
        os._exit(statuses[0])


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command line and return the exit status."""
    # These bring in numpy, which must load after `program` has chosen its threads.
    from pulsecrete.commands.options import say
    from pulsecrete.commands.voice import voice_in
    from pulsecrete.core.errors import PulsecreteError

    arguments = list(sys.argv[1:] if arguments is None else arguments)
    args = argparse.Namespace()
    try:
        status = _dispatch(arguments, args)
        sys.stdout.flush()  # so that a failure is met here, and not on exit
        return status
    except PulsecreteError as error:
        say(f"pulsecrete: {error.words(voice_in(getattr(args, 'unit', None) or 'MPa'))}")
        return error.exit_status
    except KeyboardInterrupt:
        say("pulsecrete: interrupted")
        return _INTERRUPTED
    except Exception as error:
        if _is_closed_pipe(error):
            _discard_output()
            return 0
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EFBIG):
            _discard_output()
            name = error.filename or "standard output or a temporary file"
            say(f"pulsecrete: Cannot write {name}: {error.strerror}.")
            return PulsecreteError.exit_status
        if os.environ.get("PULSECRETE_DEBUG"):
            raise
        hint = "" if isinstance(error, OSError) else " (PULSECRETE_DEBUG=1 shows where)"
        say(f"pulsecrete: {type(error).__name__}: {error}{hint}")
        return PulsecreteError.exit_status


def _discard_output() -> None:
    """Python flushes standard output again on exit, and would complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _is_closed_pipe(error: Exception) -> bool:
    """Windows reports a closed pipe as EINVAL, like other errors, so a flush confirms it."""
    if sys.platform == "win32" and isinstance(error, OSError) and error.errno == errno.EINVAL:
        try:
            print(flush=True)
        except OSError:
            return True
    return isinstance(error, BrokenPipeError)


def _dispatch(arguments: list[str], args: argparse.Namespace) -> int:
    """It fills `args`, so that a refusal can be worded in the units that were asked for."""
    from pulsecrete.core.errors import InputError, PulsecreteError

    name = arguments[0] if arguments else ""
    if name == "--version":
        print(f"pulsecrete {__version__}")
        return 0
    modules = _OWN if name in _OWN else all_commands()
    if name in ("", "-h", "--help"):
        from pulsecrete.commands.overview import overview

        print(overview(modules), file=sys.stdout if name else sys.stderr)
        return 0 if name else InputError.exit_status
    if name not in modules:
        raise InputError(f"There is no command {name!r}. The commands: {', '.join(modules)}.")

    command = import_module(modules[name])
    # Finding the terminal's width imports shutil, which is slow, so only help does.
    width = None if "-h" in arguments or "--help" in arguments else _USAGE_WIDTH
    parser = argparse.ArgumentParser(
        f"pulsecrete {name}",
        description=command.__doc__,
        formatter_class=partial(argparse.RawDescriptionHelpFormatter, width=width),
    )
    command.add_arguments(parser)
    parser.parse_intermixed_args(arguments[1:], args)
    try:
        return command.run(args)
    except ModuleNotFoundError as error:
        if name in _OWN:
            raise
        from pulsecrete.commands.extras import install_advice

        stage = modules[name].partition(".")[0].removeprefix("pulsecrete_")
        extra = getattr(command, "EXTRA", stage)
        raise PulsecreteError(
            f"{name} needs the {extra} extra ({error.name} is missing). {install_advice(extra)}"
        ) from error


def all_commands() -> dict[str, str]:
    """Each command's module, by the command's name."""
    from importlib.metadata import entry_points  # slow to import, so not for own commands

    return _OWN | {entry.name: entry.module for entry in entry_points(group="pulsecrete.commands")}
