"""The station: it stores what arrives, and hands what it has stored to the runtime."""
