"""The function under test: finding it, calling it, and writing the call down."""

import ast
import builtins
import importlib
import inspect
import math
import pickle
import runpy
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from operator import attrgetter
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

import cloudpickle
import numpy as np

from certified.core.exact.numbers import shown
from certified.crosschecking.targets import Case, Target
from certified.errors import InputError
from certified.system.caller import worded

Function = Callable[..., object]

_MODULES = {"math": (math, "import math"), "np": (np, "import numpy as np")}
# The second is a script's name in the workers of a pool that does not fork.
_SCRIPTS = ("__main__", "__mp_main__")
_LIBRARIES = {"certified", *sys.stdlib_module_names}
_BY_NAME = 'define it in a module, and name it as "MODULE:FUNCTION"'


@dataclass(frozen=True)
class Subject:
    """`source` is a module's name or a file's path; it is empty if only `function` is known."""

    source: str
    attribute: str
    function: Function | None = None

    @property
    def name(self) -> str:
        return f"{self.source}:{self.attribute}" if self.source else self.attribute

    @property
    def is_file(self) -> bool:
        return self.source.endswith(".py") or any(mark in self.source for mark in "/\\")

    @property
    def in_memory(self) -> bool:
        return self.function is not None or self.source in sys.modules

    def pickled(self) -> bytes:
        """For a fresh interpreter, which does not run the caller's script."""
        sent = self
        if self.source in _SCRIPTS:
            with suppress(AttributeError):
                sent = replace(self, function=attrgetter(self.attribute)(sys.modules["__main__"]))
        if sent.function is None:
            return pickle.dumps(sent)
        home = inspect.getmodule(sent.function)
        registered = cloudpickle.list_registry_pickle_by_value()
        if home and _is_users(home) and home.__name__ not in registered:
            # Importing it afresh would lose the values that the caller has given its globals.
            with suppress(Exception):
                cloudpickle.register_pickle_by_value(home)
                try:
                    return bytes(cloudpickle.dumps(sent))
                finally:
                    cloudpickle.unregister_pickle_by_value(home)
        try:
            return bytes(cloudpickle.dumps(sent))
        except Exception as error:
            raise InputError(
                f"{self.name} cannot be sent to another process ({describe(error)}); {_BY_NAME}"
            ) from None

    def load(self) -> Function:
        """This runs the user's code, so only the worker calls it."""
        if self.function is not None:
            return self.function
        try:
            if self.is_file:
                sys.path.insert(0, str(Path(self.source).resolve().parent))
                found: Any = SimpleNamespace(**runpy.run_path(self.source))
            else:
                sys.path.insert(0, str(Path.cwd()))
                importlib.invalidate_caches()
                found = importlib.import_module(self.source)
        except SystemExit as error:
            raise InputError(
                f"cannot import {self.source}: it runs as a script and exits ({describe(error)}); "
                'put that part under if __name__ == "__main__":'
            ) from None
        except InputError as error:
            raise InputError(f"cannot import {self.source}: {error}") from None
        except BaseException as error:
            raise InputError(f"cannot import {self.source}: {describe(error)}") from None
        for part in self.attribute.split("."):
            if not hasattr(found, part):
                raise InputError(f"{self.source} has nothing called {self.attribute}")
            found = getattr(found, part)
        if not callable(found):
            raise InputError(f"{self.name} is a {type(found).__name__}, not a function")
        return found  # type: ignore[no-any-return]

    def definition(self) -> list[str]:
        """Statements that bind `f` to the function, where there are any."""
        if not self.source:
            return []
        first, dot, rest = self.attribute.partition(".")
        if self.is_file:
            folder = str(Path(self.source).parent)
            path = [] if folder == "." else [f"import sys; sys.path.insert(0, {folder!r})"]
            lookup = f"f = runpy.run_path({self.source!r})[{first!r}]{dot}{rest}"
            return [*path, "import runpy", lookup]
        if rest:
            return [f"from {self.source} import {first}", f"f = {self.attribute}"]
        return [f"from {self.source} import {first} as f"]


def _is_users(module: ModuleType) -> bool:
    """Whether it is neither an installed library nor the standard one."""
    installed = {"site-packages", "dist-packages"} & set(
        Path(getattr(module, "__file__", None) or "").parts
    )
    return not installed and module.__name__.partition(".")[0] not in _LIBRARIES


def unpickled(data: bytes) -> Subject:
    """This may run the user's code, so only the worker calls it."""
    try:
        subject: Subject = pickle.loads(data)
    except BaseException as error:
        raise InputError(
            f"the function cannot be rebuilt in another process ({describe(error)}); {_BY_NAME}"
        ) from None
    return subject


def subject_of(function: Function | str) -> Subject:
    if isinstance(function, str):
        source, _, attribute = function.rpartition(":")
        if not source or not all(part.isidentifier() for part in attribute.split(".")):
            raise InputError(
                f"name the function as MODULE:FUNCTION or FILE.py:FUNCTION, not {shown(function)}"
            )
        subject = Subject(source, attribute)
        if subject.is_file and not Path(source).is_file():
            raise InputError(f"cannot import {source}: there is no such file")
        return subject
    if not callable(function):
        raise InputError(f"there is nothing to call: {shown(function)} is not a function")
    module = str(getattr(function, "__module__", ""))
    name = str(getattr(function, "__name__", type(function).__name__))
    importable = module not in _SCRIPTS and getattr(sys.modules.get(module), name, None) is function
    return Subject(module if importable else "", name, function)


def describe(error: BaseException) -> str:
    try:
        message = " ".join(str(error).split())
    except Exception:
        message = ""
    text = f"{type(error).__name__}: {message}" if message else type(error).__name__
    return text if len(text) <= 200 else f"{text[:197]}..."


def default_call(function: Function, target: Target) -> str:
    """All the inputs, or else all but those that the function may choose itself."""
    keywords = target.keywords
    try:
        signature = inspect.signature(function)
    except (TypeError, ValueError):
        if target.ordered:
            return f"f({', '.join(keywords)})"
        signature = inspect.Signature()
    for kept in range(len(target.free), -1, -1):
        with suppress(TypeError):
            return _fitted(signature, target.leaving(target.free[kept:]))
    call = f'"f({", ".join(keywords)})"'
    raise InputError(
        f"the function takes ({', '.join(signature.parameters)}), but {target.name} has the inputs "
        f"({', '.join(keywords)}); say how to call it, as in "
        + worded(command=f"--call {call}", python=f"call={call}")
    )


def _fitted(signature: inspect.Signature, target: Target) -> str:
    """The inputs in order, or by name if the function uses our names in another order."""
    keywords, names = target.keywords, list(signature.parameters)
    kinds = [signature.parameters[name].kind for name in keywords if name in names]
    named = []
    if len(kinds) == len(keywords):
        if names[: len(keywords)] != keywords or inspect.Parameter.KEYWORD_ONLY in kinds:
            named = keywords
    elif not target.ordered:
        raise TypeError
    elif keywords[-1] in names[len(keywords) :]:
        named = keywords[-1:]
    in_order = [name for name in keywords if name not in named]
    signature.bind(*in_order, **dict.fromkeys(named))
    return f"f({', '.join([*in_order, *(f'{name}={name}' for name in named)])})"


def as_called(target: Target, call: str) -> Target:
    """Without the free inputs that the call leaves to the function."""
    return target.leaving([item for item in target.free if item.keyword not in _free_names(call)])


def check_call(call: str, target: Target, fixed: list[str]) -> None:
    """Refuse an expression that cannot work, or that hides an input from the function."""
    keywords = target.keywords
    example = f"as in f({', '.join(keywords)})"
    try:
        used = _free_names(call)
    except (SyntaxError, ValueError, TypeError):
        raise InputError(f"the call must be a Python expression, {example}: {call!r}") from None
    if unknown := sorted(used - {"f", *keywords, *_MODULES, *vars(builtins)}):
        raise InputError(
            f"the call uses {', '.join(unknown)}, but knows only f (the function), "
            f"{', '.join(keywords)}, math and np"
        )
    if "f" not in used:
        raise InputError(f"the call must use f for the function, {example}: {call!r}")
    kept = as_called(target, call).inputs
    needed = [*kept, *(item.at_most for item in kept if item.at_most)]
    if missing := [item.keyword for item in needed if item.keyword not in {*used, *fixed}]:
        name = missing[0]
        setting = worded(command=f"--where {name}=VALUE", python=f'where={{"{name}": VALUE}}')
        raise InputError(
            f"the call leaves out {name}; pass it, or if the function has it built in, "
            f"give its value with {setting}"
        )


def _free_names(call: str) -> set[str]:
    nodes = list(ast.walk(ast.parse(call, mode="eval")))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    bound = {node.id for node in names if isinstance(node.ctx, ast.Store)}
    bound |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    return {node.id for node in names} - bound


def caller(function: Function, call: str, target: Target) -> Callable[[Case], object]:
    modules = {name: module for name, (module, _) in _MODULES.items()}
    adapted = eval(f"lambda {', '.join(target.keywords)}: ({call}\n)", {"f": function, **modules})
    return lambda case: adapted(*(np.array(x) if isinstance(x, tuple) else x for x in case))


def reproduction(subject: Subject, call: str, target: Target, case: Case) -> str:
    """One line of Python that makes the same call and prints the result."""
    values = [f"np.array({list(x)})" if isinstance(x, tuple) else repr(x) for x in case]
    if call == f"f({', '.join(target.keywords)})":
        last = [f"print(f({', '.join(values)}))"]
    else:
        last = [f"{', '.join(target.keywords)} = {', '.join(values)}"]
        last.append(f"print({tidied(call)})")
    return "; ".join([*preamble(subject, call, tuple in map(type, case)), *last])


def preamble(subject: Subject, call: str, arrays: bool) -> list[str]:
    """The statements that the call needs before it."""
    used = _free_names(call) | ({"np"} if arrays else set())
    imports = [statement for name, (_, statement) in _MODULES.items() if name in used]
    return [*imports, *subject.definition()]


def tidied(call: str) -> str:
    return ast.unparse(ast.parse(call, mode="eval"))
