"""What the shell makes of the declared methods: their options, and calls with those."""

import inspect
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any, get_args

import gnet
from gnet.cli.options import Arguments, Group, Option, flag
from gnet.declaration.methods import declaration_of, parameters
from gnet.errors import InputError, listing, one_of


@dataclass(frozen=True)
class Step:
    """A function whose first argument is the data, or the last step's result."""

    function: Callable[..., Any]
    arguments: dict[str, str]  # by the names of their options

    @classmethod
    def of(cls, function: Callable[..., Any], method: Any = None) -> "Step":
        declared = declaration_of(method or function)
        spelled = {"client": "scheduler", **(declared.spelled if declared else {})}
        names = (
            n for n in list(parameters(function))[1:] if not declared or n not in declared.ignores
        )
        return cls(function, {spelled.get(name, name): name for name in names})

    def named(self, options: Arguments) -> Arguments:
        return {self.arguments[name]: v for name, v in options.items() if name in self.arguments}

    def __call__(self, data: Any, options: Arguments) -> Any:
        return self.function(data, **self.named(options))

    def option(self, name: str) -> Option:
        """From the argument's type, and the first sentence about it in the docstring."""
        argument = self.arguments[name]
        annotation = parameters(self.function)[argument].annotation
        kinds = [k for k in (bool, int, float) if k in (annotation, *get_args(annotation))]
        kind: type = [*kinds, str][0]
        pattern = rf"(?ms)^ +(?:\w+, )*{argument}(?:, \w+)*: (.*?\.)(?:\s|$)"
        about = re.search(pattern, inspect.getdoc(self.function) or "")
        metavar = {int: "N", float: "X", bool: None}.get(
            kind, "FILE" if annotation is Any else "NAME"
        )
        return Option(" ".join(about[1].split()) if about else "", metavar, kind)


def declared_for(command: str) -> dict[str, Callable[..., Any]]:
    found = (
        (declaration_of(f), f) for f in (getattr(gnet, name) for name in vars(gnet)["__all__"])
    )
    return {d.name: function for d, function in found if d and d.command == command}


def chosen(command: str, name: str) -> Callable[..., Any]:
    methods = declared_for(command)
    return methods[one_of("--method", name.replace("_", "-"), methods)]


def steps_of(method: Callable[..., Any]) -> tuple[Step | None, Step, Step | None]:
    declared = declaration_of(method)
    assert declared is not None
    before, after = (step and Step.of(step, method) for step in (declared.before, declared.after))
    return before, Step.of(method), after


def own_options(command: str, described: Group, taken: Collection[str]) -> Group:
    """Each method's arguments that are not `taken`, with the methods that they apply to."""
    options, users = dict(described), dict[str, list[str]]()
    for name, method in sorted(declared_for(command).items(), reverse=True):
        for step in filter(None, steps_of(method)):
            for argument in step.arguments:
                if argument not in taken:
                    users.setdefault(argument, []).insert(0, name)
                    if argument not in options or not options[argument].help:
                        options[argument] = step.option(argument)
    return {
        name: replace(option, help=f"{option.help} [{', '.join(users[name])}]")
        for name, option in options.items()
    }


def refuse(unused: Collection[str], context: str) -> None:
    if unused:
        flags = listing(map(flag, sorted(unused)), 9)
        raise InputError(f"{flags} does not apply {context}. Leave it out.")
