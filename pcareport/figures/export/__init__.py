"""Plots to SVG and PNG files: the fonts, and the processes that draw."""
