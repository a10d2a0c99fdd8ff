"""The train stage's subcommands. They import the training libraries only when run."""
