"""Run the server on standard input and output."""

from __future__ import annotations

import logging
import os
import sys
from contextlib import suppress
from typing import NoReturn

from pygls.exceptions import JsonRpcException

import spv_lsp.server.features  # noqa: F401 (they register themselves)
from spv_lsp.config.settings import Settings
from spv_lsp.server.language_server import server
from spv_lsp.server.loop import Loop


def serve(flags: Settings) -> NoReturn:
    # The protocol gets private copies of the streams, and whatever else writes to stdout lands in the log.
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):  # it is no pipe. In one of the usual size, a long answer stalls after each 64 kB.
            fcntl.fcntl(outgoing, fcntl.F_SETPIPE_SZ, 1 << 20)
    sys.stdout = sys.stderr
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s", level=logging.WARNING)
    logging.getLogger("pygls.protocol.json_rpc").addFilter(_is_crash)
    sys.setswitchinterval(0.001)  # how long the reader waits for its turn during an analysis
    server.flags = flags
    server.protocol.connect(incoming, outgoing)
    try:
        code = Loop(server).run()
    except KeyboardInterrupt:
        code = 130
    server.jobs.stop()
    logging.shutdown()
    os._exit(code)  # a normal exit would wait for the reader's stream, and free large documents object by object


def _is_crash(record: logging.LogRecord) -> bool:
    """pygls also logs each refusal with a traceback, and each cancellation that comes too late."""
    return bool(record.exc_info) and not isinstance(sys.exception(), JsonRpcException)
