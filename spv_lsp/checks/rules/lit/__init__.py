"""The rules for the comments of lit tests. They are imported only for a text with a RUN line."""

from spv_lsp.checks.rules.lit import directives, expectations, patterns, spelling, splitting, variables

# These read only the comments and the dialect, and run again when a comment changes.
RULES_OF_COMMENTS = (
    directives.misplaced_directive,
    directives.prefix_without_directive,
    patterns.invalid_check_pattern,
    patterns.misspelt_check_word,
    spelling.misspelt_directive,
    variables.undefined_check_variable,
)
# These read the code too, and run after every edit.
RULES_OF_TESTS = (
    expectations.unmet_expectation,
    expectations.unmet_expectation_of_not,
    expectations.unmet_expectation_without_flag,
    splitting.missing_split,
)
