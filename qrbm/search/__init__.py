"""Finding the best candidate: by a classical scan, or by Dürr–Høyer search."""
