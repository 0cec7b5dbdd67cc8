"""The printable target: a marker, and a ruler to check that the printer kept its size."""

import json

import cv2

from crackgauge.errors import UsageError
from crackgauge.scale.marker import CELLS, DICTIONARY

SIDES_MM = (30, 140)

_PAGE = """
#let (side, cells, paper) = json(bytes(sys.inputs.target))
#set page(paper: paper, margin: 0mm)
#set text(size: 11pt)
#let cell = side * 1mm / cells.len()
#set align(center + horizon)
#stack(spacing: calc.max(side * 0.2, 12) * 1mm,
  [*crackgauge* #h(1em) black square: #side mm #h(1em) #raw("--marker-mm " + str(side))],
  // White cells on one black square: the edges that are measured have no seams.
  box(width: side * 1mm, height: side * 1mm, fill: black, {
    for (y, row) in cells.enumerate() { for (x, white) in row.enumerate() { if white {
      place(top + left, dx: x * cell - 0.02mm, dy: y * cell - 0.02mm, square(size: cell + 0.04mm, fill: luma(100%)))
    } } }
  }),
  stack(spacing: 3mm,
    box(width: 100mm, height: 10mm, for mark in range(101) {
      let long = calc.rem(mark, 10) == 0
      let length = if long { 5mm } else if calc.rem(mark, 5) == 0 { 3.5mm } else { 2mm }
      place(top + left, dx: mark * 1mm, line(angle: 90deg, length: length, stroke: 0.15mm))
      if long { place(top + left, dx: (mark - 5) * 1mm, dy: 6mm, box(width: 10mm, align(center, text(8pt)[#mark]))) }
    }),
    [Print at actual size (100 %). This ruler must be 100 mm long. \\
     If it is not, measure the black square and give that as its side. \\
     Fix the sheet flat on the surface, beside the crack.],
  ),
)
"""


def target_pdf(side_mm: float = 100, paper: str = "a4") -> bytes:
    """One page; `paper` is "a4" or "us-letter"."""
    import typst

    if not SIDES_MM[0] <= side_mm <= SIDES_MM[1]:
        raise UsageError(f"a marker that fits the page is {SIDES_MM[0]} to {SIDES_MM[1]} mm wide, not {side_mm:g}")
    cells = (cv2.aruco.generateImageMarker(DICTIONARY, 0, CELLS) > 0).tolist()
    target = json.dumps([int(side_mm) if side_mm % 1 == 0 else side_mm, cells, paper])
    return typst.compile(_PAGE.encode(), sys_inputs={"target": target}, ignore_system_fonts=True)
