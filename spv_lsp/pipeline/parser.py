"""Read a pipeline in any of the forms in which people have one.

    builtin.module(convert-gpu-to-spirv{use-64bit-index=true},spirv.module(spirv-update-vce))
    --convert-gpu-to-spirv=use-64bit-index --spirv-update-vce
    vulkan-runner

Each function raises ValueError with the reason.
"""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterable, Iterator, Sequence

from spv_lsp.pipeline.model import Pass, Pipeline
from spv_lsp.pipeline.passes import ANCHORS, KNOWN, VULKAN_RUNNER
from spv_lsp.text.spelling import closest, did_you_mean, listing, shortened

RUNNERS = {
    "vulkan-runner": VULKAN_RUNNER,
    # What LLVM's SYCL integration tests run, up to the host's own lowering.
    "sycl-runner": (
        "spirv-attach-target{ver=v1.0 caps=Addresses,Int64,Kernel},convert-gpu-to-spirv{use-64bit-index=true},"
        "gpu.module(spirv.module(spirv-lower-abi-attrs,spirv-update-vce))"
    ),
}
_LONGEST = 100_000  # characters
_DEEPEST = 32
_NAME = re.compile(r"\s*([\w.-]+)\s*")
_CLOSERS = {"{": "}", "'": "'", '"': '"'}
# The flags of mlir-opt that are no passes, and those of them that can take their value as the next word.
_is_tool_flag = re.compile(
    r"mlir-.*|verify-.*|debug.*|dump-pass-pipeline|(?:output-)?split-(?:input-file|marker)|allow-unregistered-dialect"
    r"|no-implicit-module|emit-bytecode.*|load-(?:pass|dialect)-plugin|irdl-file|log-actions-to|remarks?-.*|stats|o"
).fullmatch
_TAKES_A_WORD = ("o", "pass-pipeline", "p")


def parse_pipeline(value: str | Sequence[str]) -> Pipeline:
    """The value of the setting: a runner's name, the text of --pass-pipeline, or flags as a list or in one string."""
    words = [value] if isinstance(value, str) else list(value)
    if sum(map(len, words)) > _LONGEST:
        raise ValueError(f"a pipeline may have at most {_LONGEST:,} characters")
    if isinstance(value, str) or (len(words) == 1 and not words[0].startswith("-")):
        passes = _of_string(words[0])
    elif any(word.startswith("-") for word in words):
        passes = passes_of_flags(part for word in words for part in _as_words(word))
    else:
        passes = passes_of_text(",".join(words))
    if not passes:
        raise ValueError("this names no pass")
    return Pipeline(passes)


def passes_of_flags(words: Iterable[str]) -> tuple[Pass, ...]:
    """Of the arguments of mlir-opt, as a shell has split them. Files and flags that are no passes are left out."""
    passes: list[Pass] = []
    remaining = iter(words)
    for word in remaining:
        name, equals, value = word.lstrip("-").partition("=")
        if not word.startswith("-") or not name:
            continue
        if name in _TAKES_A_WORD and not equals:
            value = next(remaining, "")
        if name in ("pass-pipeline", "p"):
            passes += passes_of_text(value)
        elif not _NAME.fullmatch(name):
            raise ValueError(f"'{shortened(word)}' is no flag; a pass's options follow '=', as in --name=\"key=value\"")
        elif not _is_tool_flag(name):
            passes.append(Pass(name, _options(value), (ANCHORS[name],) if name in ANCHORS else ()))
    return tuple(passes)


def passes_of_text(text: str) -> tuple[Pass, ...]:
    """Of a value for --pass-pipeline. The `builtin.module(...)` around it may be left out."""
    passes: list[Pass] = []
    anchors: list[str] = []
    position, text = 0, text.strip()
    while position < len(text):
        name = _NAME.match(text, position)
        if name and text.startswith("(", name.end()):
            anchors.append(name[1])
            position = name.end() + 1
            if len(anchors) > _DEEPEST:
                raise ValueError(f"passes are nested more than {_DEEPEST} deep")
            continue
        if name:
            position = _end_of_group(text, name.end()) if text.startswith("{", name.end()) else name.end()
            below_top = anchors[1:] if anchors[:1] in (["builtin.module"], ["any"]) else anchors
            passes.append(Pass(name[1], _options(text[name.end() + 1 : position - 1]), tuple(below_top)))
        elif not text[:position].rstrip().endswith("("):
            raise ValueError(f"expected the name of a pass at '{shortened(text[position:], 30)}'")
        position = _after_separator(text, position, anchors)
    if anchors:
        raise ValueError(f"the '(' after {shortened(anchors[-1])} is not closed")
    return tuple(passes)


def _of_string(written: str) -> tuple[Pass, ...]:
    text = written.replace("\\\n", " ").strip()
    if text[:1] in ("'", '"') and text[-1] == text[0] and text.count(text[0]) == 2:
        text = text[1:-1]
    if re.match(r"(?:[^\s({]+\s+)*-", text):
        return passes_of_flags(_split(text))
    if _NAME.fullmatch(text) and text not in RUNNERS and text not in KNOWN:
        forms = f"the text of --pass-pipeline, flags of mlir-opt, {listing(RUNNERS)}"
        meant = closest(text, RUNNERS) or next((name for name in RUNNERS if name.startswith(text.lower())), None)
        raise ValueError(f"expected {forms}, not '{shortened(text)}'{did_you_mean(meant)}")
    return passes_of_text(RUNNERS.get(text, text))


def _as_words(element: str) -> list[str]:
    """An element of a list is one argument, but it may have been pasted with its quotes, or typed without dashes."""
    if not element.startswith("-") and element.partition("=")[0] in KNOWN:
        return [f"--{element}"]
    return _split(element) if re.match(r"-[\w-]+(?:=['\"]|\s)", element) else [element]


def _split(command: str) -> list[str]:
    try:
        return shlex.split(command)
    except ValueError as error:
        raise ValueError(f"cannot split the flags: {str(error).lower()}") from None


def _after_separator(text: str, position: int, anchors: list[str]) -> int:
    """Steps over what follows a pass: each `)`, which ends an anchor, and then a comma."""
    while position < len(text) and (text[position] == ")" or text[position].isspace()):
        if text[position] == ")":
            if not anchors:
                raise ValueError("there is one ')' too many")
            anchors.pop()
        position += 1
    if position < len(text) and text[position] != ",":
        raise ValueError(f"expected ',' before '{shortened(text[position:], 30)}'")
    return position + 1


def _end_of_group(text: str, start: int) -> int:
    """The position after the brace or quote that closes the one at `start`."""
    awaited: list[str] = []
    for position in range(start, len(text)):
        if awaited and text[position] == awaited[-1]:
            awaited.pop()
            if not awaited:
                return position + 1
        elif text[position] in _CLOSERS and awaited[-1:] in ([], ["}"]):
            awaited.append(_CLOSERS[text[position]])
    raise ValueError(f"the {text[start]} before '{shortened(text[start + 1 :], 30)}' is not closed")


def _options(text: str) -> tuple[tuple[str, str], ...]:
    pairs = (word.partition("=") for word in _option_words(text))
    return tuple((key, value if equals else "true") for key, equals, value in pairs)


def _option_words(text: str) -> Iterator[str]:
    """Spaces part them, except inside braces and quotes."""
    start = position = 0
    while position <= len(text):
        if position == len(text) or text[position].isspace():
            if position > start:
                yield text[start:position]
            start = position + 1
        is_group = text[position : position + 1] in _CLOSERS
        position = _end_of_group(text, position) if is_group else position + 1
