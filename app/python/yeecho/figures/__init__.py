"""One figure for each kind of file."""

from typing import TYPE_CHECKING

from ..files import Data, PathLike

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def plot(source: Data | PathLike, output: PathLike | None = None) -> "Figure":
    """The figure that suits a file of any kind. It is saved if there is an `output`.

    An `output` that ends in .gif gets a film of the wave instead.
    """
    from .page import draw  # Matplotlib takes a second to import.

    return draw(source, output)
