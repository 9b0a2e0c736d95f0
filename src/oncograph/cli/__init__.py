"""Arguments to calls. Each command imports its work only when it runs, so that help is quick."""

from oncograph.cli.commands import main

__all__ = ["main"]
