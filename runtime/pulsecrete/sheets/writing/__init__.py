"""Results as an aligned table, CSV, JSON or a workbook."""
