"""Building one circuit to count, export, draw, route or look inside, and costs from sizes alone."""
