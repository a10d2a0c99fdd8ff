"""One exact form for every library's trees."""
