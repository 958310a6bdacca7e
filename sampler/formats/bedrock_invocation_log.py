"""An entry of Amazon Bedrock's model invocation log."""

import re

from sampler.formats import bodies
from sampler.formats.draft import NOT_CAPTURED
from sampler.formats.format import Call, Format, Json
from sampler.records import Fate, Unscorable

_IN_S3 = Unscorable(Fate.TRUNCATED, "the response was too large for the log, and is in S3")
_WRITES_NO_TEXT = re.compile(r"embed|rerank|image|canvas|reel|stability\.")


def _read(entry: Json) -> list[Call]:
    model, operation = entry.get("modelId") or "", entry.get("operation") or "Converse"
    if not operation.startswith(("Converse", "InvokeModel")) or _WRITES_NO_TEXT.search(model):
        return []
    given, output = entry.get("input") or {}, entry.get("output") or {}
    draft = bodies.read(
        given.get("inputBodyJson"),
        output.get("outputBodyJson"),
        failed=bool(entry.get("errorCode")),
    )
    if draft.problem is NOT_CAPTURED and output.get("outputBodyS3Path"):
        draft.problem = _IN_S3
    metadata = entry.get("requestMetadata") or {}
    draft.id, draft.timestamp = entry.get("requestId"), entry.get("timestamp")
    draft.model = model
    draft.session_id = metadata.get("session_id") or metadata.get("sessionId") or draft.session_id
    draft.user_id = metadata.get("user_id") or metadata.get("userId") or draft.user_id
    draft.metadata = {"region": entry.get("region"), **(draft.metadata or {}), **metadata}
    return [draft.call()]


FORMAT = Format(
    "bedrock_invocation_log", lambda entry: entry.get("schemaType") == "ModelInvocationLog", _read
)
