"""The limit of 1,000 diagnostics decides only what is shown."""

import pytest
from marks import analyse

from spv_lsp.text.diagnostic import Severity

LEVELS = {"unknown-storage-class": Severity.WARNING, "unknown-type": Severity.ERROR}


@pytest.mark.parametrize("warnings", [1100, 2500])
def test_errors_are_shown_first_and_all_are_counted(warnings):
    lines = [f"!t{number} = !spirv.ptr<f32, Privat>" for number in range(warnings)]
    analysis = analyse("\n".join(["!first = f3", *lines, "!last = f3"]), severities=LEVELS)
    *shown, limit = analysis.diagnostics()
    assert [one.range.start.line for one in shown] == [*range(999), warnings + 1]
    assert (limit.code, limit.severity) == ("limit-exceeded", Severity.INFORMATION)
    assert limit.message.endswith(f"there are {warnings - 998:,} more")
    assert analysis.counts() == {("unknown-storage-class", "warning"): warnings, ("unknown-type", "error"): 2}


def test_errors_past_the_limit_are_counted_exactly():
    analysis = analyse("\n".join(f"!t{number} = f3" for number in range(2500)))
    assert analysis.diagnostics()[-1].severity is Severity.ERROR
    assert analysis.counts() == {("unknown-type", "error"): 2500}
