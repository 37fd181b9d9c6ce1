"""A test's RUN lines as commands, joined and split as lit does it.

    // RUN: not mlir-opt %s --cse \\
    // RUN:   2>&1 | FileCheck %s

is one `Step` with one pipe of two commands. Nothing here holds a line number, so a script stays equal when its lines
move; `ScriptLines` places its words in the text.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from spv_lsp.lit.marked_lines import Place

KEYWORDS = ("RUN:", "DEFINE:", "END.", "XFAIL:", "REQUIRES:", "UNSUPPORTED:")
_LONGEST_STEP = 100_000  # characters; substitutions that use each other can double a text again and again

_keyword = re.compile(r"(RUN|DEFINE|REDEFINE|XFAIL|REQUIRES|UNSUPPORTED):|END\.\s*$").search
_definition = re.compile(r"\s*(%\{[A-Za-z_][\w:-]*\})\s*=(.*)").fullmatch
_BRANCH = r"%\{((?>(?:(?!%if |%\}).)*))%\}"
_innermost_condition = re.compile(rf"%if ([^%]*+){_BRANCH}(?:\s*%else\s*{_BRANCH}|(?!\s*%else))").search
_tokens = re.compile(
    r"""(?P<separator>&&|\|\||;)|(?P<pipe>\|&?)|(?P<redirection>\d?[<>]&\d|&>|\d?>>?|<)"""
    r"""|(?P<word>(?:[^\s|&;<>'"\\]++|\\.?|'[^']*+'?|"(?>(?:[^"\\]++|\\.?)*)"?)+)"""
).finditer
_quoted = re.compile(r"""'([^']*+)'?|"((?>(?:[^"\\]++|\\.?)*))"?|\\(.)""")
_is_own_substitution = re.compile(r"%(?![sSpT]\b|t(?![a-z]{2}))").match
_is_assignment = re.compile(r"\w+=").match


@dataclass(frozen=True)
class Word:
    text: str  # without its quotes. Substitutions such as `%s` are left as they are.
    start: Place = field(compare=False)
    end: Place = field(compare=False)


@dataclass(frozen=True)
class Command:
    program: str  # without its folder, a leading `%` and a release: `/usr/bin/mlir-opt-22` is `mlir-opt`
    name: Word  # the program as it is written
    words: tuple[Word, ...]  # the arguments, without redirections
    must_fail: bool = False  # it runs under `not`
    input_file: str | None = None  # after `<`
    output_file: str | None = None  # after `>` or `-o`, unless that is `-`

    @property
    def arguments(self) -> tuple[str, ...]:
        return tuple(word.text for word in self.words)

    @property
    def reads_the_test(self) -> bool:
        return "%s" in (self.input_file, *self.arguments)

    @property
    def is_known(self) -> bool:
        """Not if a substitution of the project's own may stand for further arguments."""
        return not self.name.text.startswith("%") and not any(map(_is_own_substitution, self.arguments))

    def is_on(self, name: str) -> bool:
        """Whether a switch is given, and not as `--name=false`."""
        values = [word.text.partition("=")[2] for word in self.words if flag_name(word.text) == name]
        return bool(values) and values[-1].lower() not in ("false", "0")

    def has_flag(self, name: str) -> bool:
        """Whether `-name` or `--name` is given, with a value or without."""
        return any(flag_name(word.text) == name for word in self.words)

    def values(self, name: str) -> list[Word]:
        """What follows each `--name=` or `--name `."""
        values = []
        for word, following in zip(self.words, (*self.words[1:], None), strict=False):
            if flag_name(word.text) != name:
                continue
            if "=" in word.text:
                values.append(Word(word.text.partition("=")[2], word.start, word.end))
            elif following:
                values.append(following)
        return values


Pipe = tuple[Command, ...]  # each reads what the one before it writes


@dataclass(frozen=True)
class Step:
    """One RUN line with its continuations."""

    row: int
    text: str  # with what DEFINE lines define put in
    pipes: tuple[Pipe, ...]  # those of both branches of an `%if`


@dataclass(frozen=True)
class Script:
    steps: tuple[Step, ...] = ()  # none if the text is no lit test
    conditions: tuple[tuple[str, str], ...] = ()  # such as ("XFAIL", "*") and ("REQUIRES", "spirv-tools")

    @property
    def names_the_test(self) -> bool:
        """Without a `%s`, the RUN line is half typed, or is prose such as `// DRY RUN: nothing is stored`."""
        return any("%s" in step.text for step in self.steps)

    @property
    def is_expected_to_fail(self) -> bool:
        return ("XFAIL", "*") in self.conditions

    @property
    def pipes(self) -> list[Pipe]:
        return [pipe for step in self.steps for pipe in step.pipes]

    @property
    def commands(self) -> list[Command]:
        return [command for pipe in self.pipes for command in pipe]

    def chains(self) -> list[Pipe]:
        """For each command that reads the test, that command and those that work on its output in turn.

        The output may go through a pipe, or through a file: `mlir-opt %s -o %t` and a later `mlir-translate %t`.
        """
        chains: dict[Pipe, None] = {}
        writers: dict[str, Pipe] = {}  # the chain that leads up to each file
        for pipe in self.pipes:
            chain: Pipe = ()
            for command in pipe:
                files = [name for name in (command.input_file, *command.arguments) if name != command.output_file]
                if command.reads_the_test and command.program != "FileCheck":
                    chain = ()
                elif not (chain := next((writers[name] for name in files if name in writers), chain)):
                    continue
                chains.pop(chain, None)
                chain = (*chain, command)
                chains[chain] = None
                if command.output_file:
                    writers[command.output_file] = chain
        return list(chains)


def read_script(rows: Sequence[str]) -> Script:
    """`rows` are the lines of a text that hold one of the `KEYWORDS`."""
    steps, conditions = [], []
    definitions: dict[str, str] = {}
    for keyword, text, places in _joined(rows):
        if keyword == "RUN":
            expanded, expanded_places = _with_definitions(text, places, definitions)
            steps.append(Step(places[0].row, expanded.strip(), _pipes_of_both_branches(expanded, expanded_places)))
        elif not keyword.endswith("DEFINE"):
            conditions.append((keyword, text.strip()))
        elif definition := _definition(text):
            definitions[definition[1]] = definition[2].strip()
    return Script(tuple(steps), tuple(conditions)) if steps else Script()


def flag_name(argument: str) -> str | None:
    """`cse` for `-cse`, `--cse` and `--cse=...`."""
    return argument.lstrip("-").partition("=")[0] if argument.startswith("-") else None


def with_branches_chosen(text: str, holds: Callable[[str], bool]) -> str:
    """Decide each `%if feature %{ ... %} %else %{ ... %}`. Blanks fill the rest, so that no word moves."""
    while "%if " in text and (condition := _innermost_condition(text)):
        start, end = condition.span(2 if holds(condition[1].strip()) else 3)
        kept = " " * (start - condition.start()) + text[start:end] if start >= 0 else ""
        text = text[: condition.start()] + kept.ljust(len(condition[0])) + text[condition.end() :]
    return text


def _joined(rows: Sequence[str]) -> Iterator[tuple[str, str, list[Place]]]:
    """Each keyword with its text, continued after a `\\`, and the place of each character and of the end."""
    text, places = "", list[Place]()
    for row, line in enumerate(rows):
        keyword = _keyword(line)
        if not keyword:
            continue
        if not keyword[1]:
            break
        rest = line[keyword.end() :].rstrip()
        is_continued = rest.endswith("\\")
        text += rest.removesuffix("\\") + " "
        places += [Place(row, keyword.end() + offset) for offset in range(len(text) - len(places))]
        if not is_continued or row + 1 == len(rows):
            yield keyword[1], text, places
            text, places = "", []


def _with_definitions(text: str, places: list[Place], definitions: dict[str, str]) -> tuple[str, list[Place]]:
    """The latest definition goes first, so that it can use the earlier ones."""
    for name, value in reversed(definitions.items()):
        parts = text.split(name)
        if len(parts) == 1 or len(text) + (len(parts) - 1) * len(value) > _LONGEST_STEP:
            continue
        start, expanded_places = 0, list[Place]()
        for part in parts[:-1]:
            end = start + len(part)
            expanded_places += places[start:end] + [places[end]] * len(value)
            start = end + len(name)
        text, places = value.join(parts), expanded_places + places[start:]
    return text, places


def _pipes_of_both_branches(text: str, places: list[Place]) -> tuple[Pipe, ...]:
    pipes = list(_pipes(with_branches_chosen(text, lambda _: True), places))
    if "%else" in text:
        pipes += [pipe for pipe in _pipes(with_branches_chosen(text, lambda _: False), places) if pipe not in pipes]
    return tuple(pipes)


def _pipes(text: str, places: list[Place]) -> Iterator[Pipe]:
    commands: list[Command] = []
    words: list[Word] = []
    files: dict[str, str] = {}
    redirection = None
    for token in _tokens(text + ";"):
        if token.lastgroup == "word":
            end = min(token.end(), len(places) - 1)  # an unclosed quote takes in the `;`
            word = Word(_quoted.sub(_unquoted, text[token.start() : end].rstrip()), places[token.start()], places[end])
            if redirection:
                files[redirection], redirection = word.text, None
            else:
                words.append(word)
        elif token.lastgroup == "redirection":
            redirection = None if "&" in token[0][1:] else token[0]
        if token.lastgroup in ("pipe", "separator") or token.end() > len(text):
            commands += _command(words, files)
            words, files, redirection = [], {}, None
            if commands and token.lastgroup != "pipe":
                yield tuple(commands)
                commands = []


def _unquoted(quoted: re.Match[str]) -> str:
    if quoted[2] is not None:
        return quoted[2].replace('\\"', '"').replace("\\\\", "\\")
    return quoted[1] or quoted[3] or ""


def _command(words: list[Word], files: dict[str, str]) -> list[Command]:
    """The command that `not` and `env` wrap, if there is one."""
    must_fail = False
    for index, word in enumerate(words):
        if word.text == "not":
            must_fail = not must_fail
        elif word.text not in ("env", "--crash") and not _is_assignment(word.text):
            program = re.sub(r"-\d+$|\.exe$", "", re.split(r"[/\\]", word.text)[-1].lstrip("%"))
            arguments = tuple(words[index + 1 :])
            named = [output.text for output in Command(program, word, arguments).values("o") if output.text != "-"]
            return [Command(program, word, arguments, must_fail, files.get("<"), named[0] if named else files.get(">"))]
    return []
