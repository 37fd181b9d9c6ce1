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
        "gpu.memcpy memset": "it runs on the host; in a kernel, write scf.for with memref.load and memref.store",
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
        "memref.dma_start dma_wait": "SPIR-V has no DMA; write scf.for with memref.load and memref.store",
        "func.call_indirect constant": "SPIR-V has no pointers to functions; call the function by its name",
        "vector.vscale scalable.extract scalable.insert": "SPIR-V has no scalable vectors; use a fixed length",
    }
)

WITHOUT_TENSORS = "keep the data in a memref, and use memref.load and memref.store"
_BY_ELEMENT = "access each element with memref.load or memref.store"
_BY_ROWS = "work on vectors of one dimension, with {}"
_APPROXIMATE = "approximate it with a polynomial of arith.mulf and arith.addf"
_WITHOUT_ATOMICS = "give each thread its own element with memref.store, and combine them after gpu.barrier"
_AS_A_LOOP = "write it as scf.for with memref.load and memref.store"
# The passes that rewrite these ops take them only if they have no results.
WITH_RESULTS = (("linalg.", WITHOUT_TENSORS), ("scf.forall", WITHOUT_TENSORS), ("scf.parallel", "write it as scf.for"))
# And the passes that take the rest of their dialect leave these.
REWRITTEN_BY_NO_PASS = frozenset(
    ["linalg.softmax", "linalg.pack", "linalg.unpack", "affine.dma_start", "affine.dma_wait"]
)
# No conversion takes these in some release or all. Where the table names a pass that helps, that is said instead.
REWRITTEN = _table(
    {
        "gpu.warp_execute_on_lane_0": "write it as scf.if on the lane's number",
        "gpu.rotate": "use gpu.shuffle idx",
        "gpu.lane_id": "take gpu.thread_id modulo gpu.subgroup_size",
        "gpu.printf": "write the values to a buffer",
        "gpu.subgroup_mma_extract_thread_local subgroup_mma_insert_thread_local": "go through workgroup memory",
        "arith.scaling_extf scaling_truncf": "write it with arith.extf, arith.truncf and a product",
        "arith.addui_extended mulsi_extended mului_extended": "widen it with arith.extsi or arith.extui",
        "arith.maximumnumf minimumnumf": "use arith.maxnumf or arith.minnumf, which leave the order of zeros open",
        "arith.flush_denormals": "compare the magnitude with the smallest normal number, and use arith.select",
        "arith.maxnumf minnumf": "use arith.cmpf and arith.select",
        "math.cbrt": "write it with math.powf",
        "math.exp2": "write it as math.exp of x * ln 2",
        "math.log2 log10": "write it with math.log",
        "math.erfc": "write it as 1 - erf(x), or approximate it with a polynomial",
        "math.acos acosh asin asinh atan atan2 atanh cosh sinh erf": _APPROXIMATE,
        "math.tan": "divide math.sin by math.cos",
        "math.ctpop": "use spirv.BitCount",
        "math.cttz": "write it with math.ctlz of x & -x",
        "math.fpowi ipowi": "write it as scf.for with a product",
        "math.isfinite isinf isnan isnormal": "write it with math.absf and arith.cmpf",
        "math.sincos": "use math.sin and math.cos",
        "math.trunc roundeven": "write it with math.floor, math.absf and math.copysign",
        "math.clampf": "use arith.maximumf and arith.minimumf",
        "math.absi": "use arith.subi and arith.maxsi",
        "vector.transfer_read transfer_write": f"{_BY_ELEMENT}, or use a memref of vectors",
        "vector.maskedload maskedstore expandload compressstore scatter": f"{_BY_ELEMENT}, under scf.if",
        "vector.gather": _BY_ELEMENT,
        "vector.create_mask constant_mask": "compare vector.step with the bound, by arith.cmpi",
        "vector.mask": "apply the op without the mask, and use arith.select",
        "vector.contract": _BY_ROWS.format("vector.fma and vector.reduction"),
        "vector.outerproduct": _BY_ROWS.format("vector.broadcast and vector.fma"),
        "vector.multi_reduction": _BY_ROWS.format("vector.reduction"),
        "vector.transpose": _BY_ROWS.format("vector.shuffle"),
        "vector.scan": "write it with vector.extract and vector.insert",
        "vector.matrix_multiply flat_transpose reshape": "it is meant for LLVM; work on rows with vector.fma",
        "vector.warp_execute_on_lane_0": "write it as scf.if on the lane's number",
        "vector.print": "use gpu.printf in a kernel, or write the values to a buffer",
        "vector.type_cast": "give the buffer vectors as its elements",
        "vector.load store": "use memref.load and memref.store on a memref of vectors",
        "vector.interleave deinterleave": "use vector.shuffle",
        "vector.from_elements to_elements step": "use vector.insert and vector.extract",
        "vector.shape_cast": _BY_ROWS.format("vector.shuffle"),
        "memref.subview collapse_shape expand_shape transpose view reshape": (
            "access the original memref, and compute the indices"
        ),
        "memref.cast reinterpret_cast memory_space_cast": "access the original memref",
        "memref.assume_alignment distinct_objects prefetch": "it is only a hint, so remove it",
        "memref.copy tensor_store": _AS_A_LOOP,
        "memref.dim": "a buffer does not carry its size, so pass the size as an argument",
        "memref.rank": "give the memref a shape",
        "memref.extract_strided_metadata extract_aligned_pointer_as_index": "pass what is needed as an argument",
        "memref.generic_atomic_rmw": "use memref.atomic_rmw",
        "memref.atomic_rmw": _WITHOUT_ATOMICS,
        "memref.alloca_scope": "move its body into the enclosing block",
        "memref.global get_global": "pass the data as an argument, or use memref.alloc in Workgroup memory",
        "scf.index_switch": "write a chain of scf.if",
        "scf.forall foreach_thread parallel": "map it to threads with gpu.thread_id, or write scf.for",
        "scf.execute_region": "move its body into the enclosing block",
        "cf.switch": "write a chain of scf.if",
        "cf.assert": "a kernel cannot abort, so remove it",
        "complex.bitcast powi": "write it with complex.re, complex.im and complex.create",
        "ub.poison": "use arith.constant",
        "ub.unreachable": "return instead",
    }
)

# For ops of dialects that have no table.
BY_DIALECT = {
    "affine": _AS_A_LOOP,
    "index": "use the op of the arith dialect",
    "complex": "compute with the two parts, from complex.re and complex.im",
    "linalg": _AS_A_LOOP,
    "bufferization": WITHOUT_TENSORS,
    "tensor": WITHOUT_TENSORS,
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
    "memref.atomic_rmw": _WITHOUT_ATOMICS,
    "memref.alloc place": "for an invocation's own memory use memref.alloca, and pass a buffer as an argument",
    "memref.alloca place": "give it that storage class, or use memref.alloc for memory that a workgroup shares",
    "memref.dealloc place": "remove it",
    "memref.memory_space_cast": "access the original memref",
}


def advice_for(op: str, topic: str) -> str | None:
    by_topic = {"scalar": "use one of those types", "single": "use a scalar"}.get(topic)
    return _REFUSED.get(f"{op} {topic}") or by_topic or _REFUSED.get(op)
