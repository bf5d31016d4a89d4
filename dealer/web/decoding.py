"""Decoding of request bodies and query strings, in every unambiguous spelling."""

import functools
import json
from typing import Any
from urllib.parse import parse_qsl

import msgspec
from msgspec import inspect

from dealer.errors import Refusal

_get_type_info = functools.cache(inspect.type_info)


def create_invalid_request_error(cause: object) -> Refusal:
    return Refusal("invalid_request", str(cause))


def decode_body[T](body: bytes, model: type[T], example: str) -> T:
    """Decode a JSON body. An empty body is an empty object.

    Raises:
        Refusal: `invalid_request`, with `example` if the body is not JSON.
    """
    try:
        return msgspec.json.decode(body or b"{}", type=model)
    except msgspec.DecodeError, UnicodeError, RecursionError:
        return convert_fields(parse_json(body, example), model)


def parse_json(body: bytes, example: str) -> Any:
    """Parse JSON that may have a byte order mark or, from a C string, a terminating NUL."""
    try:
        text = body.decode("utf-8-sig").rstrip("\0").strip() or "{}"
        data = json.loads(text, object_pairs_hook=_merge_fields)
        msgspec.json.encode(data)  # Rejects unpaired surrogates.
    except Refusal:
        raise
    except (ValueError, RecursionError) as error:
        cause = "is not UTF-8" if isinstance(error, UnicodeError) else "is not JSON"
        raise create_invalid_request_error(
            f"the request body {cause}: send UTF-8 JSON, such as {example}"
        ) from None
    return data


def parse_form(text: bytes) -> dict[str, str]:
    """Parse a query string or a form. A parameter with an empty value is left out."""
    try:
        return dict(parse_qsl(text.decode(), errors="strict"))
    except UnicodeError:
        raise create_invalid_request_error(
            "the parameters are not UTF-8: percent-encode UTF-8, such as name=Ren%C3%A9"
        ) from None


@functools.lru_cache(maxsize=64)
def decode_query[T](text: bytes, model: type[T]) -> T:
    """Cached, because a bot sends the same query string with every move."""
    return convert_fields(parse_form(text), model)


def convert_fields[T](data: Any, model: type[T]) -> T:
    """Convert parsed JSON to `model`.

    Raises:
        Refusal: `invalid_request`, naming the field.
    """
    try:
        return msgspec.convert(normalize_fields(data, model), model, strict=False)
    except msgspec.ValidationError as error:
        raise create_invalid_request_error(f"invalid request: {error}") from None


def normalize_fields(data: Any, model: Any) -> Any:
    """Respell parsed JSON as `model` declares it, and leave what does not match unchanged.

    Serializers differ in the letter case of keys and enum values, in writing null for an absent
    field, and in how they write an empty or one-item collection.
    """
    return _normalize_value(data, _get_type_info(model))


def _normalize_value(value: Any, expected: inspect.Type) -> Any:
    match expected, value:
        case inspect.Metadata(), _:
            return _normalize_value(value, expected.type)
        case inspect.UnionType(), _:
            for member in expected.types:
                value = value if value is None else _normalize_value(value, member)
            return value
        case inspect.StructType(), dict() | []:
            return _normalize_object(dict(value), expected)
        case inspect.DictType(), []:
            return {}
        case inspect.LiteralType(), str():
            choices = {str(choice).casefold(): choice for choice in expected.values}
            return choices.get(value.strip().casefold(), value)
        case inspect.VarTupleType() | inspect.ListType(), list() | str():
            items = value if isinstance(value, list) else [value]
            return [_normalize_value(item, expected.item_type) for item in items]
        case inspect.VarTupleType() | inspect.ListType(), dict() if not value:
            return []
        case inspect.StrType(), int() if not isinstance(value, bool):
            return str(value)
        case inspect.IntType(), float() if value.is_integer():
            return int(value)
    return value


def _normalize_object(data: dict[str, Any], expected: inspect.StructType) -> dict[str, Any]:
    fields = {_fold_key(field.encode_name): field for field in expected.fields}
    pairs = []
    for key, value in data.items():
        if (field := fields.get(_fold_key(key))) is None:
            pairs.append((key, value))
        elif value is not None or field.required or field.default is None:
            pairs.append((field.encode_name, _normalize_value(value, field.type)))
    return _merge_fields(pairs)


def _fold_key(key: str) -> str:
    return key.replace("_", "").casefold()


def _merge_fields(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if fields.setdefault(key, value) != value:
            raise create_invalid_request_error(f"field {key!r} is given twice, with two values")
    return fields
