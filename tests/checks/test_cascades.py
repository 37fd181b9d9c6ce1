"""Which errors of a definition silence the errors of its uses."""

from marks import check


def test_a_misspelt_keyword_leaves_the_types_of_its_op_in_force():
    check("""
        spirv.func @f(%x: f32) "Inlin" {
        //                      ^^^^^ error unknown-keyword
          %y = spirv.SNegate %x : i32
          //                 ^^ error type-mismatch
          spirv.Return
        }
    """)
