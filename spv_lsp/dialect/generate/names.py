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
