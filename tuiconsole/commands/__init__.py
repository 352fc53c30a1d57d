"""The table of operator commands, and what each does."""
