"""One command's view of a tab: its documents, the elements in them, and patience for both."""

import asyncio
import itertools
import json
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from vibelink_tui.browser import in_page, refs
from vibelink_tui.browser.console import describe_exception
from vibelink_tui.browser.failures import PageChanged
from vibelink_tui.browser.frames import Frame
from vibelink_tui.browser.policy import Policy
from vibelink_tui.browser.refs import Document, Node
from vibelink_tui.browser.tab import BrowserTab
from vibelink_tui.browser.tree import item_of
from vibelink_tui.wire.errors import (
    Ambiguous,
    Conflict,
    Denied,
    InvalidArguments,
    NotFound,
    VibeLinkError,
)

T = TypeVar("T")

_RETRY_SECONDS = (0.02, 0.05, 0.1, 0.1, 0.2)
_HELPER_MODULES = (
    "elements",
    "reaction",
    "forms",
    "pointer",
    "gestures",
    "reading",
    "clickables",
    "plain",
)
_CALL_HELPER = "function (name, ...values) { return this[name](...values); }"
_WITH_NODE_IDS = {
    "serializationOptions": {
        "serialization": "deep",
        "maxDepth": 1,
        "additionalParameters": {"maxNodeDepth": 0},
    }
}
_SAME_NODE = "weakLocalObjectReference"
_object_groups = itertools.count()


class NotReady(Conflict):
    """The element cannot take this input yet: it is hidden, disabled or covered."""


class Rejected(Conflict):
    """The page got the input, and did not take it. Trying again would do no better."""


class NoMatch(NotFound):
    """Nothing in the page matches yet."""


@dataclass(frozen=True)
class Locator:
    ref: str | None = None
    selector: str | None = None

    def __post_init__(self) -> None:
        if (self.ref is None) == (self.selector is None):
            raise InvalidArguments("Name one element, with either --ref e12 or --selector CSS.")

    @classmethod
    def optional(cls, ref: str | None, selector: str | None) -> "Locator | None":
        return None if ref is None and selector is None else cls(ref, selector)

    def __str__(self) -> str:
        return self.ref or json.dumps(self.selector, ensure_ascii=False)


@dataclass(frozen=True)
class Element:
    document: Document
    object_id: str


class NodeFacts(NamedTuple):
    backend_id: int
    has_shadow: bool


class Page:
    def __init__(self, tab: BrowserTab, policy: Policy, give_up_at: float, deadline: float) -> None:
        """Both are loop times: when `persist` stops trying, and when all waiting must."""
        self.deadline = deadline
        self.tab = tab
        self.policy = policy
        self.touched: str | None = None
        """The element that the command acted on, in a few words."""
        self.warnings: list[str] = []
        """What the agent should know, although the command succeeded."""
        self.caught_up = False
        """Whether the page is known to have run what the input queued."""
        self.expects_download = False
        self.began_at = time.time()
        self._give_up_at = give_up_at
        self._group = f"vibelink-{next(_object_groups)}"
        self._loads_before = tab.loads
        self._sessions_used: set[str | None] = set()

    @property
    def patience(self) -> float:
        return self._give_up_at - asyncio.get_running_loop().time()

    @property
    def began_loading(self) -> bool:
        """Whether a navigation has started since `mark`, or since the command did."""
        return self.tab.loads > self._loads_before

    def mark(self) -> None:
        self._loads_before = self.tab.loads

    def release(self) -> None:
        """Let the page collect the nodes that this command held."""
        for session in self._sessions_used:
            self.tab.post("Runtime.releaseObjectGroup", session, objectGroup=self._group)

    async def persist(self, attempt: Callable[[], Awaitable[T]]) -> T:
        """Repeat `attempt` while the page is not ready for it, and then raise its last reason."""
        delays = itertools.chain(_RETRY_SECONDS, itertools.repeat(_RETRY_SECONDS[-1]))
        while True:
            try:
                return await attempt()
            except (NotReady, NoMatch, PageChanged):
                delay = next(delays)
                if delay > self.patience:
                    raise
                await asyncio.sleep(delay)

    async def main_document(self) -> Document:
        document = (await self.tab.documents())[0]
        self.policy.check(document.url)
        return document

    async def top_document(self) -> Document:
        """The main document, to `ask` at once. Its URL may be old. If it has gone, asking fails."""
        known = self.tab.known_document
        return (
            known if known and not self.policy.objection(known.url) else await self.main_document()
        )

    async def documents(self) -> AsyncIterator[Document]:
        """Every document that agents may use, the main one first."""
        async for document in self.all_documents():
            if self.policy.objection(document.url) is None:
                yield document

    async def all_documents(self) -> AsyncIterator[Document]:
        local = await self.tab.documents()
        self.policy.check(local[0].url)
        for document in local:
            yield document
        for session in list(self.tab.frame_sessions.values()):
            with suppress(PageChanged):
                for document in await self.tab.documents(session):
                    yield document

    async def check_no_denied_frame(self) -> None:
        """For what goes by pixels, and so cannot keep out of one frame."""
        async for document in self.all_documents():
            if document.url.startswith("http") and (
                objection := self.policy.objection(document.url)
            ):
                raise Denied(f"A frame in this page cannot be shown or used: {objection}")

    async def document_of(self, frame_id: str | None) -> Document:
        async for document in self.all_documents():
            if document.frame_id == frame_id:
                return document
        raise PageChanged("The frame has gone. Try again.")

    async def locate(self, locator: Locator, *, only: bool = False) -> Element:
        """The element that `locator` names now. With `only`, it must be the one visible match."""
        if locator.ref is not None:
            element = await self._by_ref(locator.ref)
            if only and await self._was_reused(self.tab.refs.node(locator.ref), element):
                raise refs.stale(locator.ref)
            return element
        searched = []
        async for document in self.documents():
            if found := await self.ask_for_element(document, "findVisible", locator.selector, only):
                return found
            searched.append(document)
        for document in searched:
            if found := await self.ask_for_element(document, "nth", locator.selector, 0):
                return found
        raise NoMatch(f"No element matches {locator}. `vibelink browser snapshot` shows the page.")

    async def ask_about(
        self, locator: Locator, name: str, *values: object, only: bool = True
    ) -> tuple[Document, Any]:
        """Call a function of `in_page` on the element that `locator` names."""
        # Most selectors match in the main document, where all this takes one round trip.
        if locator.selector is not None:
            document = await self.top_document()
            with suppress(PageChanged):
                if found := await self.ask(
                    document, "withVisible", locator.selector, only, name, *values
                ):
                    return document, found.get("value")
        element = await self.locate(locator, only=only)
        return element.document, await self.ask(element.document, name, element, *values)

    async def unless_leaving(self, work: Awaitable[T]) -> T:
        """Chrome holds calls back while a page is being left, for as long as the next one takes."""
        working = asyncio.ensure_future(work)
        leaving = asyncio.ensure_future(self.tab.until(lambda: self.began_loading))
        try:
            done, _ = await asyncio.wait((working, leaving), return_when=asyncio.FIRST_COMPLETED)
        finally:
            working.cancel()
            leaving.cancel()
        if working in done:
            if leaving in done:
                leaving.exception()
            return working.result()
        leaving.result()
        raise PageChanged("The page is being left.")

    async def ask(self, document: Document, name: str, *values: object) -> Any:
        """Call a function of `in_page`. The values travel as data, never as source text."""
        return (await self._invoke(document, name, values, by_value=True)).get("value")

    async def ask_for_element(
        self, document: Document, name: str, *values: object
    ) -> Element | None:
        found = await self._invoke(document, name, values, by_value=False)
        return Element(document, found["objectId"]) if "objectId" in found else None

    async def ask_for_nodes(self, document: Document, name: str, *values: object) -> list[Any]:
        """The list that a function gives, with each node in it as its `NodeFacts`."""
        found = await self._invoke(document, name, values, by_value=False, options=_WITH_NODE_IDS)
        entries = found["deepSerializedValue"]["value"]
        # A node that is in the list twice is described only once.
        described = {each.get(_SAME_NODE): each for each in entries if "value" in each}
        whole = (described[each[_SAME_NODE]] if _SAME_NODE in each else each for each in entries)
        return [
            NodeFacts(each["value"]["backendNodeId"], bool(each["value"].get("shadowRoot")))
            if each["type"] == "node"
            else each.get("value")
            for each in whole
        ]

    async def element_of(self, node: Node) -> Element:
        world, _ = await self._helper(node.document)
        self._sessions_used.add(node.document.session)
        resolved = await self.tab.call(
            "DOM.resolveNode",
            node.document.session,
            backendNodeId=node.backend_id,
            executionContextId=world,
            objectGroup=self._group,
        )
        if "objectId" not in resolved["object"]:
            raise PageChanged("The element has gone. Try again.")
        return Element(node.document, resolved["object"]["objectId"])

    async def node_of(self, element: Element) -> Node:
        described = await self.tab.call(
            "DOM.describeNode", element.document.session, objectId=element.object_id
        )
        return Node(element.document, described["node"]["backendNodeId"])

    async def frame_inside(self, node: Node) -> str | None:
        """The id of the frame that `node` holds, if it is an iframe."""
        described = await self.tab.call(
            "DOM.describeNode", node.document.session, backendNodeId=node.backend_id
        )
        frame_id: str | None = described["node"].get("frameId")
        return None if frame_id == node.document.frame_id else frame_id

    async def _by_ref(self, ref: str) -> Element:
        node = self.tab.refs.node(ref)
        element = None
        with suppress(PageChanged):
            element = await self.ask_for_element(
                node.document, "living", await self.element_of(node)
            )
            # Node ids start again in each process. Checking the document last leaves no moment in
            # which a new page could have taken this one's place unseen.
            if node.document not in await self.tab.documents(node.document.session):
                element = None
        if element is None:
            raise refs.stale(ref)
        self.policy.check(node.document.url)
        return element

    async def _was_reused(self, node: Node, element: Element) -> bool:
        # The page's own words are quick to get, and Chrome's name for it only has to confirm them.
        differs = self.tab.refs.shown_for_another
        if not differs(node, await self.ask(node.document, "words", element)):
            return False
        return differs(node, (await item_of(self.tab, node.document, element.object_id)).name)

    async def _invoke(
        self,
        document: Document,
        name: str,
        values: tuple[object, ...],
        *,
        by_value: bool,
        options: Frame | None = None,
    ) -> Frame:
        _, helper = await self._helper(document)
        if not by_value:
            self._sessions_used.add(document.session)
        try:
            reply = await self.tab.call(
                "Runtime.callFunctionOn",
                document.session,
                objectId=helper,
                functionDeclaration=_CALL_HELPER,
                arguments=[_argument(value) for value in (name, *values)],
                returnByValue=by_value,
                awaitPromise=True,
                objectGroup=self._group,
                **(options or {}),
            )
        except PageChanged:
            self.tab.helpers.pop(document, None)
            raise
        if "exceptionDetails" in reply:
            raise _objection(describe_exception(reply["exceptionDetails"]))
        result: Frame = reply["result"]
        return result

    async def _helper(self, document: Document) -> tuple[int, str]:
        # In an isolated world, the page's own scripts can neither see the helper nor mislead it.
        if document not in self.tab.helpers:
            world = await self.tab.call(
                "Page.createIsolatedWorld",
                document.session,
                frameId=document.frame_id,
                worldName="VibeLink",
            )
            world_id = world["executionContextId"]
            helper = await self.tab.call(
                "Runtime.evaluate",
                document.session,
                expression=in_page.source(*_HELPER_MODULES),
                contextId=world_id,
            )
            self.tab.helpers[document] = (world_id, helper["result"]["objectId"])
        return self.tab.helpers[document]


_OBJECTIONS: dict[str, type[VibeLinkError]] = {
    "NotReady": NotReady,
    "NoMatch": NoMatch,
    "Rejected": Rejected,
    "Invalid": InvalidArguments,
    "Denied": Denied,
    "Ambiguous": Ambiguous,
}


def _objection(thrown: str) -> VibeLinkError:
    """`in_page` refuses by throwing a string, "Kind: message"."""
    kind, _, message = thrown.partition(": ")
    if kind in _OBJECTIONS:
        return _OBJECTIONS[kind](message)
    return Conflict(f"The page could not be read: {thrown[:300]}")


def _argument(value: object) -> Frame:
    return {"objectId": value.object_id} if isinstance(value, Element) else {"value": value}
