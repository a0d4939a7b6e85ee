"""Portfolios on a yield curve: risk, hedges and scenarios."""
