"""Charts, drawn once with QPainter: the same code paints the window, a PNG and an SVG."""
