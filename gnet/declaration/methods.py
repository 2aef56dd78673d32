"""A method is a function with typed arguments, a docstring and one of these decorators."""

import inspect
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, fields
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from gnet.errors import InputError, suggestion
from gnet.running.batches import helped
from gnet.running.blas import one_blas_thread

P = ParamSpec("P")
R = TypeVar("R")

# Arguments with a value for each sample. Every interface lines these up with the matrix.
BY_SAMPLE = ("covariates", "strata", "candidates", "given", "groups", "traits", "time", "series")


def parameters(function: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    return inspect.signature(function).parameters


def check_arguments(function: str, given: Collection[str], known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            raise TypeError(
                f"{function}() got an unexpected keyword argument '{name}'. "
                + suggestion(name, known)
            )


def public(function: Callable[P, R]) -> Callable[P, R]:
    """Names a mistyped argument, and hands threads to gnet in place of BLAS."""
    known = parameters(function)
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in known.values())

    switches = {name for name, own in known.items() if own.annotation in (bool, bool | None)}

    @wraps(function)
    def checked(*positional: P.args, **named: P.kwargs) -> R:
        for name in switches:
            if isinstance(named.get(name), str):  # "no" would count as true
                raise InputError(f"{name} must be True or False, not '{named[name]}'.")
        check_arguments(function.__qualname__, () if takes_any else named, known)
        threads: Any = named.get("threads") if "threads" in known else 1
        with one_blas_thread(), helped(threads):
            return function(*positional, **named)

    return checked


def group(kind: type[R], arguments: Mapping[str, Any], **more: Any) -> R:
    """One of the shared groups of options, a dataclass, from a public function's arguments."""
    names = (own.name for own in fields(kind))  # type: ignore[arg-type]
    return kind(**{name: arguments[name] for name in names if name in arguments} | more)


@dataclass(frozen=True)
class Method:
    """Use an instance as the function's decorator.

    Attributes:
        command, name: It runs as `gnet COMMAND --method NAME`.
        before: What the shell applies to the matrix first. Its arguments become options too.
        after: Turns the result into a network. Likewise.
        spelled: The shell's names for arguments, where they differ.
        ignores: Arguments that Python accepts for the sake of a common signature.
    """

    command: str
    name: str
    before: Callable[..., Any] | None = None
    after: Callable[..., Any] | None = None
    spelled: Mapping[str, str] = field(default_factory=dict)
    ignores: Collection[str] = ()

    def __call__(self, function: Callable[P, R]) -> Callable[P, R]:
        declared = public(function)
        vars(declared)["declaration"] = self
        return declared


def declaration_of(function: Any) -> Method | None:
    found = getattr(function, "declaration", None)
    return found if isinstance(found, Method) else None
