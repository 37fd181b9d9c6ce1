"""A compiler's log as a whole: its dumps, what each pass changed, and the errors between them."""
