"""Centre lines, segments and widths, all in pixels."""
