"""Reads what a repository or an index holds. No database."""
