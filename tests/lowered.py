"""What mlir-opt, the serializer and spirv-val make of texts under a pipeline."""

import re
from collections import defaultdict
from functools import cache

from marks import analyse
from tools import mlir_opt
from validator import complaint

from spv_lsp.pipeline.parser import parse_pipeline
from spv_lsp.reports.pipeline import derive_pipeline

FINISH = "spirv.module(spirv-lower-abi-attrs,spirv-update-vce)"


def said(text, pipeline=None, **options):
    """The diagnostics that are no hints, each as `severity[code]: message`."""
    diagnostics = analyse(text, pipeline=pipeline and parse_pipeline(pipeline), **options).diagnostics()
    return [f"{one.severity}[{one.code}]: {one.message}" for one in diagnostics if one.severity != "hint"]


def derived(text, **options):
    return derive_pipeline(analyse(text, **options))


def fault(text, pipeline, environment="vulkan1.3", release=22):
    """The first complaint on the way to a validated binary; "" if there is none."""
    return faults([(text, pipeline)], environment, release)[0]


def faults(trials, environment="vulkan1.3", release=22):
    """The same for pairs of a text and a pipeline, with one run of mlir-opt for each pipeline."""
    by_pipeline, outputs = defaultdict(list), {}
    for text, pipeline in trials:
        by_pipeline[str(pipeline)].append(text)
    for pipeline, texts in by_pipeline.items():
        flags = ["--split-input-file", "--mlir-print-local-scope", f"--pass-pipeline={pipeline}"]
        run = mlir_opt("\n// -----\n".join(texts), *flags, release=release)
        errors = iter(re.findall(r"error: (.*)", run.stderr))
        parts = run.stdout.split("// -----\n") if len(texts) > 1 else [run.stdout]
        for text, output in zip(texts, parts, strict=True):
            outputs[text, pipeline] = (
                _of_output(output, environment, release) if output.strip() else next(errors, "failed")
            )
    return [outputs[text, str(pipeline)] for text, pipeline in trials]


def _of_output(output, environment, release):
    modules = [match[0] for match in re.finditer(r"(?ms)^( *)spirv\.module .*?^\1}", output)]
    complaints = (_complaint(module, environment, release) for module in modules)
    return next(filter(None, complaints), "") if modules else "no spirv.module"


_complaint = cache(complaint)
