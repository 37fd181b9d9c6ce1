"""Faults that no tool rejects: the code converts and validates, but does not compute what it says."""

from spv_lsp.checks.api import Rule
from spv_lsp.checks.rules.behaviour import (
    data_race,
    divergent_barrier,
    launches,
    miscompiled_barriers,
    miscompiled_indexes,
    miscompiled_loops,
    miscompiled_memory,
    miscompiled_values,
    out_of_bounds,
)

OF_KERNELS: list[Rule] = [
    out_of_bounds.out_of_bounds,
    divergent_barrier.divergent_barrier,
    data_race.data_race,
    miscompiled_barriers.miscompiled_barrier,
]
RULES: list[Rule] = [
    launches.launch_size,
    launches.resource_limit_of_launch,
    launches.resource_limit_of_known_grid,
    miscompiled_values.miscompiled,
    miscompiled_indexes.miscompiled_index,
    miscompiled_loops.miscompiled_loop,
    miscompiled_memory.miscompiled_access,
    miscompiled_memory.miscompiled_argument,
]
