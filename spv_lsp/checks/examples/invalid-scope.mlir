// Bad:
%first = spirv.GroupNonUniformElect <Device> : i1

// -----

// Good:
%first = spirv.GroupNonUniformElect <Subgroup> : i1
