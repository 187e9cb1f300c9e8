"""Polychoric and Spearman correlations: the matrix, its noise test and its resamples."""
