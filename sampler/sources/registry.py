"""Turns records in Confluent's Schema Registry framing into plain JSON ones."""

import io
import os
import ssl
import time
import uuid
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

import orjson

from sampler.config.reading import SchemaRegistry
from sampler.errors import CannotRunError
from sampler.records import MAX_RECORD_BYTES, Fate, Record, Unscorable

if TYPE_CHECKING:
    import httpx2

_HEADER = "__value_schema_id"
_ID_BYTES = {0: 4, 1: 16}  # by magic byte: a number, or a GUID
_NO_SUCH_SCHEMA = 40403
_TIMEOUT_SECONDS = 3
_ASK_AGAIN_SECONDS = 60

_NO_REGISTRY = Unscorable(
    Fate.UNDECODABLE, "the record has Schema Registry framing; set schema_registry.url"
)
_UNKNOWN = Unscorable(Fate.UNDECODABLE, "the registry has no schema with the record's id")
_MISFIT = Unscorable(Fate.UNDECODABLE, "the record does not fit its Avro schema")

_Reader = Callable[[bytes], bytes | Unscorable]


class RegistryUnavailableError(CannotRunError):
    """Nothing is known about the record yet, so it must be read again later."""


class Registry:
    def __init__(
        self, settings: SchemaRegistry, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._settings = settings
        self._clock = clock
        self._reader_for = lru_cache(maxsize=1000)(self._fetch_reader)
        self._is_missing = lru_cache(maxsize=1000)(self._ask_if_missing)
        if settings.url:
            _avro()

    def unframed(self, records: list[Record]) -> list[Record]:
        """Blocks while it fetches a new schema. Raises RegistryUnavailableError."""
        return [
            self._unframed(record, record.value)
            if isinstance(record.value, bytes) and (record.headers or record.value[:1] < b"\2")
            else record
            for record in records
        ]

    def describe(self) -> str:
        """Raises RegistryUnavailableError."""
        self._get("schemas/types")
        return f"{self._settings.url} answers"

    def _unframed(self, record: Record, value: bytes) -> Record:
        header = next((header for key, header in record.headers if key == _HEADER), None)
        framed = (header or b"") + value
        end = 1 + _ID_BYTES.get(framed[0], len(framed)) if framed else 1
        if end > len(framed) or len(value) > MAX_RECORD_BYTES:
            return record
        id_, payload = framed[1:end], framed[end:]
        # JSON needs no schema. In Avro, a brace would be a negative length.
        if payload.startswith(b"{") and payload.rstrip().endswith(b"}"):
            return record._replace(value=payload)
        if not self._settings.url:
            return record._replace(value=_NO_REGISTRY)
        if self._is_missing(id_, self._clock() // _ASK_AGAIN_SECONDS):
            return record._replace(value=_UNKNOWN)
        return record._replace(value=self._reader_for(id_)(payload))

    def _ask_if_missing(self, id_: bytes, _period: float) -> bool:
        """A schema that was found is kept. One that was not may yet reach this registry."""
        try:
            self._reader_for(id_)
        except LookupError:
            return True
        return False

    def _fetch_reader(self, id_: bytes) -> _Reader:
        is_guid = len(id_) == _ID_BYTES[1]
        found = self._get(
            f"schemas/guids/{uuid.UUID(bytes=id_)}"
            if is_guid
            else f"schemas/ids/{int.from_bytes(id_)}"
        )
        kind = found.get("schemaType", "AVRO")
        if kind == "JSON":
            return lambda payload: payload
        if kind != "AVRO":
            unread = Unscorable(Fate.UNDECODABLE, "the record's schema is neither Avro nor JSON")
            return lambda _: unread
        try:
            return _avro_reader(self._parsed(found, {}, set()))
        except (_avro().schema.SchemaParseException, ValueError, TypeError, KeyError):
            unread = Unscorable(Fate.UNDECODABLE, "the record's Avro schema cannot be read")
            return lambda _: unread

    def _parsed(self, found: dict[str, Any], types: dict[str, Any], seen: set[str]) -> Any:
        for reference in found.get("references") or ():
            path = f"subjects/{quote(reference['subject'], safe='')}/versions/"
            path += f"{int(reference['version'])}?deleted=true"
            if path not in seen:
                seen.add(path)
                self._parsed(self._get(path), types, seen)
        return _avro().parse_schema(orjson.loads(found["schema"]), named_schemas=types)

    def _get(self, path: str) -> Any:
        import httpx2

        trouble = f"the schema registry at {self._settings.url}"
        try:
            response = self._client.get(path)
        except httpx2.HTTPError as error:
            raise RegistryUnavailableError(f"cannot reach {trouble}: {error}") from None
        if response.status_code in (401, 403):
            remedy = "check schema_registry.username and its password"
            raise RegistryUnavailableError(f"{trouble} refuses us; {remedy}")
        try:
            body = response.json()
        except ValueError:
            body = None
        if isinstance(body, dict) and body.get("error_code") == _NO_SUCH_SCHEMA:
            raise LookupError
        is_schema = isinstance(body, dict) and "schema" in body
        if not (response.is_success and (is_schema or isinstance(body, list))):
            # A proxy's 404 or sign-in page says nothing about the schema.
            remedy = "is it up, and is schema_registry.url right?"
            raise RegistryUnavailableError(
                f"{trouble} gave no schema (HTTP {response.status_code}); {remedy}"
            )
        return body

    @cached_property
    def _client(self) -> "httpx2.Client":
        import httpx2  # slow to import, and seldom needed

        settings = self._settings
        file, variable = settings.password_file, settings.password_env
        password = file.read_text() if file else os.environ.get(variable, "")
        return httpx2.Client(
            base_url=settings.url or "",
            auth=(settings.username, password.strip()) if settings.username else None,
            verify=ssl.create_default_context(cafile=settings.ca_file),
            timeout=_TIMEOUT_SECONDS,
        )


def _avro() -> Any:
    try:
        import fastavro
    except ImportError:
        raise CannotRunError(
            "schema_registry needs the avro extra: pip install '.[avro]' in judgewatch's folder"
        ) from None
    return fastavro


def _avro_reader(schema: Any) -> _Reader:
    read = _avro().schemaless_reader

    def as_json(payload: bytes) -> bytes | Unscorable:
        stream = io.BytesIO(payload)
        try:
            value = orjson.dumps(read(stream, schema), default=_as_text)
        except Exception:  # the reader raises whatever the wrong bytes lead it to
            return _MISFIT
        return _MISFIT if stream.read(1) else value

    return as_json


def _as_text(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
