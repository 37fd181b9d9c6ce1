"""Judge whether `check --fix` does harm. The tests use this on their own cases, and the conformance run on a corpus.

A trial is a file of two modules: one with a seeded slip, and the same module without it. Where their triples are
equal, they share that through an alias.
"""

import re
from collections import defaultdict
from contextlib import closing
from typing import NamedTuple

from validator import complaints

from spv_lsp.analysis import Analysis
from spv_lsp.devices.presets import NAMES, preset
from spv_lsp.fixes.bulk import fix_in_place
from spv_lsp.options import Options
from spv_lsp.reports.devices import device_reports, report_as_json

PRESETS = tuple(map(preset, NAMES))
_BETWEEN = "\n// The second module.\n\n"
_REQUIRES = re.compile(r"(?<=requires )#spirv\.vce<[^>]*>")
_NUMBERS = re.compile(
    r'stride=\d+|(?<= \[)\d+(?=[],])|MatrixStride=\d+|(?<=Aligned", )\d+|bind\(\d+, \d+\)|(?:binding|location) = \d+'
)
# What a slip looks for, and what it may become. It changes each equal text, as a type is spelt in many places.
_SLIPS = [
    (r"(?<=vce<)v1\.\d", ["v1.0", "v1.3", "v1.4"]),
    (r", [A-Z]\w+(?=[\w, ]*\], \[)", [""]),
    (r"\[SPV_[\w, ]*\]", ["[]"]),
    (r", stride=\d+", ["", "", ", stride=12"]),
    (r"(?<=[>\d]) \[[1-9]\d*\](?=[,)])", [" [4]", " [12]", " [20]"]),
    (r", ColMajor|, MatrixStride=\d+", [""]),
    (r' \["Aligned", \d+\]', ["", ' ["Aligned", 2]']),
    (r"(?m), @\w+$", [""]),
    (r"(?m)^ *spirv\.ExecutionMode.*\n", ["", r"\g<0>\g<0>"]),
    (r" \{flat\}|flat, ", [""]),
    (r"(?<=spirv\.IAdd )(%\w+, %\w+) :", [r"\1 {no_signed_wrap} :"]),
    (r"\bGLSL450\b", ["Vulkan"]),
    (r"\bf32\b", ["f64"]),
]


class Outcome(NamedTuple):
    text: str
    fixed: str
    harms: list[str]


def trial(module, rng):
    """From the text of one spirv.module."""
    slipped = module
    for _ in range(rng.randint(1, 2)):
        if slips := [slip for slip in _SLIPS if re.search(slip[0], slipped)]:
            slipped = _with_slip(slipped, *rng.choice(slips), rng)
    text = slipped + _BETWEEN + module
    triples = _REQUIRES.findall(text)
    if len(triples) == 2 and triples[0] == triples[1]:
        return f"#shared = {triples[0]}\n{_REQUIRES.sub('#shared', text)}"
    return text


def _with_slip(text, pattern, replacements, rng):
    chosen = rng.choice(list(re.finditer(pattern, text)))
    new = chosen.expand(rng.choice(replacements))
    return re.sub(pattern, lambda match: new if match[0] == chosen[0] else match[0], text)


def outcomes(texts, devices=PRESETS, are_configured=False):
    """One for each text that `--fix` changes. `are_configured` says whether the fixes may know of the devices."""
    pairs = [(text, _fixed(text, devices if are_configured else ())) for text in texts]
    pairs = [(text, fixed) for text, fixed in pairs if fixed != text]
    changed = [pair for text, fixed in pairs for pair in zip(_modules(text), _modules(fixed), strict=True)]
    changed = [(before, after) for before, after in changed if before != after]
    valid = [pair for pair, said in zip(changed, complaints([pair[0] for pair in changed]), strict=True) if not said]
    broken = {pair[0]: said for pair, said in zip(valid, complaints([pair[1] for pair in valid]), strict=True) if said}
    for text, fixed in pairs:
        harms = [f"it passed spirv-val, and now: {broken[module]}" for module in _modules(text) if module in broken]
        harms += _changed_numbers(text, fixed) + _lost_devices(text, fixed, devices)
        yield Outcome(text, fixed, harms)


def _fixed(text, devices):
    with closing(Analysis(text, Options(devices=devices))) as analysis:
        fix_in_place(analysis)
        return analysis.source.text


def _modules(text):
    """Each by itself, with the shared alias written out."""
    if alias := re.match(r"#shared = (.*)\n", text):
        text = text[alias.end() :].replace("#shared", alias[1])
    return text.split(_BETWEEN)


def _changed_numbers(text, fixed):
    """A fix may move a line and add numbers to it, so lines are told apart by their first two words."""

    def numbers(module):
        by_head = defaultdict(list)
        for line in re.sub(r"resource_limits<[^>]*>", "", module).splitlines():
            by_head[" ".join(line.split()[:2])] += _NUMBERS.findall(line)
        return by_head

    harms = []
    for before, after in zip(map(numbers, _modules(text)), map(numbers, _modules(fixed)), strict=True):
        for head, written in before.items():
            rest = iter(after[head])
            if not all(number in rest for number in written):
                harms.append(f"in '{head}', {written} became {after[head]}")
    return harms


def _lost_devices(text, fixed, devices):
    def refusing(version):
        with closing(Analysis(version, Options(devices=devices))) as analysis:
            tables = [report_as_json(report)["devices"] for report in device_reports(analysis).values()]
        return [{row["name"]: row["lacks"] for row in table if row["lacks"]} for table in tables]

    return [
        f"{name} is lost: {next(filter(_is_of_the_triple, lacks))['what']}"
        for before, after in zip(refusing(text), refusing(fixed), strict=True)
        for name, lacks in after.items()
        if name not in before and any(map(_is_of_the_triple, lacks))
    ]


def _is_of_the_triple(lack):
    """Any other lack was there before, behind the fault that the fix mended.

    So was that of Linkage: a module that needs it never ran under Vulkan, but is not told so while it is unfinished.
    """
    is_listed = lack["code"] in ("missing-capability", "missing-extension", "version-too-low")
    return (is_listed or lack["code"].startswith(("capability-", "extension-"))) and "Linkage" not in lack["what"]
