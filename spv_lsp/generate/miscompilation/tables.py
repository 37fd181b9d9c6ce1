"""Run each probe as each release converts it, and write what it computed as one table."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence

from spv_lsp.dialect import jsonlines, releases
from spv_lsp.generate.lowering import tables as lowering_tables
from spv_lsp.generate.miscompilation.converting import Function, converted, memory_ordered_by_barrier
from spv_lsp.generate.miscompilation.driver import LAVAPIPE, SWIFTSHADER, Driver
from spv_lsp.generate.miscompilation.probes import Probe, probes
from spv_lsp.generate.miscompilation.running import outputs_of
from spv_lsp.generate.miscompilation.trials import Trial
from spv_lsp.lowering.table import spell_case
from spv_lsp.miscompilation.table import Behaviour, spell

RELEASES = (*lowering_tables.RELEASES, releases.TRUNK)


def table_of(chosen: Sequence[Probe] | None = None, of_releases: Sequence[int] = RELEASES) -> str:
    chosen = list(probes()) if chosen is None else chosen
    asked = [(release, *answer) for release in of_releases for answer in converted(chosen, release)]
    behaviours = _behaviours(list(dict.fromkeys((probe, function) for _, probe, _, function in asked)))
    facts: dict[str, list[tuple[object, ...]]] = defaultdict(list)
    for release, probe, case, function in asked:
        if behaviour := behaviours.get((probe, function)):
            fields = json.dumps(_fields(probe, behaviour))
            facts[probe.sample.op].append((fields, " ".join(sorted(case.words)), spell_case(case), release))
    for release in of_releases:
        facts["gpu.barrier"].append((json.dumps({"orders": memory_ordered_by_barrier(release)}), "", "->", release))
    return jsonlines.dumps(row for op in sorted(facts) for row in ({"op": op}, *_rows(facts[op])))


def _behaviours(pairs: Sequence[tuple[Probe, Function]]) -> dict[tuple[Probe, Function], Behaviour]:
    """What is never right on lavapipe is run again on SwiftShader. If that gets it right, the fault is lavapipe's."""
    trials = {pair: Trial(*pair) for pair in pairs}
    behaviours: dict[tuple[Probe, Function], Behaviour] = {}
    for software in LAVAPIPE, SWIFTSHADER:
        with Driver(software) as driver:
            outputs = outputs_of([trial.run for trial in trials.values()], driver)
        for (pair, trial), output in zip(trials.items(), outputs, strict=True):
            if output:
                behaviour = trial.behaviour(output)
                if pair not in behaviours or behaviour.right:
                    behaviours[pair] = behaviour
        trials = {pair: trials[pair] for pair, behaviour in behaviours.items() if not behaviour.right}
    return behaviours


def _fields(probe: Probe, behaviour: Behaviour) -> jsonlines.Row:
    return jsonlines.sparse(
        result=probe.result or None,
        array=behaviour.array,
        right={spell(operands): spell([result]) for operands, result in behaviour.right.items()},
        wrong={spell(operands): example for operands, example in behaviour.examples.items()},
    )


def _rows(facts: list[tuple[object, ...]]) -> Iterator[jsonlines.Row]:
    for fields, words, types, of_releases in lowering_tables.merged(list(dict.fromkeys(facts))):
        yield {"case": words, "releases": of_releases, **json.loads(str(fields)), "types": types}
