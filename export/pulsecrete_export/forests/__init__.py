"""One exact form for every library's trees, and a faster way to add them up."""
