// Bad:
spirv.module Logical OpenCL attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.4, [Kernel], []>, #spirv.resource_limits<>>
} {
  spirv.func @f(%p: !spirv.ptr<i32, Workgroup>, %v: i32) "None" {
    %old = spirv.AtomicCompareExchangeWeak <Workgroup> <None> <None> %p, %v, %v : !spirv.ptr<i32, Workgroup>
    spirv.Return
  }
}

// -----

// Good:
spirv.module Logical OpenCL attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Kernel], []>, #spirv.resource_limits<>>
} {
  spirv.func @f(%p: !spirv.ptr<i32, Workgroup>, %v: i32) "None" {
    %old = spirv.AtomicCompareExchangeWeak <Workgroup> <None> <None> %p, %v, %v : !spirv.ptr<i32, Workgroup>
    spirv.Return
  }
}
