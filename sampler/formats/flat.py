"""A question and its answer side by side, under names such as prompt and response."""

from typing import Any

from sampler.formats.format import Call, Format
from sampler.formats.parts import call_from, only_names_documents, unpaired
from sampler.formats.spellings import keys_by_part
from sampler.records import Fate, Unscorable

_SCALARS = (str, int, float, bool)
# A common word may name something else, as `history: 3` or `error: 0.02` would.
_TYPES: dict[str, tuple[type, ...]] = {
    "messages": (list,),
    "system": (str,),
    "question": (str, list, dict),
    "answer": (str, list, dict),
    "context": (str, list),
    "timestamp": (str, int, float, dict),
    "tools": (list,),
    "reference": (str,),
    "error": (str, dict, bool),
    "metadata": (dict,),
}
_LONGEST_DETAIL = 200


def _keys_in_use(record: dict[str, Any]) -> dict[str, list[str]]:
    return {
        part: [key for key in keys if type(record[key]) in _TYPES.get(part, (str, int))]
        for part, keys in keys_by_part("record", record).items()
    }


def _is_said(value: Any) -> bool:
    """Text or turns. Any other object may be a provider's body or an HTTP exchange."""
    items = value if isinstance(value, list) else [value]
    return all(
        isinstance(item, str)
        or (isinstance(item, dict) and "content" in keys_by_part("turn", item))
        for item in items
    )


def _recognises(record: dict[str, Any]) -> bool:
    keys = keys_by_part("record", record)
    asked = [record[key] for key in keys.get("question", ())]
    asked += [unpaired(record[key]) for key in keys.get("messages", ())]
    answers = [record[key] for key in keys.get("answer", ())]
    return any(map(_is_said, asked)) and any(
        _is_said(answer) or answer is None for answer in answers
    )


def _read(record: dict[str, Any]) -> list[Call]:
    keys = _keys_in_use(record)
    keys["messages"] = [key for key in keys.get("messages", ()) if _is_said(unpaired(record[key]))]
    for part in ("question", "answer"):
        keys[part] = [key for key in keys.get(part, ()) if _is_said(record[key])]
    if len(keys.get("context", ())) > 1:
        keys["context"].sort(key=lambda key: only_names_documents(record[key]))
    used = {part: found[0] for part, found in keys.items() if found}
    parts = {part: record[key] for part, key in used.items()}
    parts["tools"] = [tool for tool in parts.get("tools", ()) if isinstance(tool, dict)] or None
    others = {
        key: value
        for key, value in record.items()
        if type(value) in _SCALARS
        and key not in used.values()
        and len(str(value)) <= _LONGEST_DETAIL
    }
    parts["metadata"] = others | parts.get("metadata", {}) or None
    call = call_from(parts)
    if rival := next((key for key in keys["answer"] if record[key] != parts["answer"]), None):
        detail = f"both {used['answer']} and {rival} may be the reply; choose with `mapping:`"
        return [call._replace(problem=Unscorable(Fate.INVALID, detail))]
    # Beside the bare question, a prompt is the question with the documents filled in.
    prompts = [record[key] for key in keys["question"][1:] if record[key] != parts["question"]]
    if prompts := [prompt for prompt in prompts if isinstance(prompt, str)]:
        call = call_from(parts | {"system": "\n".join([parts.get("system", ""), *prompts]).strip()})
    return [call]


FORMAT = Format("flat", _recognises, _read)
