"""One figure for each kind of file."""

from typing import TYPE_CHECKING

from ..arguments import Config
from ..files import Data, PathLike

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def plot(source: Data | Config, output: PathLike | None = None) -> "Figure":
    """The figure that suits a config, or a file of any kind.

    It is saved if there is an `output`. One that ends in .gif gets a film of the wave instead.
    """
    from .page import draw  # Matplotlib takes a second to import.

    return draw(source, output)
