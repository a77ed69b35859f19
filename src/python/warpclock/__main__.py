"""The `warpclock` command. It becomes the native program, which finds the agent from its own place."""

import os
import signal
import sys

from ._layout import COMMAND


def main() -> None:
    # Python ignores these, and the program that `record` runs would inherit that.
    for number in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(number, signal.SIG_DFL)
    os.execv(COMMAND, ["warpclock", *sys.argv[1:]])


if __name__ == "__main__":
    main()
