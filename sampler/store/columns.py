"""Column types under which any text fits both databases, and sorts alike in them."""

from hashlib import blake2b

import orjson
import sqlalchemy as sa

# PostgreSQL refuses an index entry of over 2,704 bytes.
_LONGEST_SLICE_BYTES = 2000


class _WithoutNul(sa.TypeDecorator[str]):
    """PostgreSQL's text cannot hold NUL. Its JSON can, so whole conversations stay as they are."""

    impl = sa.Text(collation="C")
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: sa.Dialect) -> str | None:
        return value and value.replace("\0", "\ufffd")


class _ShortSlice(sa.TypeDecorator[str]):
    """Halves the values of a slice that is too long for an index, and keeps it distinct."""

    impl = sa.Text(collation="C")
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: sa.Dialect) -> str | None:
        if not value or len(value.encode()) <= _LONGEST_SLICE_BYTES:
            return value
        return orjson.dumps({k: _halved(v) for k, v in orjson.loads(value).items()}).decode()


def _halved(text: str) -> str:
    return f"{text[: len(text) // 2]}…{blake2b(text.encode(), digest_size=4).hexdigest()}"


TEXT = sa.Text().with_variant(_WithoutNul(), "postgresql")
SLICE = sa.Text().with_variant(_ShortSlice(), "postgresql")
# SQLite numbers rows only in a column that is spelled INTEGER, which has 64 bits there.
SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
