"""Documents that the application put into a turn of the prompt."""

from dataclasses import replace

import re2

from scorers import Conversation
from scorers.conversation import Document


class PromptSources:
    def __init__(self, turn: str | None, pattern: str | None) -> None:
        self._role = turn
        options = re2.Options()
        options.dot_nl = True
        self._pattern = re2.compile(pattern, options) if pattern else None

    def marked(self, conversation: Conversation) -> Conversation:
        """A record that lists its own documents is left as it is."""
        turns = [(at, m) for at, m in enumerate(conversation.history) if m.role == self._role]
        if conversation.context is not None or not turns:
            return conversation
        if not self._pattern:
            return replace(conversation, sources_in_prompt=True)
        messages, documents = list(conversation.messages), []
        for at, message in turns:
            rest, end = [], 0
            for match in self._pattern.finditer(message.content):
                parts = match.groupdict()
                documents.append(Document(id=parts.get("id"), text=(parts["text"] or "").strip()))
                rest.append(message.content[end : match.start()])
                end = match.end()
            # Moved and not copied, or a judge would be paid to read them twice.
            messages[at] = replace(message, content="".join([*rest, message.content[end:]]).strip())
        if not documents:
            return conversation
        return replace(conversation, messages=messages, context=[d for d in documents if d.text])
