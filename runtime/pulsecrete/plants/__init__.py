"""A plant's batches, early results and mix design."""
