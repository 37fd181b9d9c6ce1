"""Turn a test, or one chunk of it, into something to run.

lit puts a file's name into its commands as it is, where the shell would act on a name such as `a;b.mlir`. So what runs
is a copy with a plain name. The copy keeps every line's number, so that a complaint about it points into the test.
"""

from __future__ import annotations

import re
import shlex
import shutil
from collections.abc import Iterator
from pathlib import Path

from spv_lsp.lit.comment_lines import CommentLines
from spv_lsp.lit.script import Script, with_branches_chosen
from spv_lsp.lit.script_lines import ScriptLines
from spv_lsp.text.source import Source

_not_plain = re.compile(r"[^\w./+=:,@-]|^-")
_usual_substitution = re.compile(r"%(?:%|basename_t|\{pathsep\}|/?(?!shlib)[sSptT])")
_other_substitution = re.compile(r"%\{?[A-Za-z][\w-]{3,}\}?")
_file_check = re.compile(r"\bFileCheck(?:-\d+)?(?=\s|$)")
# What LLVM's program `not` does, for those who lack it. A crash is not the failure that it wants, but with --crash.
_PRELUDE = """set -o pipefail
not() {
  if [ "$1" = --crash ]; then shift; "$@"; [ $? -gt 128 ]; else "$@"; local code=$?; ((code && code < 126)); fi
}"""


def is_plain(path: str) -> bool:
    """Whether a shell takes it as one word, and as nothing but text."""
    return not _not_plain.search(path)


def plain_name(name: str) -> str:
    return _not_plain.sub("_", name)


def chunk_alone(source: Source, chunk: range) -> str:
    """The text with all other lines blank, but for those that lit reads.

    A chunk may print nothing, or have no directive for some prefix. FileCheck must not fail for that alone.
    """
    script_lines = ScriptLines(source)
    lines = [line if number in chunk else "\n" for number, line in enumerate(source.lines)]
    for number in script_lines.numbers:
        lines[number] = _file_check.sub(r"\g<0> --allow-empty", source.lines[number])
    prefixes = CommentLines(source, script_lines).check_file.reader.prefixes
    return "".join(lines) + "".join(f"\n// {prefix}-NOT: <<<never printed>>>" for prefix in prefixes) + "\n"


def shell_script(script: Script, copy: Path, folder: Path, search_path: str) -> str:
    """For bash. It shows each step, and stops at the first that fails. `folder` stands for that of the test."""
    temporary = copy.with_name(f"{copy.name}.tmp")
    paths = {"s": copy, "S": folder, "p": folder, "t": temporary, "T": copy.parent}
    values = {letter: shlex.quote(path.as_posix()) for letter, path in paths.items()}
    values |= {"%": "%", "basename_t": copy.name, "{pathsep}": ":"}
    features = {"shell", *(["spirv-tools"] if shutil.which("spirv-val", path=search_path) else [])}
    lines = [_PRELUDE]
    for step in script.steps:
        if text := with_branches_chosen(step.text, lambda condition: _holds(condition, features)).strip():
            command = _usual_substitution.sub(lambda name: values[name[0][1:].lstrip("/")], text)
            lines += [f"printf '$ %s\\n' {shlex.quote(' '.join(text.split()))}", f"{{ {command}\n}} || exit"]
    return "\n".join(lines)


def own_substitutions(script: Script) -> Iterator[str]:
    """Those that only the project's lit configuration defines, such as `%mlir_runner_utils`."""
    for step in script.steps:
        chosen = with_branches_chosen(step.text, lambda _: True)
        yield from _other_substitution.findall(_usual_substitution.sub("", chosen))


def _holds(condition: str, features: set[str]) -> bool:
    def term_holds(term: str) -> bool:
        return (term.strip("!() ") in features) != term.strip("( ").startswith("!")

    return any(all(map(term_holds, choice.split("&&"))) for choice in condition.split("||"))
