"""Results for sending: one self-contained HTML page, or a workbook."""
