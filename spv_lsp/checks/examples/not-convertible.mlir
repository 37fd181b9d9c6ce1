// Bad:
module attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader, Int64], []>, #spirv.resource_limits<>>
} {
  func.func @square(%side: i128) -> i128 {
    %area = arith.muli %side, %side : i128
    return %area : i128
  }
}

// -----

// Good:
module attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader, Int64], []>, #spirv.resource_limits<>>
} {
  func.func @square(%side: i64) -> i64 {
    %area = arith.muli %side, %side : i64
    return %area : i64
  }
}
