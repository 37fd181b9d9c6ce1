"""Samples of the vector dialect."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.generate.lowering.samples import FLOATS, INDEXES, INTEGERS, SCALARS, Sample, memory, samples, width

_VECTORS = ("vector<4x$E>", "vector<1x$E>")


def vector() -> Iterator[Sample]:
    yield from _of_elements()
    yield from _rearranging()
    yield from _computing()
    yield from _of_memory()
    yield from _without_a_conversion()


def _of_elements() -> Iterator[Sample]:
    for position, words in (("0", ""), ("%1", "dynamic")):
        extract = f"%r = $op %0[{position}] : $E from $V", f"%r = $op %0[{position}] : $V"
        yield from samples("vector.extract", "($V, index) -> ($E)", *extract, words=words, E=SCALARS, V=_VECTORS)
        insert = "($E, index, $V) -> ($V)", f"%r = $op %0, %2[{position}] : $E into $V"
        yield from samples("vector.insert", *insert, words=words, E=SCALARS, V=_VECTORS)
    extract = "($V, index) -> ($E)", "%r = $op %0[%1 : index] : $V"
    yield from samples("vector.extractelement", *extract, E=SCALARS, V=_VECTORS)
    insert = "($E, index, $V) -> ($V)", "%r = $op %0, %2[%1 : index] : $V"
    yield from samples("vector.insertelement", *insert, E=SCALARS, V=_VECTORS)
    yield from samples("vector.splat", "($E) -> ($V)", "%r = $op %0 : $V", E=SCALARS, V=_VECTORS)
    sources = ["$E", "vector<1x$E>"]
    yield from samples("vector.broadcast", "($S) -> ($V)", "%r = $op %0 : $S to $V", E=SCALARS, S=sources, V=_VECTORS)
    for count, operands in ((2, "%0, %1"), (1, "%0")):
        one = [f"vector<{count}x$E>"]
        yield from samples("vector.from_elements", "($E, $E) -> ($V)", f"%r = $op {operands} : $V", E=SCALARS, V=one)
        yield from samples("vector.to_elements", "($V) -> ($E)", f"%r:{count} = $op %0 : $V", E=SCALARS, V=one)
    yield from samples("vector.step", "() -> ($V)", "%r = $op : $V", E=["index"], V=_VECTORS)


def _rearranging() -> Iterator[Sample]:
    def of(*lengths: int) -> list[list[str]]:
        return [[f"vector<{length}x$E>"] for length in lengths]

    for first, second, mask in [(a, b, mask) for a in (4, 1) for b in (4, 1) for mask in ([1, 0, 1], [1])]:
        a, b, r = of(first, second, len(mask))
        text = f"%r = $op %0, %1 {mask} : $A, $B"
        yield from samples("vector.shuffle", "($A, $B) -> ($R)", text, E=SCALARS, A=a, B=b, R=r)
    for length in (2, 1):
        part, double, whole = of(length, 2 * length, 4)
        both = "%r = $op %0, %1 : $P -> $W"
        yield from samples("vector.interleave", "($P, $P) -> ($W)", both, E=SCALARS, P=part, W=double)
        both = "%r:2 = $op %0 : $W -> $P"
        yield from samples("vector.deinterleave", "($W) -> ($P, $P)", both, E=SCALARS, P=part, W=double)
        taken = _with_and_without_braces(f"%r = $op %0 {{offsets = [1], sizes = [{length}], strides = [1]}} : $W to $P")
        yield from samples("vector.extract_strided_slice", "($W) -> ($P)", *taken, E=SCALARS, P=part, W=whole)
        put = _with_and_without_braces("%r = $op %0, %1 {offsets = [1], strides = [1]} : $P into $W")
        yield from samples("vector.insert_strided_slice", "($P, $W) -> ($W)", *put, E=SCALARS, P=part, W=whole)
    cast = "($A) -> ($B)", "%r = $op %0 : $A to $B"
    yield from samples("vector.shape_cast", *cast, E=SCALARS, A=["vector<$E>", "vector<1x$E>"], B=["vector<1x$E>"])
    elements = (*INTEGERS, *FLOATS)
    for source, result in [(a, b) for a in elements for b in elements if a != b]:
        widest = max(width(source), width(result))
        for bits in (widest, 2 * widest):
            lengths = bits // width(source), bits // width(result)
            if max(lengths) <= 16:
                a, b = [f"vector<{lengths[0]}x{source}>"], [f"vector<{lengths[1]}x{result}>"]
                yield from samples("vector.bitcast", *cast, A=a, B=b)


def _with_and_without_braces(text: str) -> tuple[str, str]:
    """Trunk writes an op's own attributes without them."""
    return text, text.replace("{", "").replace("}", "")


def _computing() -> Iterator[Sample]:
    yield from samples("vector.fma", "($V, $V, $V) -> ($V)", "%r = $op %0, %1, %2 : $V", E=FLOATS, V=_VECTORS)
    for kinds, elements in (
        ("add mul minimumf maximumf minnumf maxnumf minf maxf minimumnumf maximumnumf", FLOATS),
        ("add mul minsi minui maxsi maxui and or xor", INDEXES),
    ):
        for signature, operands in (("($V) -> ($E)", "%0"), ("($V, $E) -> ($E)", "%0, %1")):
            text = f"%r = $op <$K>, {operands} : $V into $E"
            yield from samples("vector.reduction", signature, text, words="$K", K=kinds.split(), E=elements, V=_VECTORS)


def _of_memory() -> Iterator[Sample]:
    places = memory("StorageBuffer", "Workgroup", "CrossWorkgroup", "Function")
    buffers = ["memref<16x$E, $S>"]
    of_vectors = ["memref<16x$V, $S>"]
    load = "($M, index) -> ($V)", "%r = $op %0[%1] : $M, $V"
    yield from samples("vector.load", *load, S=places, E=SCALARS, M=buffers, V=_VECTORS)
    store = "($V, $M, index) -> ()", "$op %0, %1[%2] : $M, $V"
    yield from samples("vector.store", *store, S=places, E=SCALARS, M=buffers, V=_VECTORS)
    for op, (signature, text) in (("vector.load", load), ("vector.store", store)):
        yield from samples(op, signature, text, S=places, E=("f32", "f16", "i32"), V=_VECTORS, M=of_vectors)


def _without_a_conversion() -> Iterator[Sample]:
    operands = "$M, index, $B, $V, $I, f32, $W, vector<2xf32>, vector<[4]xf32>"
    maps = "[affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> ()>]"
    whole = "memref<vector<4xf32>, #spirv.storage_class<StorageBuffer>>"
    for op, result, text in [
        ("transfer_read", "$V", "%r = $op %0[%1], %5 {in_bounds = [true]} : $M, $V"),
        ("transfer_write", "", "$op %3, %0[%1] {in_bounds = [true]} : $V, $M"),
        ("maskedload expandload", "$V", "%r = $op %0[%1], %2, %3 : $M, $B, $V into $V"),
        ("maskedstore compressstore", "", "$op %0[%1], %2, %3 : $M, $B, $V"),
        ("gather", "$V", "%r = $op %0[%1][%4], %2, %3 : $M, $I, $B, $V into $V"),
        ("scatter", "", "$op %0[%1][%4], %2, %3 : $M, $I, $B, $V"),
        ("create_mask", "$B", "%r = $op %1 : $B"),
        ("constant_mask", "$B", "%r = $op [2] : $B"),
        ("mask", "f32", "%r = $op %2 { vector.reduction <add>, %3 : $V into f32 } : $B -> f32"),
        ("multi_reduction", "f32", "%r = $op <add>, %3, %5 [0] : $V to f32"),
        ("outerproduct", "$V", "%r = $op %3, %5 : $V, f32"),
        (
            "contract",
            "f32",
            f'%r = $op {{indexing_maps = {maps}, iterator_types = ["reduction"]}} %3, %3, %5 : $V, $V into f32',
        ),
        ("print", "", "$op %5 : f32"),
        ("vscale", "index", "%r = $op"),
        ("type_cast", whole, f"%r = $op %0 : $M to {whole}"),
        ("transpose", "$W", "%r = $op %6, [1, 0] : $W to $W"),
        ("scan", "$W", "%r:2 = $op <add>, %6, %7 {inclusive = true, reduction_dim = 0 : i64} : $W, vector<2xf32>"),
        ("scalable.extract", "$V", "%r = $op %8[0] : $V from vector<[4]xf32>"),
        ("scalable.insert", "vector<[4]xf32>", "%r = $op %3, %8[0] : $V into vector<[4]xf32>"),
    ]:
        yield from samples(
            f"vector.{op}",
            f"({operands}) -> ({result})",
            text,
            any_types=True,
            M=["memref<4xf32, #spirv.storage_class<StorageBuffer>>"],
            B=["vector<4xi1>"],
            V=["vector<4xf32>"],
            I=["vector<4xi32>"],
            W=["vector<2x2xf32>"],
        )
