"""The station's subcommands. They import its libraries only when run."""
