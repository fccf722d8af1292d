"""Write the reference from the source. Run `python -m tests.manual.reference`."""

import inspect
import re
import textwrap
from collections import Counter

import typer

import certified
from certified.claims.contents import Finding
from certified.claims.options import Everything, declared
from certified.claims.plans.result import GoalPlan
from certified.cli.app import COMMANDS, app
from certified.crosschecking.result import Crosscheck
from certified.lemmas.lemma import Report
from certified.pipeline.fitting import FittedWeights
from tests.manual.pages import DOCS

NOTICE = "<!-- Written by `python -m tests.manual.reference`. Edit the source, not this page. -->"
RESULTS = (Finding, FittedWeights, GoalPlan, Crosscheck, Report)
# These have no underscore because other modules of the package use them.
INTERNAL = {
    "Certificate": {"labels", "overall", "quantity", "upper"},
    "CertifiedVoteClassifier": {"set_score_request"},
    "Report": {"summary", "text"},
    "Study": {"options", "shares", "sides"},
}
OPTIONS = declared(Everything)
ARGUMENT = re.compile(
    r'^ *(?P<names>[a-z_"]+(, [a-z_]+)*)(?P<rest>( \(\S+\))?: .*(\n +[^" ].*)*)\n', re.MULTILINE
)
GAP_IN_A_LIST = re.compile(r"^(- .*(\n  .*)*)\n\n(?=- )", re.MULTILINE)
# A flag that this many commands have is described once, for all of them.
SHARED_BY = 3

PYTHON = """\
# Python reference

These names are the public interface. Each loads its dependencies when it is first used. Numbers may
be text, fractions or floats, and are [read on the safe side](rounding.md#inputs). Warnings go to
the logger `certified`."""

COMMAND = """\
# Command reference

`certified COMMAND --help` prints the same. These rules hold for every command:

- The exit status is 0 for success and 1 if a check failed. It is 2 for bad input or usage, and for a failure of the
  system, such as a full disk, a closed pipe or too little memory.
- Its files are written together and whole, or not at all, and never over an input or a read-only file.
- `-o -` and `-o /dev/stdout` write to standard output as it stands, and move the command's own words to standard error.
- JSON is UTF-8 in any locale. Warnings and notes go to standard error.
- Long work shows a progress bar on a terminal. Ctrl-C stops it, and leaves no half-written file."""  # noqa: E501


def pages():
    texts = {"python.md": _python(), "command.md": _command()}
    return {DOCS / "reference" / name: _joined(parts) for name, parts in texts.items()}


def _joined(parts):
    return GAP_IN_A_LIST.sub(r"\1\n", "\n\n".join([NOTICE, *filter(None, parts)])) + "\n"


def _python():
    modules = [getattr(certified, name) for name in certified._MODULES]
    names = sorted({*certified.__all__, *certified._HOMES} - {*certified._MODULES})
    top = {name: getattr(certified, name) for name in names}
    classes = {name: item for name, item in top.items() if inspect.isclass(item)}
    errors = {name: item for name, item in classes.items() if issubclass(item, Exception)}
    sections = {
        "Functions": {name: item for name, item in top.items() if name not in classes},
        "Classes": {name: item for name, item in classes.items() if name not in errors},
        "Other results": {item.__name__: item for item in RESULTS},
        "Exceptions": errors,
    }
    for module in modules:
        members = {name: getattr(module, name) for name in module.__all__}
        short = module.__name__.removeprefix("certified.")
        sections[module.__name__] = {
            f"{short}.{name}": item for name, item in members.items() if item not in top.values()
        }
    yield PYTHON
    yield "\n".join(
        _bullet(f"**{title}:** {', '.join(map(_link, items))}") for title, items in sections.items()
    )
    introductions = {module.__name__: _described(module) for module in modules}
    for title, items in sections.items():
        yield from (f"## {title}", introductions.get(title))
        for name, item in items.items():
            yield from _entry(name, item)
    yield "## Shared options"
    yield "\n".join(_bullet(f"`{name}`: {option.help}") for name, option in OPTIONS.items())


def _entry(name, item):
    yield f"### `{name}`"
    if name == "lemmas.Steps":  # An alias of a type has no docstring when it is run.
        yield "The type of what a proof yields: each step in words, with the verdict on it."
        return
    is_class = inspect.isclass(item)
    if not is_class or name in ("CertifiedVoteClassifier", "lemmas.Lemma", "lemmas.Twin"):
        yield f"```text\n{textwrap.fill(_call(name, item), 100, subsequent_indent='    ')}\n```"
    yield _described(item)
    if is_class and issubclass(item, Exception):
        yield f"Derived from {' and '.join(f'`{base.__name__}`' for base in item.__bases__)}."
    elif is_class and name != "lemmas.xlogx":
        yield "\n".join(_members(item))


def _members(kind):
    ours = [base for base in kind.__mro__ if base.__module__.startswith("certified.")]
    names = {name for base in ours for name in vars(base) if not name.startswith("_")}
    for name in sorted(names - INTERNAL.get(kind.__name__, set())):
        member = getattr(kind, name)
        if isinstance(member, property) or callable(member):
            title = _call(name, member) if callable(member) else name
            yield _bullet(f"`.{title}`: {_docstring(member)}")


def _call(name, function):
    """Types would bury the names: most arguments take any kind of number or table."""
    signature = inspect.signature(function)
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in signature.parameters.values()
        if parameter.name != "self"
    ]
    return f"{name}{inspect.Signature(parameters)}"


def _docstring(item):
    text = inspect.cleandoc(item.__doc__ or "")
    # A dataclass without a docstring gets its signature as one.
    assert text and not re.match(r"\w+\(.*\)$", text), f"{item} is public, and needs a docstring"
    return text


def _described(item):
    """A docstring's lines of the form `argument: meaning` become a list."""
    text = _docstring(item) + "\n"
    shared = [name for name, option in OPTIONS.items() if f"\n{name}: {option.help}\n" in text]
    for name in shared:
        text = text.replace(f"\n{name}: {OPTIONS[name].help}\n", "\n")
    if shared:
        text += f"{', '.join(shared)}: see the [shared options](#shared-options).\n"

    def as_item(found):
        names = ", ".join(f"`{name}`" for name in found["names"].split(", "))
        return f"\n- {names}{found['rest']}\n\n"

    paragraphs = [part.strip() for part in ARGUMENT.sub(as_item, text).split("\n\n")]
    filled = [_bullet(x[2:]) if x.startswith("- ") else _fill(x) for x in paragraphs if x]
    return "\n\n".join(filled)


def _command():
    group = typer.main.get_command(app)
    context = typer.Context(group)
    commands = {name: group.resolve_command(context, [name])[1] for name in COMMANDS}
    flags = {name: [_flag(x) for x in command.params] for name, command in commands.items()}
    uses = Counter(flag for listed in flags.values() for flag in listed)
    shared = [
        (title, meaning)
        for (title, meaning), count in uses.items()
        if count >= SHARED_BY and title.startswith("--") and title != "--json"
    ]
    yield COMMAND
    rows = (f"| [`{name}`](#certified-{name}) | {summary} |" for name, summary in COMMANDS.items())
    yield "\n".join(["| command | what it does |", "|---|---|", *rows])
    for name, command in commands.items():
        yield f"## `certified {name}`"
        yield from map(_fill, _docstring(command.callback).split("\n\n"))
        own = [_bullet("`{}`: {}".format(*flag)) for flag in flags[name] if flag not in shared]
        if others := [f"`{flag[0].split()[0]}`" for flag in flags[name] if flag in shared]:
            own.append(_bullet(f"{', '.join(others)}: see the [shared flags](#shared-flags)."))
        yield "\n".join(own)
    yield "## Shared flags"
    yield "\n".join(_bullet("`{}`: {}".format(*flag)) for flag in shared)


def _flag(parameter):
    """Its spelling and its meaning."""
    is_flag = parameter.param_type_name == "option"
    spelling = [", ".join(parameter.opts) * is_flag, parameter.metavar]
    meaning = parameter.help.removesuffix(".") + "."
    default = (
        parameter.show_default if isinstance(parameter.show_default, str) else parameter.default
    )
    if default is not None and default is not False:
        meaning += f" Default: {default}."
    if parameter.required and is_flag:
        meaning += " Required."
    return " ".join(filter(None, spelling)), meaning


def _link(name):
    anchor = name.lower().replace(".", "")
    comes_second = name != anchor and anchor in certified._HOMES  # as `Plan` does, after `plan`
    return f"[`{name.rpartition('.')[2]}`](#{anchor}{'-1' * comes_second})"


def _fill(text, first="", later=""):
    return textwrap.fill(
        " ".join(text.split()),
        120,
        initial_indent=first,
        subsequent_indent=later,
        break_on_hyphens=False,
        break_long_words=False,
    )


def _bullet(text):
    return _fill(text, "- ", "  ")


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")
