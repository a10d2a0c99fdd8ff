"""The one reader behind every command."""
