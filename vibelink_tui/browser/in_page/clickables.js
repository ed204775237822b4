// Cards, rows and icons that take a click, although no role says so.

import { CONTROLS, isVisible, lineage, roots, words } from "./elements.js";

const HANDS = new Set(["pointer", "grab", "move"]);
const MAX_CLICKABLES = 1000;
// A listener on anything with more text than this is there to hear the clicks on its parts.
const MAX_LISTENER_TEXT = 200;

/** @type {(element: Element | null | undefined) => boolean} */
const showsHand = (element) => Boolean(element && HANDS.has(getComputedStyle(element).cursor));

/** @type {(element: Element) => boolean} Such as the page behind a modal dialog. */
const isShutOut = (element) =>
  [...lineage(element)].some(
    (each) =>
      each.matches("[inert]") ||
      (each.ariaHidden === "true" && (each !== element || words(each).length > 2)),
  );

/** @type {(element: Element) => boolean} */
const isWithinReach = (element) => {
  const modal = document.querySelector("dialog:modal");
  const behindModal = modal !== null && ![...lineage(element)].includes(modal);
  return isVisible(element) && !behindModal && !isShutOut(element);
};

/** @type {(element: Element) => boolean} */
const isInControl = (element) => [...lineage(element)].some((each) => each.matches(CONTROLS));

/** @type {(element: any) => boolean} */
const looksClickable = (element) => {
  // The label of a hidden input is all that there is to click.
  if (element.matches(CONTROLS)) return element.control?.checkVisibility() === false;
  const parent = element.assignedSlot ?? element.parentElement ?? element.parentNode.host;
  const invites = showsHand(element) ? !showsHand(parent) : element.matches("[draggable=true]");
  return invites && !isInControl(element);
};

/** @type {(element: Element) => string} An icon has no words, but its author called it something. */
const nameOf = (element) => {
  const inner = element.querySelector("[alt], [aria-label], [data-testid], title");
  const hints = [element, inner].flatMap((each) =>
    ["title", "alt", "aria-label", "data-testid", "id", "class"].map((name) =>
      each?.getAttribute(name),
    ),
  );
  const title = inner?.localName === "title" && inner.textContent;
  return words(element) || title || hints.find(Boolean) || element.localName;
};

/** @type {(element: Element) => Node | null} The first thing in it or after it that has a line. */
const landmark = (element) => {
  const walker = document.createTreeWalker(element.getRootNode());
  walker.currentNode = element;
  while (walker.nextNode()) {
    /** @type {any} */
    const node = walker.currentNode;
    const shown = node.data?.trim() ? node.parentElement : node.matches?.(CONTROLS) && node;
    if (shown?.checkVisibility?.()) return node;
  }
  return null;
};

/** @returns {unknown[]} For each that looks clickable, in turn: it, its landmark and its name. */
export const clickables = () =>
  [...roots()]
    .flatMap((root) => [...root.querySelectorAll(root === document ? "body *" : "*")])
    .filter((each) => looksClickable(each) && isWithinReach(each))
    .slice(0, MAX_CLICKABLES)
    .flatMap((each) => [each, landmark(each), nameOf(each)]);

/** @type {(element: any) => string | undefined} Its name, if it hears clicks for its own sake. */
export const listenerName = (element) => {
  if (!(element instanceof Element) || element.matches("html, body, [onclick='']"))
    return undefined;
  const holdsOthers = !element.matches("tr, li") && element.querySelector(`${CONTROLS}, tr, li`);
  const relays = holdsOthers || element.textContent.length > MAX_LISTENER_TEXT;
  return relays || isInControl(element) || !isWithinReach(element) ? undefined : nameOf(element);
};
