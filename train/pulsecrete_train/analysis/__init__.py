"""Both papers' whole analysis, on any table."""
