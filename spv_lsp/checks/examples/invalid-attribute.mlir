// Bad:
spirv.GlobalVariable @uv {location = 0} : !spirv.ptr<vector<2xf32>, Input>

// -----

// Good:
spirv.GlobalVariable @uv {location = 0 : i32} : !spirv.ptr<vector<2xf32>, Input>
