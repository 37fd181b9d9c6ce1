"""The ops that have a memory scope and memory semantics."""

_INTEGER_ATOMICS = """And CompareExchange CompareExchangeWeak Exchange IAdd IDecrement IIncrement ISub Or SMax SMin UMax
    UMin Xor"""

ATOMICS = ("EXT.AtomicFAdd", *(f"Atomic{name}" for name in _INTEGER_ATOMICS.split()))
BARRIERS = ("ControlBarrier", "MemoryBarrier")
