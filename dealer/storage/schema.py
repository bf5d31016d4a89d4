"""The journal's current tables. Each `record` column is the JSON of a type in `records`."""

import sqlite3

FORMAT = 2
APPLICATION_ID = 0x424A3231

_SCHEMA = """
CREATE TABLE IF NOT EXISTS tournaments (
    number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, practice INTEGER NOT NULL,
    finished INTEGER NOT NULL, seed TEXT NOT NULL, record TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS tournaments_listed ON tournaments (practice, number);
CREATE INDEX IF NOT EXISTS tournaments_unfinished ON tournaments (finished);
CREATE INDEX IF NOT EXISTS tournaments_by_seed ON tournaments (seed);
CREATE TABLE teams (id INTEGER PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE contests (number INTEGER PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE entrants (
    tournament INTEGER NOT NULL, id INTEGER NOT NULL, token_hash TEXT NOT NULL UNIQUE,
    game_id TEXT UNIQUE, record TEXT NOT NULL, PRIMARY KEY (tournament, id));
CREATE TABLE matches (
    tournament INTEGER NOT NULL, number INTEGER NOT NULL, id TEXT NOT NULL UNIQUE,
    record TEXT NOT NULL, PRIMARY KEY (tournament, number));
CREATE TABLE checkpoints (
    tournament INTEGER NOT NULL, match INTEGER NOT NULL, record TEXT NOT NULL,
    PRIMARY KEY (tournament, match));
CREATE TABLE progress (
    tournament INTEGER NOT NULL, match INTEGER NOT NULL, record TEXT NOT NULL,
    PRIMARY KEY (tournament, match));
CREATE TABLE seals (tournament INTEGER PRIMARY KEY, head BLOB NOT NULL, tail BLOB NOT NULL);
CREATE TABLE rounds (
    tournament INTEGER NOT NULL, sequence INTEGER NOT NULL, match INTEGER NOT NULL,
    round INTEGER NOT NULL, sampled INTEGER NOT NULL, checksum INTEGER NOT NULL,
    content BLOB NOT NULL, PRIMARY KEY (tournament, sequence));
CREATE UNIQUE INDEX rounds_by_match ON rounds (tournament, match, round);
CREATE INDEX rounds_sampled ON rounds (tournament, sequence) WHERE sampled = 1
"""

# A journal of format 2 may lack this table, so it is created at every launch.
RETIRED_SEEDS = "CREATE TABLE IF NOT EXISTS retired_seeds (seed TEXT PRIMARY KEY) WITHOUT ROWID"


def create_tables(db: sqlite3.Connection) -> None:
    """Create the tables within the caller's transaction."""
    for statement in _SCHEMA.split(";"):
        db.execute(statement)
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute(f"PRAGMA user_version = {FORMAT}")
