"""Runs a part of the package for the program, as for `yeecho plot`, and exits as that does."""

import signal
import sys
import warnings
from collections.abc import Callable

from .errors import InputError, YeechoError, YeechoWarning


def report(main: Callable[..., object], *arguments: str) -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that temporary files go.
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", YeechoWarning)
            warnings.filterwarnings("ignore", r".*\[stopped\]$")  # The program has said so.
            main(*arguments)
    except (YeechoError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    except KeyboardInterrupt:
        return 130
    for text in dict.fromkeys(str(each.message) for each in caught):
        print(f"warning: {text}", file=sys.stderr)
    return 0
