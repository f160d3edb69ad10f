"""The environment's `heddle` command."""

import os
import signal
import sys

from heddle_cl import PREFIX


def main() -> None:
    # Python ignores these, which the tool and the programs that it runs would inherit.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    tool = os.path.join(PREFIX, "bin", "heddle")
    os.execv(tool, [tool, *sys.argv[1:]])
