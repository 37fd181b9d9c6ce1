"""Samples of the ops of the gpu dialect that can stand in a kernel."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.generate.lowering.samples import FLOATS, INTEGERS, Sample, memory, samples, shapes

_NUMBERS = (*INTEGERS, *FLOATS)
_MATRIX_ELEMENTS = ("f32", "f16", "f64", "i32", "si8")


def gpu() -> Iterator[Sample]:
    along_an_axis = """gpu.thread_id block_id block_dim grid_dim global_id cluster_id cluster_dim cluster_block_id
        cluster_dim_blocks"""
    yield from samples(along_an_axis, "() -> (index)", "%r = $op x")
    yield from samples("gpu.subgroup_id num_subgroups subgroup_size", "() -> (index)", "%r = $op : index")
    yield from samples("gpu.lane_id", "() -> (index)", "%r = $op")
    yield from samples("gpu.barrier", "() -> ()", "$op")
    yield from samples("gpu.ballot", "(i1) -> ($T)", "%r = $op %0 : $T", T=INTEGERS)
    named = "%r = $op %0 : i32 -> !gpu.named_barrier"
    yield from samples("gpu.initialize_named_barrier", "(i32) -> ()", named, any_types=True)
    yield from samples("gpu.func", "() -> ()", "", words="kernel", any_types=True)
    yield from samples("gpu.module return", "() -> ()", "", any_types=True)
    yield from samples("gpu.printf", "(f32) -> ()", '$op "%f", %0 : f32', '$op "%f" %0 : f32', any_types=True)
    shared = "%r = $op : memref<?xi8, #gpu.address_space<workgroup>>"
    yield from samples("gpu.dynamic_shared_memory", "() -> ()", shared, any_types=True)
    yield from samples("gpu.warp_execute_on_lane_0", "(index) -> ()", "$op(%0)[32] {\n}", any_types=True)
    yield from _among_invocations()
    yield from _of_matrices()


def _among_invocations() -> Iterator[Sample]:
    width = "%w = arith.constant 32 : i32\n"
    shuffle = "($T, i32) -> ($T, i1)", width + "%r:2 = $op $K %0, %1, %w : $T"
    yield from samples("gpu.shuffle", *shuffle, words="$K", K=["xor", "idx", "up", "down"], E=_NUMBERS, T=shapes())
    rotate = "%r:2 = $op %0, 1, 32 : $T", width + "%o = arith.constant 1 : i32\n%r:2 = $op %0, %o, %w : $T"
    yield from samples("gpu.rotate", "($T) -> ($T, i1)", *rotate, E=_NUMBERS, T=shapes())
    broadcast = "%r = $op %0, first_active_lane : f32"
    yield from samples("gpu.subgroup_broadcast", "(f32) -> ()", broadcast, any_types=True)

    one = "($T) -> ($T)"
    for kinds, elements in (
        ("add mul minsi minui maxsi maxui min max and or xor", INTEGERS),
        ("add mul minnumf maxnumf minimumf maximumf min max minimumnumf maximumnumf", FLOATS),
    ):
        each = kinds.split()
        whole = "%r = $op $K %0 $U {} : ($T) -> $T"
        yield from samples("gpu.all_reduce", one, whole, words="$K $U", K=each, U=["", "uniform"], T=elements)
        for words, cluster, types in [
            ("", "", shapes()),
            ("cluster", "cluster(size = 4)", shapes()[::2]),
            ("strided", "cluster(size = 4, stride = 2)", shapes()[:1]),
        ]:
            text, listed = f"%r = $op $K %0 $U {cluster} : ($T) -> $T", f"$K $U {words}"
            yield from samples(
                "gpu.subgroup_reduce", one, text, words=listed, K=each, U=["", "uniform"], E=elements, T=types
            )
    body = "%r = $op %0 $U {\n^b(%a: f32, %b: f32):\ngpu.yield %a : f32\n} : (f32) -> f32"
    yield from samples("gpu.all_reduce", "(f32) -> (f32)", body, words="$U", any_types=True, U=["", "uniform"])


def _of_matrices() -> Iterator[Sample]:
    def matrix(use: str, element: str = "$E") -> list[str]:
        return [f'!gpu.mma_matrix<16x16x{element}, "{use}">']

    for element in _MATRIX_ELEMENTS:
        one, held = [element], matrix("AOp" if element == "si8" else "COp")
        places, buffers = memory("StorageBuffer", "Workgroup"), ["memref<16x16x$E, $S>"]
        leads = "{leadDimension = 16 : index}", "leadDimension 16"
        load = "($M, index) -> ($T)", *(f"%r = $op %0[%1, %1] {lead} : $M -> $T" for lead in leads)
        yield from samples("gpu.subgroup_mma_load_matrix", *load, E=one, T=held, S=places, M=buffers)
        store = "($T, $M, index) -> ()", *(f"$op %0, %1[%2, %2] {lead} : $T, $M" for lead in leads)
        yield from samples("gpu.subgroup_mma_store_matrix", *store, E=one, T=held, S=places, M=buffers)
        yield from samples("gpu.subgroup_mma_constant_matrix", "($E) -> ($T)", "%r = $op %0 : $T", E=one, T=held)
        first = "%i = arith.constant 0 : index\n"
        extract = "($T) -> ($E)", first + "%r = $op %0[%i] : $T -> $E"
        yield from samples("gpu.subgroup_mma_extract_thread_local", *extract, E=one, T=held)
        insert = "($E, $T) -> ($T)", first + "%r = $op %0, %1[%i] : $E, $T -> $T"
        yield from samples("gpu.subgroup_mma_insert_thread_local", *insert, E=one, T=held)

        kinds = "addf subf mulf divf maxf minf" if element[0] == "f" else "addi subi muli divs divu"
        binary = "($T, $T) -> ($T)", "%r = $op $K %0, %1 : ($T, $T) -> $T"
        yield from samples("gpu.subgroup_mma_elementwise", *binary, words="$K", K=kinds.split(), E=one, T=held)
        unary = "($T) -> ($T)", "%r = $op $K %0 : ($T) -> $T"
        negate = ["negatef" if element[0] == "f" else "negates"]
        yield from samples("gpu.subgroup_mma_elementwise", *unary, words="$K", K=negate, E=one, T=held)
    for kind, source, result in (("extf", "f16", "f32"), ("truncf", "f32", "f16")):
        cast = "($A) -> ($B)", f"%r = $op {kind} %0 : ($A) -> $B"
        yield from samples(
            "gpu.subgroup_mma_elementwise", *cast, words=kind, A=matrix("COp", source), B=matrix("COp", result)
        )
    product = "($A, $B, $C) -> ($C)", "%r = $op %0, %1, %2 : $A, $B -> $C"
    for factor, total in (("f32", "f32"), ("f16", "f16"), ("f16", "f32"), ("f64", "f64"), ("si8", "i32")):
        a, b, c = matrix("AOp", factor), matrix("BOp", factor), matrix("COp", total)
        yield from samples("gpu.subgroup_mma_compute", *product, A=a, B=b, C=c)
