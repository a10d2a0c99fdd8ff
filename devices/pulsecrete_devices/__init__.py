"""A field station beside the instrument: readings in, the record, the page and the report."""
