"""The `eraca` command: one module for each family of subcommands."""
