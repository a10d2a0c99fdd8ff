"""The `pulsecrete` command, and the runtime's own subcommands."""
