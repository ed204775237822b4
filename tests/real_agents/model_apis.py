"""The four model APIs that the agents speak: where the prompt is, and how a reply is spelled."""

import json
import uuid
from dataclasses import dataclass, field

CHUNK_CHARACTERS = 12
# Marks the place in a stream where its text is out but the reply has not ended.
PAUSE = object()


@dataclass(frozen=True)
class Say:
    """The model's final answer."""

    text: str


@dataclass(frozen=True)
class Call:
    """The model calls a tool, after a line of narration that must never reach Review."""

    tool: str
    arguments: dict
    extra: dict = field(default_factory=dict)
    text: str = "Let me check."


def fresh_id(prefix):
    return f"{prefix}_{uuid.uuid4().hex[:16]}"


def chunks(text):
    return [text[at : at + CHUNK_CHARACTERS] for at in range(0, len(text), CHUNK_CHARACTERS)]


def user_text(messages, key):
    """Everything the user said, in order. Tool results carry no `text` and so drop out."""
    said = []
    for message in messages:
        if message.get("role") == "user":
            content = message.get(key) or []
            parts = [{"text": content}] if isinstance(content, str) else content
            said += [part.get("text") or "" for part in parts]
    return "\n".join(said)


class Anthropic:
    """`POST /v1/messages`, for Claude Code."""

    def prompts(self, request):
        return user_text(request["messages"], "content")

    def whole(self, text):
        content = [{"type": "text", "text": text}]
        return {**self._message(), "content": content, "stop_reason": "end_turn"}

    def stream(self, step):
        yield {"type": "message_start", "message": self._message()}
        deltas = [{"type": "text_delta", "text": chunk} for chunk in chunks(step.text)]
        yield from self._block(0, {"type": "text", "text": ""}, [*deltas, PAUSE])
        if isinstance(step, Call):
            block = {"type": "tool_use", "id": fresh_id("toolu"), "name": step.tool, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
            yield from self._block(1, block, [delta])
        stop = {"stop_reason": "tool_use" if isinstance(step, Call) else "end_turn"}
        yield {"type": "message_delta", "delta": stop, "usage": {"output_tokens": 5}}
        yield {"type": "message_stop"}

    def _message(self):
        usage = {"input_tokens": 10, "output_tokens": 0}
        identity = {"id": fresh_id("msg"), "type": "message", "role": "assistant", "model": "mock"}
        return {**identity, "content": [], "usage": usage}

    def _block(self, index, block, deltas):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        for delta in deltas:
            event = {"type": "content_block_delta", "index": index, "delta": delta}
            yield PAUSE if delta is PAUSE else event
        yield {"type": "content_block_stop", "index": index}


class Responses:
    """`POST /v1/responses`, for Codex."""

    def prompts(self, request):
        return user_text(request["input"], "content")

    def stream(self, step):
        response = {"id": fresh_id("resp")}
        message = {"type": "message", "role": "assistant", "id": fresh_id("msg"), "content": []}
        yield {"type": "response.created", "response": response}
        yield {"type": "response.output_item.added", "item": message}
        for chunk in chunks(step.text):
            yield {"type": "response.output_text.delta", "delta": chunk}
        yield PAUSE
        content = [{"type": "output_text", "text": step.text}]
        yield {"type": "response.output_item.done", "item": {**message, "content": content}}
        if isinstance(step, Call):
            call = {"type": "function_call", "call_id": fresh_id("call"), "name": step.tool}
            call |= {"arguments": json.dumps(step.arguments), **step.extra}
            yield {"type": "response.output_item.done", "item": call}
        usage = {"input_tokens": 10, "output_tokens": 5, "total_tokens": 15}
        yield {"type": "response.completed", "response": {**response, "usage": usage}}


class Gemini:
    """`POST /v1beta/models/<model>:streamGenerateContent`, for Gemini CLI."""

    def prompts(self, request):
        return user_text(request["contents"], "parts")

    def whole(self, text):
        usage = {"promptTokenCount": 10, "candidatesTokenCount": 5, "totalTokenCount": 15}
        return {**self._part({"text": text}, finishReason="STOP"), "usageMetadata": usage}

    def stream(self, step):
        for chunk in chunks(step.text):
            yield self._part({"text": chunk})
        yield PAUSE
        if isinstance(step, Call):
            yield self._part({"functionCall": {"name": step.tool, "args": step.arguments}})
        yield self.whole("")

    def _part(self, part, **more):
        return {"candidates": [{"content": {"role": "model", "parts": [part]}, "index": 0, **more}]}


class ChatCompletions:
    """`POST /v1/chat/completions`, for OpenCode, Pi, Oh My Pi, Hermes and Kimi."""

    def prompts(self, request):
        return user_text(request["messages"], "content")

    def whole(self, text):
        choice = {"message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
        return self._reply(fresh_id("cmpl"), "chat.completion", choice)

    def stream(self, step):
        reply_id = fresh_id("cmpl")

        def event(delta, finish_reason=None):
            choice = {"delta": delta, "finish_reason": finish_reason}
            return self._reply(reply_id, "chat.completion.chunk", choice)

        for chunk in chunks(step.text):
            yield event({"role": "assistant", "content": chunk})
        yield PAUSE
        if isinstance(step, Call):
            function = {"name": step.tool, "arguments": json.dumps(step.arguments)}
            call = {"index": 0, "id": fresh_id("call"), "type": "function", "function": function}
            yield event({"tool_calls": [call]})
        yield event({}, "tool_calls" if isinstance(step, Call) else "stop")
        yield "[DONE]"

    def _reply(self, reply_id, kind, choice):
        reply = {"id": reply_id, "object": kind, "created": 1, "model": "mock"}
        reply["choices"] = [{"index": 0, **choice}]
        if choice["finish_reason"]:
            reply["usage"] = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
        return reply


APIS_BY_PATH_ENDING = {
    "/messages": Anthropic(),
    "/responses": Responses(),
    ":streamGenerateContent": Gemini(),
    ":generateContent": Gemini(),
    "/chat/completions": ChatCompletions(),
}
