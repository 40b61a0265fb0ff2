"""The ksnav command: one thin module a subcommand."""
