"""Robust PCA, by ROBPCA."""
