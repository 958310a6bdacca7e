"""A user's id may itself be masked, so a conversation is tied to its user by a salted hash."""

from hashlib import blake2b

from sampler.store.database import Database
from scorers import Conversation


def user_key(database: Database, user_id: str) -> str:
    text = user_id.strip()
    if "@" in text:
        text = text.lower()
    salt = bytes.fromhex(database.identity.salt)
    return blake2b(text.encode(errors="replace"), key=salt, digest_size=16).hexdigest()


def user_key_of(database: Database, conversation: Conversation) -> str | None:
    """`conversation` is the original, before masking."""
    user_id = conversation.field("user_id")
    return user_key(database, str(user_id)) if isinstance(user_id, str | int) else None
