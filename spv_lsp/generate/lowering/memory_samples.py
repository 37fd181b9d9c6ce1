"""Samples of the memref and affine dialects."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.generate.lowering.samples import FLOATS, INDEXES, SCALARS, Sample, memory, samples

_PLACES = memory(
    "StorageBuffer", "Workgroup", "CrossWorkgroup", "Function", "Private", "Uniform", "PushConstant",
    "PhysicalStorageBuffer", "UniformConstant", "Generic", "Input", "Output",
)  # fmt: skip
_ELEMENTS = ("$E", "vector<1x$E>", "vector<4x$E>")
_BUFFERS = ["memref<16x$T, $S>"]


def memref() -> Iterator[Sample]:
    yield from _accesses()
    yield from _allocations()
    yield from _casts()
    yield from _without_a_conversion()


def _accesses() -> Iterator[Sample]:
    load = "($M, index) -> ($T)", "%r = $op %0[%1] : $M"
    store = "($T, $M, index) -> ()", "$op %0, %1[%2] : $M"
    for op, (signature, text) in (("memref.load", load), ("memref.store", store)):
        yield from samples(op, signature, text, S=_PLACES, E=SCALARS, T=_ELEMENTS, M=_BUFFERS)
        yield from samples(op, signature, text, S=_PLACES[:4], E=FLOATS, T=["complex<$E>"], M=_BUFFERS)
        yield from samples(op, signature, text, S=memory("Image"), E=SCALARS, T=_ELEMENTS[::2], M=_BUFFERS)
    atomic = "($T, $M, index) -> ($T)", "%r = $op $K %0, %1[%2] : ($T, $M) -> $T"
    for kinds, elements in (
        ("addi maxs maxu mins minu ori andi xori muli assign", INDEXES[:-1]),
        ("addf mulf maximumf minimumf maxnumf minnumf maxf minf assign", FLOATS),
    ):
        places = _PLACES[:5] + memory("PhysicalStorageBuffer", "Generic")
        yield from samples("memref.atomic_rmw", *atomic, words="$K", K=kinds.split(), S=places, T=elements, M=_BUFFERS)


def _allocations() -> Iterator[Sample]:
    for op, signature, text, home in [
        ("memref.alloc", "() -> ($M)", "%r = $op() : $M", "Workgroup"),
        ("memref.alloca", "() -> ($M)", "%r = $op() : $M", "Function"),
        ("memref.dealloc", "($M) -> ()", "$op %0 : $M", "Workgroup"),
    ]:
        yield from samples(op, signature, text, S=memory(home), E=SCALARS, T=_ELEMENTS, M=_BUFFERS)
        yield from samples(op, signature, text, S=memory(home), E=FLOATS, T=["complex<$E>"], M=_BUFFERS)
        yield from samples(op, signature, text, S=_PLACES, T=["f32"], M=_BUFFERS)


def _casts() -> Iterator[Sample]:
    one = ["memref<?xf32, $S>"]
    places = memory("CrossWorkgroup", "Workgroup", "Function", "Generic", "UniformConstant", "StorageBuffer")
    cast = "($A) -> ($B)", "%r = $op %0 : $A to $B"
    yield from samples("memref.memory_space_cast", *cast, S=places, R=places, A=one, B=["memref<?xf32, $R>"])
    wider = ["memref<?xf32, strided<[1], offset: ?>, $S>"]
    moved = "($A, index) -> ($B)", "%r = $op %0 to offset: [%1], sizes: [%1], strides: [1] : $A to $B"
    unmoved = "($A, index) -> ($A)", "%r = $op %0 to offset: [0], sizes: [%1], strides: [1] : $A to $A"
    address = "($A) -> (index)", "%r = $op %0 : $A -> index"
    for place in memory("StorageBuffer"), memory("CrossWorkgroup"):
        yield from samples("memref.cast", *cast, any_types=True, S=place, A=one, B=wider)
        yield from samples("memref.reinterpret_cast", *moved, any_types=True, S=place, A=one, B=wider)
        yield from samples("memref.reinterpret_cast", *unmoved, words="unmoved", any_types=True, S=place, A=one)
        yield from samples("memref.extract_aligned_pointer_as_index", *address, any_types=True, S=place, A=one)


def _in_a_buffer(dialect: str, uses: list[tuple[str, ...]]) -> Iterator[Sample]:
    """Each use is an op, its result and its spellings. %0 and %3 are buffers, and %4 is one of unknown length."""
    for op, result, *spellings in uses:
        yield from samples(
            f"{dialect}.{op}",
            f"($M, index, f32, $M, $D, memref<64xi8, $S>, memref<*xf32, $S>) -> ({result})",
            *spellings,
            any_types=True,
            S=memory("StorageBuffer"),
            M=["memref<4x8xf32, $S>"],
            D=["memref<?xf32, $S>"],
        )


def _without_a_conversion() -> Iterator[Sample]:
    def read(view: str, indices: str = "%1") -> str:
        """A view is only folded away into an access."""
        return f"{view}\n%r = memref.load %view[{indices}] : {view}"

    row, cube = "memref<8xf32, strided<[1], offset: ?>, $S>", "memref<4x2x4xf32, $S>"
    columns, tag = "memref<8x4xf32, strided<[1, 8]>, $S>", "memref<1xi32, #spirv.storage_class<Function>>"
    table = "memref<4xf32, $S>"
    module = f'builtin.module {{\nmemref.global "private" @g : {table} = dense<1.0>\nfunc.func @f() -> {table} {{\n'
    uses: list[tuple[str, ...]] = [
        ("subview", "f32", "%view = $op %0[%1, 0] [1, 8] [1, 1] : $M to " + read(row)),
        ("collapse_shape", "f32", "%view = $op %0 [[0, 1]] : $M into " + read("memref<32xf32, $S>")),
        (
            "expand_shape",
            "f32",
            "%view = $op %0 [[0], [1, 2]] output_shape [4, 2, 4] : $M into " + read(cube, "%1, %1, %1"),
            "%view = $op %0 [[0], [1, 2]] : $M into " + read(cube, "%1, %1, %1"),
        ),
        ("transpose", "f32", "%view = $op %0 (i, j) -> (j, i) : $M to " + read(columns, "%1, %1")),
        ("view", "f32", "%view = $op %5[%1][] : memref<64xi8, $S> to " + read(table)),
        ("assume_alignment", "$M", "%r = $op %0, 16 : $M"),
        ("assume_alignment", "", "$op %0, 16 : $M"),
        ("distinct_objects", "$M", "%r:2 = $op %0, %3 : $M, $M"),
        ("copy", "", "$op %0, %3 : $M to $M"),
        ("dim", "index", "%r = $op %4, %1 : $D"),
        ("rank", "index", "%r = $op %6 : memref<*xf32, $S>"),
        ("prefetch", "", "$op %0[%1, %1], read, locality<3>, data : $M"),
        ("realloc", "$D", "%r = $op %4(%1) : $D to $D"),
        ("extract_strided_metadata", "memref<f32, $S>", "%r:4 = $op %4 : $D -> memref<f32, $S>, index, index, index"),
        ("generic_atomic_rmw", "f32", "%r = $op %4[%1] : $D {\n^b(%x: f32):\nmemref.atomic_yield %2 : f32\n}"),
        ("alloca_scope", "", "$op {\nmemref.store %2, %4[%1] : $D\n}"),
        ("dma_start", "", f"%t = memref.alloca() : {tag}\n$op %4[%1], %4[%1], %1, %t[%1] : $D, $D, {tag}"),
        ("dma_wait", "", f"%t = memref.alloca() : {tag}\n$op %t[%1], %1 : {tag}"),
        ("reshape", "$D", f"%t = memref.alloca() : {tag}\n%r = $op %0(%t) : ($M, {tag}) -> $D"),
        ("global get_global", "", f"{module}%g = memref.get_global @g : {table}\nreturn %g : {table}\n}}\n}}"),
    ]
    return _in_a_buffer("memref", uses)


def affine() -> Iterator[Sample]:
    store, four = "memref.store %2, %4[%1] : $D", "vector<4xf32>"
    uses: list[tuple[str, ...]] = [
        ("apply", "index", "%r = $op affine_map<(i) -> (i * 2)>(%1)"),
        ("min max", "index", "%r = $op affine_map<(i) -> (i, 4)>(%1)"),
        ("load", "f32", "%r = $op %4[%1] : $D"),
        ("store", "", "$op %2, %4[%1] : $D"),
        ("vector_load", four, f"%r = $op %4[%1] : $D, {four}"),
        ("vector_store", "", f"%v = vector.broadcast %2 : f32 to {four}\n$op %v, %4[%1] : $D, {four}"),
        ("prefetch", "", "$op %4[%1], read, locality<3>, data : $D"),
        ("for", "", f"$op %i = 0 to 4 {{\n{store}\n}}"),
        ("parallel", "", f"$op (%i) = (0) to (4) {{\n{store}\n}}"),
        ("if", "", f"$op affine_set<(i) : (i >= 1)>(%1) {{\n{store}\n}}"),
        ("delinearize_index", "index", "%r:2 = $op %1 into (%1, %1) : index, index"),
        ("linearize_index", "index", "%r = $op [%1, %1] by (4, 8) : index"),
    ]
    return _in_a_buffer("affine", uses)
