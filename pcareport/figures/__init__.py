"""The figures, each a plotnine plot made from a View."""
