"""Tournaments: the service, entrants, seating, clocks, ranking, export and audit."""
