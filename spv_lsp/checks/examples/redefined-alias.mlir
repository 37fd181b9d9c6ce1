// Bad:
!color = vector<3xf32>
!color = vector<4xf32>

// -----

// Good:
!rgb = vector<3xf32>
!rgba = vector<4xf32>
