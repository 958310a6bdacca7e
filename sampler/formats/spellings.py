"""The names that applications give to the parts of a conversation, likeliest first."""

import re
from collections.abc import Iterable
from functools import lru_cache

_NOT_A_LETTER = re.compile(r"[^a-z0-9]")


def _names(**parts: str) -> dict[str, tuple[str, int]]:
    return {
        plain(name): (part, rank)
        for part, names in parts.items()
        for rank, name in enumerate(names.split())
    }


def plain(key: str) -> str:
    """So that user_id, userId and "User ID" are one name."""
    return _NOT_A_LETTER.sub("", key.lower())


_OF_RECORDS = _names(
    messages="messages chat_history history conversation turns transcript dialog dialogue",
    system="system system_prompt system_message",
    question="question user_input user_message user_query user_prompt user_question user_text"
    " query prompt input input_text prompt_text inputs instruction request",
    answer="answer response completion reply output actual_output assistant_message"
    " assistant_response assistant_reply bot_response bot_reply bot_message model_response"
    " model_output llm_response llm_output generated_text generation response_text output_text"
    " completion_text outputs",
    context="context contexts retrieved_contexts retrieval_context retrieved_documents"
    " retrieved_docs retrieved_chunks source_documents documents docs chunks passages",
    id="id request_id message_id event_id turn_id uuid",
    session_id="session_id conversation_id thread_id chat_id",
    user_id="user_id customer_id end_user_id",
    timestamp="timestamp event_time created_at time ts created datetime start_time date",
    model="model model_name model_id",
    finish_reason="finish_reason stop_reason",
    tools="tools",
    reference="reference ground_truth expected_output expected_answer",
    error="error",
    metadata="metadata meta",
)
_OF_TURNS = _names(
    role="role speaker sender author from type",
    content="content text message value body utterance parts",
)
_OF_DOCUMENTS = _names(
    text="text content page_content chunk passage body snippet chunk_text document",
    id="id doc_id document_id chunk_id source_id key ref",
    url="url uri link",
    source="source file file_name path",
    about="score similarity distance relevance relevance_score rank title page type",
)
# Beside the names that a record's question and answer have.
_OF_EXCHANGES = _names(question="user human customer", answer="assistant ai bot agent")
_TABLES = {
    "record": _OF_RECORDS,
    "turn": _OF_TURNS,
    "document": _OF_DOCUMENTS,
    "exchange": _OF_EXCHANGES,
}


def keys_by_part(kind: str, keys: Iterable[str]) -> dict[str, list[str]]:
    """Which of a record's, turn's or document's keys may name each of its parts. Do not edit it."""
    keys = tuple(keys)
    # A producer writes the same keys each time. Huge ones must not stay in memory.
    return (_remembered if sum(map(len, keys)) < 2000 else _sorted_out)(kind, keys)


def _sorted_out(kind: str, keys: tuple[str, ...]) -> dict[str, list[str]]:
    table = _TABLES[kind]
    by_part: dict[str, list[str]] = {}
    for (part, _), key in sorted((named, key) for key in keys if (named := table.get(plain(key)))):
        by_part.setdefault(part, []).append(key)
    return by_part


_remembered = lru_cache(maxsize=256)(_sorted_out)
