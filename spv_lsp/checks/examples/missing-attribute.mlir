// Bad:
%one = "spirv.Constant"() : () -> i32

// -----

// Good:
%one = "spirv.Constant"() {value = 1 : i32} : () -> i32
