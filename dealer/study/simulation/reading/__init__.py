"""Reads charts and index plays as people write them."""
