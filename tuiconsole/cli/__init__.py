"""The command line."""

import gc
import os
import sys


def main() -> None:
    # Start-up makes many objects and little garbage. `dispatch` or the first frame ends this.
    gc.disable()
    # The boards do the arithmetic, and starting a pool of threads for it takes time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        # Imported here so that Ctrl-C during start-up is as clean as later on.
        from tuiconsole.cli.app import dispatch

        dispatch()
    except KeyboardInterrupt:
        print("tuiconsole: Interrupted.", file=sys.stderr)
        sys.exit(130)
