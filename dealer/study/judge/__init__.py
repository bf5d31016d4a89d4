"""Judges a directory of submissions: each bot in a sandbox, in a contest on a private server."""
