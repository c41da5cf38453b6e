"""What `yeecho plot` runs: FILE, the file to write, and its format. Exits as the program does."""

import sys
import warnings

from ..errors import InputError, YeechoWarning
from .page import draw


def main(source: str, output: str, file_format: str) -> int:
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", YeechoWarning)
            draw(source, output, file_format)
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    except KeyboardInterrupt:
        return 130
    for text in dict.fromkeys(str(each.message) for each in caught):
        print(f"warning: {text}", file=sys.stderr)
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
