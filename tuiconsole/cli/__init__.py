"""The command line."""

import sys


def main() -> None:
    try:
        # Imported here so that Ctrl-C during start-up is as clean as later on.
        from tuiconsole.cli.app import dispatch

        dispatch()
    except KeyboardInterrupt:
        print("tuiconsole: Interrupted.", file=sys.stderr)
        sys.exit(130)
