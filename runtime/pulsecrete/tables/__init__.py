"""Tables in and out: the one reader and the one writer behind every command."""
