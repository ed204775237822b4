// Finding elements, and what the other modules need to know about one.

export const CONTROLS =
  "a[href], button, input, label, select, summary, textarea, [role=button], [role=link], " +
  "[role=checkbox], [role=radio], [role=switch], [role=menuitem], [role=option], [role=tab]";
const SLIVER_PIXELS = 4;

/** @type {(kind: string, message: string) => never} page.py has an error for each kind. */
export const refuse = (kind, message) => {
  throw `${kind}: ${message}`;
};

/** @param {string} text */
export const squeeze = (text) => text.replace(/\s+/g, " ").trim();

/** @type {(milliseconds?: number) => Promise<void>} With none, until what is queued has run. */
export const pause = (milliseconds = 0) => new Promise((done) => setTimeout(done, milliseconds));

/** @type {(element: any) => string} What it is labelled or says, but never what was typed in it. */
export const words = (element) => {
  const typedInto = element.isContentEditable || element.matches("textarea, select");
  const label = element.ariaLabel || element.labels?.[0]?.innerText;
  return squeeze((label || (!typedInto && element.innerText) || "").slice(0, 500));
};

/** @param {Element} element */
export const describe = (element) => {
  const id = element.getAttribute("id")?.slice(0, 40);
  const tag = id ? `${element.localName}#${id}` : element.localName;
  const text = words(element).slice(0, 40);
  return text ? `${tag} ${JSON.stringify(text)}` : tag;
};

/** @type {(element: Element) => Generator<Element>} The element and all that it is drawn in. */
export const lineage = function* (element) {
  /** @type {any} */
  let node = element;
  for (; node; node = node.assignedSlot ?? node.parentNode ?? node.host) {
    if (node instanceof Element) yield node;
  }
};

/** @type {(root?: ParentNode) => Generator<ParentNode>} */
export const roots = function* (root = document) {
  yield root;
  // Every selector comes through here, and a walker takes a fraction of an iterator's time.
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
  while (walker.nextNode()) {
    const { shadowRoot } = /** @type {Element} */ (walker.currentNode);
    if (shadowRoot) yield* roots(shadowRoot);
  }
};

/** @param {string} selector */
const matches = (selector) => {
  try {
    return [...roots()].flatMap((root) => [...root.querySelectorAll(selector)]);
  } catch {
    return refuse("Invalid", `${JSON.stringify(selector)} is not a valid CSS selector.`);
  }
};

/** @type {(element: Element) => DOMRect[]} */
export const boxes = (element) => {
  const own = [...element.getClientRects()].filter(({ width, height }) => width && height);
  return own.length > 0 ? own : [...element.children].flatMap(boxes);
};

/** @param {Element} element */
export const isVisible = (element) =>
  getComputedStyle(element).visibility === "visible" &&
  (element.checkVisibility() || getComputedStyle(element).display === "contents") &&
  boxes(element).length > 0;

/** @param {Element} element */
export const isSliver = (element) => {
  const { width, height } = element.getBoundingClientRect();
  return Math.min(width, height) <= SLIVER_PIXELS;
};

/**
 * Code editors, terminals, sliders and styled lists take their keys in a field that cannot be seen,
 * and draw a skin of their own over it.
 * @param {any} element
 */
export const isUnderSkin = (element) => {
  if (!(element.matches("input, textarea, select") || element.editContext)) return false;
  const { opacity, clip, clipPath, zIndex } = getComputedStyle(element);
  const unseen = opacity === "0" || clip !== "auto" || clipPath !== "none" || Number(zIndex) < 0;
  return isRendered(element) && (unseen || isSliver(element));
};

/** @type {(element: Element) => boolean} Even if it has no size, it can have the focus. */
export const isRendered = (element) => element.checkVisibility({ visibilityProperty: true });

/** @type {(element: Element) => any} The control that a label stands for, or else the element. */
export const control = (element) =>
  (element instanceof HTMLLabelElement && element.control) || element;

/** @param {Element} element */
export const isEnabled = (element) =>
  !control(element).matches(":disabled") &&
  ![...lineage(element)].some((each) => each.matches("button:disabled, [aria-disabled=true]"));

/** @type {(selector: string) => number} */
export const count = (selector) => matches(selector).length;

/** @type {(selector: string, index: number) => Element | undefined} */
export const nth = (selector, index) => matches(selector)[index];

/** @type {(selector: string, mustBeTheOnly: boolean) => Element | undefined} */
export const findVisible = (selector, mustBeTheOnly) => {
  const visible = matches(selector).filter(isVisible);
  if (mustBeTheOnly && visible.length > 1) {
    const advice = "Narrow it, or use a ref from `vibelink browser find`.";
    refuse("Ambiguous", `The selector matches ${visible.length} visible elements. ${advice}`);
  }
  return visible[0];
};

/**
 * Find an element and call another of these functions on it, in one round trip.
 * @this {any}
 * @param {string} selector
 * @param {boolean} mustBeTheOnly
 * @param {string} name
 * @param {unknown[]} values
 */
export const withVisible = async function (selector, mustBeTheOnly, name, ...values) {
  const element = findVisible(selector, mustBeTheOnly);
  return element && { value: await this[name](element, ...values) };
};

/** @param {any} node A node from a snapshot, which may be text or generated content. */
export const living = (node) => {
  const element = node instanceof Element ? node : (node.parentElement ?? node.parentNode?.host);
  return node.isConnected ? element : undefined;
};
