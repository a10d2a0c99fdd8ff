"""Readings from instruments: lines, and files in a folder."""
