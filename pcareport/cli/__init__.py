"""The command line."""

from pcareport.cli.commands import main

__all__ = ["main"]
