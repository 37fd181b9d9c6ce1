"""Run the server on standard input and output."""

from __future__ import annotations

import logging
import os
import sys
from typing import NoReturn

from spv_lsp.config.settings import Settings
from spv_lsp.server.connection import Connection
from spv_lsp.server.loop import Server


def serve(flags: Settings) -> NoReturn:
    # The protocol gets private copies of the streams, and whatever else writes to stdout lands in the log.
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s", level=logging.WARNING)
    try:
        code = Server(Connection(incoming, outgoing), flags).run()
    except KeyboardInterrupt:
        code = 130
    logging.shutdown()
    os._exit(code)  # a normal exit would wait for the reader's stream, and free large documents object by object
