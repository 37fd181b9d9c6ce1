"""What upstream has renamed. The data uses the newest names, so that one set of rules serves all releases."""

OP_KEYS = {
    "AssumeTrueKHR": "KHR.AssumeTrue",
    "AtomicFAddEXT": "EXT.AtomicFAdd",
    "CooperativeMatrixLengthNV": "NV.CooperativeMatrixLength",
    "CooperativeMatrixLoadNV": "NV.CooperativeMatrixLoad",
    "CooperativeMatrixMulAddNV": "NV.CooperativeMatrixMulAdd",
    "CooperativeMatrixStoreNV": "NV.CooperativeMatrixStore",
    "SubgroupBallotKHR": "KHR.SubgroupBallot",
    "SubgroupBlockReadINTEL": "INTEL.SubgroupBlockRead",
    "SubgroupBlockWriteINTEL": "INTEL.SubgroupBlockWrite",
}

# By op key: the older names of its operands, results and attributes.
ARGUMENTS = {
    "FunctionCall": {"result": "return_value"},
    "GlobalVariable": {"builtin": "built_in"},
    "Image": {"sampledimage": "sampled_image"},
    "ImageDrefGather": {"sampledimage": "sampled_image", "imageoperands": "image_operands"},
    "NV.CooperativeMatrixLength": {"type": "cooperative_matrix_type"},
}

_INTO_VECTOR = {"source": "valueToStore", "res": "result"}
_INDEXED = {"indices": "offsets", "index_vec": "indices"}

# The same for the ops of source dialects, by their full names.
SOURCE_ARGUMENTS = {
    "gpu.launch": {"kernelFunc": "function", "kernelModule": "module"},
    "gpu.launch_func": {"operands": "kernelOperands"},
    "gpu.shuffle": {"result": "shuffleResult"},
    "gpu.subgroup_mma_elementwise": {"operation": "opType"},
    "scf.reduce": {"operand": "operands"},
    "vector.extract": {"vector": "source", "position": "static_position"},
    "vector.extract_strided_slice": {"vector": "source"},
    "vector.from_elements": {"result": "dest"},
    "vector.gather": _INDEXED,
    "vector.insert": _INTO_VECTOR | {"position": "static_position"},
    "vector.insert_strided_slice": _INTO_VECTOR,
    "vector.scalable.extract": {"res": "result"},
    "vector.scalable.insert": _INTO_VECTOR,
    "vector.scatter": _INDEXED,
    "vector.transfer_read": {"source": "base"},
    "vector.transfer_write": {"vector": "valueToStore", "source": "base"},
    "vector.transpose": {"transp": "permutation"},
}

# Ops that MLIR serializes by hand: their records name no instruction.
INSTRUCTIONS = {
    "ARM.Graph": "OpGraphARM",
    "ARM.GraphOutputs": "OpGraphSetOutputARM",
    "Constant": "OpConstant",
    "GlobalVariable": "OpVariable",
    "SpecConstant": "OpSpecConstant",
    "SpecConstantComposite": "OpSpecConstantComposite",
    "SpecConstantOperation": "OpSpecConstantOp",
    "Undef": "OpUndef",
    "func": "OpFunction",
}
