"""Every library's trees, read into one exact form."""
