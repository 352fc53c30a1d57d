"""The command line."""

import gc
import sys


def main() -> None:
    # Start-up makes many objects and little garbage. `dispatch` or the first frame ends this.
    gc.disable()
    try:
        # Imported here so that Ctrl-C during start-up is as clean as later on.
        from tuiconsole.cli.app import dispatch

        dispatch()
    except KeyboardInterrupt:
        print("tuiconsole: Interrupted.", file=sys.stderr)
        sys.exit(130)
