"""The record: everything that a survey produced, in one SQLite file."""
