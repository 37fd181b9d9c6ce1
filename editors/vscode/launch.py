"""Start the server that lies beside this file in the VSIX.

The extension runs it with `python -I -S`, which leaves only the standard library on the path: neither a file in the
workspace nor an installed package can stand in for a bundled module.
"""

import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path.append(str(Path(__file__).parent))

    from spv_lsp.cli.main import main

    sys.exit(main())
