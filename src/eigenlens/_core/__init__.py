"""Arrays only: moments, solvers and statistics. Nothing here sees a label, a file or a figure."""
