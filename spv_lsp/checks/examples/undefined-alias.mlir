// Bad:
%color = spirv.Undef : !rgba
!rgba = vector<4xf32>

// -----

// Good:
!rgba = vector<4xf32>
%color = spirv.Undef : !rgba
