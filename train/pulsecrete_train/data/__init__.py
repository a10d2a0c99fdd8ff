"""From named data sets and users' tables to samples."""
