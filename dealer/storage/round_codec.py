"""The stored form of a round: its JSON with seat indexes for names, compressed by Zstandard.

`round.zdict` is a dictionary trained on rounds of random play. It is part of the journal's
format: a changed dictionary needs a new format and a migration.
"""

import functools
from collections.abc import Sequence
from compression import zstd
from pathlib import Path

import msgspec

from dealer.storage.records import SeatRecord, TableRound

_DICTIONARY = zstd.ZstdDict(Path(__file__).with_name("round.zdict").read_bytes())
_COMPRESSOR = zstd.ZstdCompressor(
    options={zstd.CompressionParameter.checksum_flag: 1, zstd.CompressionParameter.dict_id_flag: 0},
    zstd_dict=_DICTIONARY.as_digested_dict,
)
_encode_json = msgspec.json.Encoder().encode
parse_round = msgspec.json.Decoder(TableRound).decode

type SeatNames = dict[bytes, bytes]
"""Each seat's name as a JSON string, by seat index."""


@functools.lru_cache(maxsize=1024)
def encode_seat_names(seats: Sequence[SeatRecord]) -> SeatNames:
    return {b"%d" % index: _encode_json(seat.name) for index, seat in enumerate(seats)}


def compress_round(record: TableRound, names: SeatNames) -> bytes:
    template = _encode_json(record)
    for index, name in names.items():
        template = template.replace(b'"name":' + name, b'"name":%(' + index + b")b")
    return _COMPRESSOR.compress(template, _COMPRESSOR.FLUSH_FRAME)


def decompress_round(content: bytes, names: SeatNames) -> bytes:
    """Return the round as JSON.

    Raises:
        ValueError: `content` is damaged.
    """
    try:
        decompressor = zstd.ZstdDecompressor(_DICTIONARY)
        template = decompressor.decompress(content)
        if not decompressor.eof:
            raise EOFError("it is truncated")
        return template % names
    except (zstd.ZstdError, EOFError, KeyError, TypeError) as error:
        raise ValueError(f"a stored round is damaged: {error}") from None
