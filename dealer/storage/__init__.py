"""The journal, its records and migrations, and the grade store."""
