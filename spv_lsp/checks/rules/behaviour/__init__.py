"""Faults that no tool rejects: the code converts and validates, but does not compute what it says."""

from spv_lsp.checks.api import Rule
from spv_lsp.checks.rules.behaviour import data_race, divergent_barrier, launches, out_of_bounds

OF_KERNELS: list[Rule] = [out_of_bounds.out_of_bounds, divergent_barrier.divergent_barrier, data_race.data_race]
RULES: list[Rule] = [
    launches.launch_size,
    launches.resource_limit_of_launch,
    launches.resource_limit_of_known_grid,
]
