#!/usr/bin/env python3
"""Hold `check --fix` to its promise, on the modules of a corpus and on copies of them with seeded slips.

    tests/conformance/fix_safety.py FOLDER... [--seed N] [--sample N] [--device FILE]

No written offset, stride, alignment or binding may change, no module may fare worse in spirv-val, and no device may be
lost. The devices are the presets, or those of `--device`. Half of the files are fixed with them configured.
"""

import argparse
import random
import sys
from pathlib import Path

import on_path  # noqa: F401
from corpus import read_chunks
from fixes import harm
from validation import with_api

from spv_lsp.devices.files import load_devices


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--sample", type=int, help="take only this many modules")
    parser.add_argument("--device", type=Path, action="append")
    parser.add_argument("--dump", type=Path, help="a folder for each harmed file, before and after")
    arguments = parser.parse_args()
    rng = random.Random(arguments.seed)
    devices = load_devices(arguments.device)[0] if arguments.device else harm.PRESETS
    chunks = (chunk.text for chunk in read_chunks(arguments.folders))
    modules = [text for text in chunks if text.startswith("spirv.module") and text.count("spirv.module") == 1]
    modules = rng.sample(modules, min(len(modules), arguments.sample or len(modules)))
    modules = [with_api(text, "Vulkan") if "GLSL450" in text and rng.random() < 0.5 else text for text in modules]
    texts = modules + [harm.trial(module, rng) for module in modules]
    outcomes = [*harm.outcomes(texts[::2], devices), *harm.outcomes(texts[1::2], devices, are_configured=True)]
    harmed = [outcome for outcome in outcomes if outcome.harms]
    for number, outcome in enumerate(harmed):
        print(f"{number}: {outcome.harms[0][:200].strip()}")
        if arguments.dump:
            arguments.dump.mkdir(parents=True, exist_ok=True)
            (arguments.dump / f"{number}.mlir").write_text(outcome.text)
            (arguments.dump / f"{number}.fixed.mlir").write_text(outcome.fixed)
    print(f"--fix changed {len(outcomes)} of {len(texts)} files, and harmed {len(harmed)}")
    return bool(harmed)


if __name__ == "__main__":
    sys.exit(main())
