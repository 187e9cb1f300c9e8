"""The figures, each a plotnine plot made from Content."""
