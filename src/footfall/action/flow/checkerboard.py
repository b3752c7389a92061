"""The layout that turns red-black relaxation into plain loops over whole arrays, which vectorise.

A picture gets a margin that makes its rows odd in length. Read as one long row, its even pixels are then the red
squares of a checkerboard and its odd pixels the black ones. A board holds the two apart, in shape (2, n).
"""

from footfall.compiled import kernel
from footfall.types import Floats

MARGIN = 2  # the reach of the widest stencil


@kernel
def board_shape(height: int, width: int) -> tuple[int, int]:
    """Return the length of a row with its margins, and the number of squares of each colour."""
    row = (width + 2 * MARGIN) | 1
    return row, (height + 2 * MARGIN) * row // 2 + 2


@kernel
def beside(board: Floats, step: int, row: int) -> Floats:
    """Return the squares `step` pixels along the long row from each red square between the top and bottom margins.

    Black squares are one step from red ones, so `colour + 1` is to the right and `colour + row` is below.
    """
    start = MARGIN * row // 2 + (step >> 1)
    return board[step & 1, start : start + board.shape[1] - MARGIN * row - 1]


@kernel
def spread(picture: Floats, top: int, bottom: int, board: Floats, row: int) -> None:
    """Lay some rows of a picture on a board, and fill the margins from the nearest pixels."""
    height, width = picture.shape
    for y in range(bottom - top + 2 * MARGIN):
        line = picture[min(max(top + y - MARGIN, 0), height - 1)]
        for x in range(row):
            square = y * row + x
            board[square & 1, square >> 1] = line[min(max(x - MARGIN, 0), width - 1)]


@kernel
def gather(board: Floats, row: int, picture: Floats) -> None:
    """Copy a board back into `picture`, without its margins."""
    for y in range(picture.shape[0]):
        for x in range(picture.shape[1]):
            square = (y + MARGIN) * row + x + MARGIN
            picture[y, x] = board[square & 1, square >> 1]
