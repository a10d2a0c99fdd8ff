"""The export stage's subcommands. They import the converters only when run."""
