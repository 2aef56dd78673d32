"""What every result shares: summaries, tables and pages."""
