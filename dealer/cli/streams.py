"""Standard streams that can print any text, whatever their encoding."""

import codecs
import io
import sys

_ERROR_HANDLER = "dealer.escape"
_ASCII_SYMBOLS = str.maketrans({"±": "+/-", "≤": "<=", "≥": ">=", "…": "..."})


def configure_streams() -> None:
    codecs.register_error(_ERROR_HANDLER, _escape_unencodable)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=_ERROR_HANDLER)


def _escape_unencodable(error: UnicodeError) -> tuple[str, int]:
    """Spell the reports' symbols in ASCII, and other characters as backslash escapes."""
    assert isinstance(error, UnicodeEncodeError)
    text = error.object[error.start : error.end].translate(_ASCII_SYMBOLS)
    return text.encode("ascii", "backslashreplace").decode(), error.end
