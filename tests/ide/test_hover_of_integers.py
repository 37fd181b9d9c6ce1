"""Hover on an integer shows its range, and whether all threads have the same."""

import pytest
from gpu_kernels import kernel
from marks import at_cursor

from spv_lsp.ide.hover.words import hover
from spv_lsp.text.source import Position, Range

LOW = "%four = arith.constant 4 : index\n%low = arith.cmpi ult, %i, %four : index\n"


def last_paragraph(analysis, position):
    return hover(analysis, position, markdown=False).text.split("\n\n")[-1]


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("$0%j = arith.addi %i, %i : index", "From 0 to 62. Depends on the thread."),
        (LOW + "scf.if %low {\n%j = arith.addi $0%i, %n : index\n}", "From 0 to 3. Depends on the thread."),
        (LOW + "scf.for $0%k = %zero to %n step %four {\n}", "At least 0. The same for all threads of a workgroup."),
        ("%j = arith.addi $0%n, %i : index", "The same for all threads of a workgroup."),
        ("$0%c = arith.cmpi sge, %i, %zero : index", "Always true here. The same for all threads of a workgroup."),
        ("%j = arith.addi $0%zero, %i : index", "The constant 0 : index, line 6"),
    ],
)
def test_in_a_kernel(body, text):
    assert last_paragraph(*at_cursor(kernel(body, "%n: index"))) == text


def test_it_follows_an_edit_of_the_workgroup_size():
    analysis, position = at_cursor(kernel("$0%j = arith.addi %i, %zero : index"))
    assert last_paragraph(analysis, position).startswith("From 0 to 31.")
    size = Position(3, analysis.source.line(3).index("32"))
    analysis.edit(Range(size, size), "1")
    assert last_paragraph(analysis, position).startswith("From 0 to 131.")
