"""What gnet raises and warns with."""

import difflib
import importlib
from collections.abc import Iterable
from itertools import islice
from numbers import Real
from typing import Any


class InputError(ValueError):
    """The data or an argument cannot be used. The message names the cause and the remedy."""


class DivergenceError(RuntimeError):
    """The Gibbs sampler left the range of the data."""


class MissingExtraError(ImportError):
    """An optional dependency is not installed."""


class GnetWarning(UserWarning):
    """Data were left out or changed, or a limit shaped the result. Summaries repeat it."""


class LeftOutWarning(GnetWarning):
    """Samples, genes, rows of a file or entries of a list were left out."""


class MissingValuesWarning(GnetWarning):
    """Missing values were filled in."""


class TransformWarning(GnetWarning):
    """The values were transformed or adjusted."""


class InterpretationWarning(GnetWarning):
    """The input can be read in more than one way, and this says which was taken."""


class NamesWarning(GnetWarning):
    """Gene names are repeated, empty or damaged."""


class CollinearityWarning(GnetWarning):
    """Columns are copies or exact sums of others."""


class LimitWarning(GnetWarning):
    """A limit on a search shaped the result."""


class ReliabilityWarning(GnetWarning):
    """A figure means less than it seems to."""


class OutputWarning(GnetWarning):
    """A file or checkpoint needs attention."""


def listing(names: Iterable[Any], most: int = 5) -> str:
    """The first few names, quoted."""
    first = list(islice(names, most + 1))
    return ", ".join(f"'{name}'" for name in first[:most]) + (", ..." if len(first) > most else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def suggestion(name: Any, known: Iterable[Any]) -> str:
    """A sentence with the known name that was probably meant, or with some known names."""
    by_lower = {str(candidate).lower(): candidate for candidate in known}
    close = difflib.get_close_matches(str(name).lower(), by_lower, n=1, cutoff=0.8)
    if close:
        return f"Did you mean '{by_lower[close[0]]}'?"
    return f"Choose from {listing(by_lower.values(), 12)}."


def one_of(argument: str, value: Any, choices: Iterable[str]) -> str:
    choices = list(choices)
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{argument} must be one of {listing(choices, 20)}, not {value!r}.")
    return value


def whole(argument: str, value: Any, least: int, most: int = 2**62) -> int:
    """Also takes 5.0, which is how R sends 5."""
    if isinstance(value, Real) and least <= float(value) <= most and value % 1 == 0:
        return int(value)  # type: ignore[call-overload, no-any-return]
    span = f"of at least {least}" if most == 2**62 else f"from {least} to {most:,}"
    raise InputError(f"{argument} must be a whole number {span}, not {value!r}.")


def fraction(argument: str, value: Any, *, ends: bool = False) -> float:
    if isinstance(value, Real) and (0 < float(value) < 1 or (ends and value in (0, 1))):
        return float(value)
    raise InputError(f"{argument} must lie between 0 and 1, not {value!r}.")


def optional(module: str, extra: str) -> Any:
    """Import a module that comes with an extra."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"This needs {module.partition('.')[0]}. In gnet's source folder, run: "
            f'pip install ".[{extra}]"'
        ) from error
