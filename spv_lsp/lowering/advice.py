"""What to do about an op that does not convert. mlir-opt can tell that it does not; this is what it cannot tell."""

from __future__ import annotations


def _table(rows: dict[str, str]) -> dict[str, str]:
    """A key lists ops of one dialect: "gpu.alloc dealloc"."""
    return {
        f"{ops.partition('.')[0]}.{name}": text for ops, text in rows.items() for name in ops.partition(".")[2].split()
    }


# These end or fill a region of another op, and share its fate.
PARTS = frozenset(
    _table(
        {
            "gpu.yield terminator module_end": "",
            "scf.yield condition reduce reduce.return forall.in_parallel foreach_thread.perform_concurrently": "",
            "memref.atomic_yield alloca_scope.return": "",
            "vector.yield": "",
            "affine.yield": "",
        }
    )
)

_SPARSE = """gpu.create_2to4_spmat create_bsr create_coo create_coo_aos create_csc create_csr create_dn_tensor
    destroy_dn_tensor destroy_sp_mat sddmm sddmm_buffer_size set_csr_pointers spgemm_copy spgemm_create_descr
    spgemm_destroy_descr spgemm_work_estimation_or_compute spmat_get_size spmm spmm_buffer_size spmv spmv_buffer_size"""
# Nothing in SPIR-V stands for these, so no pass can help.
IMPOSSIBLE = _table(
    {
        "gpu.alloc dealloc": "it runs on the host; in a kernel, use memref.alloc in Workgroup memory, or memref.alloca",
        "gpu.memcpy memset": "it runs on the host; in a kernel, write a loop of loads and stores",
        "gpu.launch launch_func wait binary host_register host_unregister set_default_device": (
            "it runs on the host; move it out of the gpu.module"
        ),
        _SPARSE: "it calls a library on the host; move it out of the gpu.module",
        "gpu.cluster_id cluster_dim cluster_block_id cluster_dim_blocks": (
            "SPIR-V has no clusters of workgroups; use gpu.block_id and gpu.grid_dim"
        ),
        "gpu.dynamic_shared_memory": (
            "the conversion has no pattern for it; use memref.alloc of a fixed size in #spirv.storage_class<Workgroup>"
        ),
        "gpu.subgroup_broadcast": "the conversion has no pattern for it; use gpu.shuffle idx",
        "memref.realloc": "a kernel has no heap; allocate the most that can be needed",
        "memref.dma_start dma_wait": "SPIR-V has no DMA; write a loop of loads and stores",
        "func.call_indirect constant": "SPIR-V has no pointers to functions; call the function by its name",
        "vector.vscale scalable.extract scalable.insert": "SPIR-V has no scalable vectors; use a fixed length",
    }
)

_PATTERNS = "apply transform.apply_patterns.vector.{} first"
_APPROXIMATE = "approximate it with a polynomial, as populateMathPolynomialApproximationPatterns does"
# No conversion takes these in some release or all. Where the table names a pass that helps, that is said instead.
REWRITTEN = _table(
    {
        "gpu.warp_execute_on_lane_0": "distribute it over the subgroup with the vector distribution patterns",
        "gpu.rotate": "use gpu.shuffle idx",
        "gpu.lane_id": "take gpu.thread_id modulo gpu.subgroup_size",
        "gpu.printf": "write the values to a buffer",
        "gpu.subgroup_mma_extract_thread_local subgroup_mma_insert_thread_local": "go through workgroup memory",
        "arith.scaling_extf scaling_truncf": "write it with arith.extf, arith.truncf and a product",
        "arith.addui_extended mulsi_extended mului_extended": "compute it in a wider integer",
        "arith.maxnumf minnumf": "use arith.cmpf and arith.select",
        "math.cbrt": "write it with math.powf",
        "math.exp2": "write it as math.exp of x * ln 2",
        "math.log2 log10": "write it with math.log",
        "math.erfc": "write it as 1 - erf(x), or approximate it with a polynomial",
        "math.acos acosh asin asinh atan atan2 atanh cosh sinh erf": _APPROXIMATE,
        "math.tan": "divide math.sin by math.cos",
        "math.ctpop": "use spirv.BitCount",
        "math.cttz": "write it with math.ctlz of x & -x",
        "math.fpowi ipowi": "write it as a loop of products",
        "math.isfinite isinf isnan isnormal": "write it with math.absf and arith.cmpf",
        "math.sincos": "use math.sin and math.cos",
        "math.trunc roundeven": "write it with math.floor, math.absf and math.copysign",
        "math.clampf": "use arith.maximumf and arith.minimumf",
        "math.absi": "use arith.subi and arith.maxsi",
        "vector.transfer_read transfer_write": "use vector.load or vector.store, or "
        + _PATTERNS.format("lower_transfer"),
        "vector.maskedload maskedstore expandload compressstore scatter": "access each element by itself, under scf.if",
        "vector.gather": _PATTERNS.format("lower_gather"),
        "vector.create_mask constant_mask": "compare vector.step with the bound, or "
        + _PATTERNS.format("lower_create_mask"),
        "vector.mask": "apply the op without the mask, and use arith.select",
        "vector.contract": _PATTERNS.format("lower_contraction"),
        "vector.outerproduct": _PATTERNS.format("lower_outerproduct"),
        "vector.multi_reduction": "use vector.reduction, or " + _PATTERNS.format("lower_multi_reduction"),
        "vector.transpose": _PATTERNS.format("lower_transpose"),
        "vector.scan": _PATTERNS.format("lower_scan"),
        "vector.matrix_multiply flat_transpose reshape": "it is meant for LLVM; work on rows with vector.fma",
        "vector.warp_execute_on_lane_0": "distribute it over the subgroup with the vector distribution patterns",
        "vector.print": "use gpu.printf in a kernel, or write the values to a buffer",
        "vector.type_cast": "give the buffer vectors as its elements",
        "vector.load store": "use memref.load and memref.store on a memref of vectors",
        "vector.interleave deinterleave": "use vector.shuffle",
        "vector.from_elements to_elements step": "use vector.insert and vector.extract",
        "vector.shape_cast": _PATTERNS.format("lower_shape_cast"),
        "memref.subview collapse_shape expand_shape transpose view reshape": (
            "access the original memref, and compute the indices"
        ),
        "memref.cast reinterpret_cast memory_space_cast": "access the original memref",
        "memref.assume_alignment distinct_objects prefetch": "it is only a hint, so remove it",
        "memref.copy tensor_store": "write a loop of loads and stores",
        "memref.dim": "a buffer does not carry its size, so pass the size as an argument",
        "memref.rank": "give the memref a shape",
        "memref.extract_strided_metadata extract_aligned_pointer_as_index": "pass what is needed as an argument",
        "memref.generic_atomic_rmw": "use memref.atomic_rmw, or a loop around spirv.AtomicCompareExchange",
        "memref.atomic_rmw": "use one of SPIR-V's own atomic ops",
        "memref.alloca_scope": "move its body into the enclosing block",
        "memref.global get_global": "pass the data as an argument, or use memref.alloc in Workgroup memory",
        "scf.index_switch": "write a chain of scf.if",
        "scf.forall foreach_thread parallel": "map it to threads with gpu.thread_id, or write scf.for",
        "scf.execute_region": "move its body into the enclosing block",
        "cf.switch": "write a chain of scf.if",
        "cf.assert": "a kernel cannot abort, so remove it",
        "complex.bitcast powi": "write it with complex.re, complex.im and complex.create",
        "ub.poison": "use a constant",
        "ub.unreachable": "return instead",
    }
)

# For ops of dialects that have no table.
BY_DIALECT = {
    "affine": "run --lower-affine first",
    "index": "use the op of the arith dialect",
    "complex": "compute with the two parts",
    "linalg": "run --convert-linalg-to-loops first",
    "bufferization": "run --one-shot-bufferize first",
    "tensor": "run --one-shot-bufferize first",
    **dict.fromkeys(("nvvm", "nvgpu", "rocdl", "amdgpu"), "it is for another backend; use an op of the gpu dialect"),
}

_REDUCE_BY_HAND = "combine the values with gpu.shuffle xor"
# For a use that is refused, of an op that can convert. A key is an op, or an op and the topic of the refusal.
_REFUSED = {
    "gpu.subgroup_reduce shape": "reduce each element by itself",
    **{f"gpu.subgroup_reduce {word}": _REDUCE_BY_HAND for word in ("and", "or", "xor", "strided", "cluster")},
    **{f"gpu.all_reduce {word}": "combine the values through workgroup memory" for word in ("and", "or", "xor")},
    "gpu.all_reduce body": "name the kind of reduction, as in 'gpu.all_reduce add'",
    "gpu.shuffle up": "use gpu.shuffle idx",
    "gpu.shuffle down": "use gpu.shuffle idx",
    "gpu.printf": "write the values to a buffer",
    "gpu.subgroup_mma_elementwise": "store the matrix, and compute on its elements",
    "arith.cmpf false": "use a constant",
    "arith.cmpf true": "use a constant",
    "arith.truncf to_nearest_away": "use to_nearest_even",
    **{f"index.{name}": f"use arith.{name}i" for name in ("maxs", "maxu", "mins", "minu")},
    **dict.fromkeys(("index.casts", "index.castu"), "use arith.index_cast"),
    **dict.fromkeys(("math.erf side", "math.atan2 side"), _APPROXIMATE),
    "vector.reduction": "extract the elements, and combine them with arith ops",
    "vector.load types": "use memref.load",
    "vector.store types": "use memref.store",
    "memref.atomic_rmw": "use one of SPIR-V's own atomic ops",
    "memref.alloc place": "for an invocation's own memory use memref.alloca, and pass a buffer as an argument",
    "memref.alloca place": "give it that storage class, or use memref.alloc for memory that a workgroup shares",
    "memref.dealloc place": "remove it",
    "memref.memory_space_cast": "access the original memref",
}


def advice_for(op: str, topic: str) -> str | None:
    by_topic = {"scalar": "use one of those types", "single": "use a scalar"}.get(topic)
    return _REFUSED.get(f"{op} {topic}") or by_topic or _REFUSED.get(op)
