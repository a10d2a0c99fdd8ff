"""The station's subcommands. They import the extra's libraries only when run."""
