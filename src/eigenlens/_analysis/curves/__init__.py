"""Questions about curves and dated tables: portfolios and rolling fits."""
