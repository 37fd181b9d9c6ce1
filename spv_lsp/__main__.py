"""`python -m spv_lsp` is the `spv-lsp` command."""

import sys

from spv_lsp.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
