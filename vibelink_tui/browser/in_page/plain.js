// The parts of a page that are plain HTML, described as Chrome's accessibility tree would describe
// them. Whatever is in any doubt is left to Chrome, and so is everything around it.

/**
 * @typedef {object} Part
 * @property {Node} node
 * @property {string} role
 * @property {string} name
 * @property {string | null} says What it adds to the name of a link, heading or cell, if known.
 * @property {Part[]} parts
 * @property {string} [value]
 * @property {string[]} [states]
 */

const MAX_NODES = 12_000;
const MAX_LABEL = 120;
const MAX_TEXT = 2000;
/** @type {Record<string, string | undefined>} */
const ROLES = {
  a: "link",
  article: "article",
  b: "generic",
  br: "LineBreak",
  button: "button",
  code: "code",
  div: "generic",
  em: "emphasis",
  i: "generic",
  img: "image",
  label: "LabelText",
  li: "listitem",
  nav: "navigation",
  ol: "list",
  p: "paragraph",
  small: "generic",
  span: "generic",
  strong: "strong",
  td: "cell",
  tr: "row",
  ul: "list",
  ...Object.fromEntries([1, 2, 3, 4, 5, 6].map((level) => [`h${level}`, "heading"])),
};
/** @type {Record<string, string | undefined>} */
const INPUT_ROLES = {
  checkbox: "checkbox",
  email: "textbox",
  search: "searchbox",
  text: "textbox",
};
/** @type {Record<string, RegExp | undefined>} */
const PARENTS = { li: /^[ou]l$/, td: /^tr$/ };
const WORDING = new Set(["text", "generic", "code", "emphasis", "strong", "image", "LineBreak"]);
const HARMLESS =
  /^(alt|checked|class|data-.*|for|height|href|id|name|on.*|placeholder|rel|src|style|target|type|value|width)$/;
/** These change what their descendants are. */
const OVERRULING =
  "canvas, select, svg, [aria-disabled], [contenteditable], [role]:not([role=main], " +
  "[role=region], [role=navigation], [role=dialog], [role=tabpanel], [role=group])";

/** @type {(element: Element, style: CSSStyleDeclaration) => boolean} */
const looksPlain = (element, style) =>
  style.visibility === "visible" &&
  style.display !== "contents" &&
  style.textTransform === "none" &&
  style.contentVisibility === "visible" &&
  !/auto|scroll/.test(style.overflow) &&
  style.getPropertyValue("interactivity") !== "inert" &&
  getComputedStyle(element, "::before").content === "none" &&
  getComputedStyle(element, "::after").content === "none";

/** @type {(parts: Part[]) => string | null} */
const saidBy = (parts) =>
  parts.some(({ says }) => says === null) ? null : parts.map(({ says }) => says).join("");

/** @type {(parts: Part[]) => boolean} */
const isWording = (parts) => parts.every((part) => WORDING.has(part.role) && isWording(part.parts));

/** @type {(input: HTMLInputElement, labels: Element[]) => Partial<Part> | null} */
const describeInput = (input, [label, ...more]) => {
  const role = INPUT_ROLES[input.type];
  const onlyText = (/** @type {Node} */ each) => each === input || each instanceof Text;
  const labelIsPlain =
    !label ||
    (label.checkVisibility({ visibilityProperty: true }) &&
      [...label.childNodes].every(onlyText) &&
      label.getAttributeNames().every((name) => HARMLESS.test(name)) &&
      looksPlain(label, getComputedStyle(label)));
  if (!role || more.length > 0 || !labelIsPlain || !input.matches(":valid:not(:indeterminate)")) {
    return null;
  }
  const labelled = [...(label?.childNodes ?? [])].map((each) => each.nodeValue ?? " ").join("");
  const name = input.ariaLabel?.trim() || labelled.trim();
  if (label && !name) return null;
  if (role === "checkbox") return { role, name, states: input.checked ? ["checked"] : [] };
  return { role, name: name || input.placeholder, value: input.value };
};

/** @type {(element: any, role: string, parts: Part[]) => Partial<Part> | null} */
const describeElement = (element, role, parts) => {
  const says = saidBy(parts);
  switch (role) {
    case "link":
    case "button": {
      const name = element.ariaLabel?.trim() || says?.trim();
      const isControl = role === "button" || element.hasAttribute("href");
      const fits = name && name.length <= MAX_LABEL && isWording(parts);
      return isControl && fits ? { name, says: element.ariaLabel ? null : says, parts: [] } : null;
    }
    case "heading":
      return says === null ? null : { name: says, states: [`level=${element.localName[1]}`] };
    case "cell":
      return says === null ? null : { name: says, says: null };
    case "image":
      return element.alt.trim() ? { name: element.alt, says: ` ${element.alt} ` } : null;
    case "LineBreak":
      return { says: " " };
    case "LabelText":
      // Chrome leaves out the words of a label that only names a checkbox.
      return /checkbox|radio/.test(element.control?.type) ? null : {};
    default: {
      const wording = WORDING.has(role) || role === "paragraph";
      return wording && !parts.some((part) => part.role === "image") ? { says } : {};
    }
  }
};

/** @param {Element} root */
const findPlain = (root) => {
  // Each input's own `labels` would search the whole page again.
  /** @type {Map<Element, Element[]>} */
  const labels = new Map();
  for (const label of document.querySelectorAll("label")) {
    if (label.control) labels.set(label.control, [...(labels.get(label.control) ?? []), label]);
  }
  const owned = new Set(
    [...document.querySelectorAll("[aria-owns]")].flatMap((owner) =>
      `${owner.getAttribute("aria-owns")}`.split(/\s+/),
    ),
  );
  /** @type {Part[]} */
  const largest = [];
  let room = MAX_NODES;

  /** @type {(element: Element, style: CSSStyleDeclaration, parts: Part[]) => Part | null} */
  const partOf = (element, style, parts) => {
    const tag = element.localName;
    const named = tag === "a" || tag === "button" || tag === "input";
    const plain =
      (tag === "input" || Object.hasOwn(ROLES, tag)) &&
      element.getAttributeNames().every((n) => HARMLESS.test(n) || (named && n === "aria-label")) &&
      element !== document.activeElement &&
      !(element.id && owned.has(element.id)) &&
      !(named && element.matches(":disabled")) &&
      !(tag === "button" && labels.has(element)) &&
      PARENTS[tag]?.test(element.parentElement?.localName ?? "") !== false &&
      looksPlain(element, style);
    if (!plain) return null;
    const role = ROLES[tag] ?? "";
    const own =
      element instanceof HTMLInputElement
        ? describeInput(element, labels.get(element) ?? [])
        : describeElement(element, role, parts);
    if (own === null) return null;
    const part = { node: element, role, name: "", says: null, parts, ...own };
    if (part.says !== null && style.display !== "inline") part.says = ` ${part.says} `;
    return part;
  };

  /** @type {(element: Element) => Part | null | undefined} Undefined if it is not shown. */
  const visit = (element) => {
    const style = getComputedStyle(element);
    if (style.display === "none") return undefined;
    if (--room < 0 || element.shadowRoot || element.matches(OVERRULING)) return null;
    /** @type {Part[]} */
    const parts = [];
    let sure = true;
    for (let node = element.firstChild; node; node = node.nextSibling) {
      if (node instanceof Text) {
        parts.push({ node, role: "text", name: node.data, says: node.data, parts: [] });
      } else if (node instanceof Element) {
        const part = visit(node);
        if (part) parts.push(part);
        sure &&= part !== null;
      }
    }
    const part = sure ? partOf(element, style, parts) : null;
    if (!part) for (const each of parts) if (each.parts.length > 0) largest.push(each);
    return part;
  };

  const whole = root.parentElement?.closest(OVERRULING) ? null : visit(root);
  return whole ? [whole] : largest;
};

/** @type {WeakMap<Node, number>} Chrome's id of each node. Asking for them takes most of the time. */
const ids = new WeakMap();
/** @type {Node[]} */
let asked = [];

/**
 * First a table in JSON, with a row for each node: its id, role, name, value, states and number of
 * children. Children come before their parent. Then the nodes of the rows that have no id.
 * @type {(root?: Element | null) => unknown[]}
 */
export const plainParts = (root) => {
  /** @type {unknown[]} */
  const rows = [];
  asked = [];
  /** @param {Part} part */
  const list = ({ node, role, name, value = "", states = [], parts }) => {
    const shown = parts.filter((each) => each.role !== "text" || each.name.trim());
    shown.forEach(list);
    const id = ids.get(node) ?? null;
    rows.push([id, role, name.slice(0, MAX_TEXT), value.slice(0, MAX_TEXT), states, shown.length]);
    if (id === null) asked.push(node);
  };
  if (document.designMode === "off") findPlain(root ?? document.documentElement).forEach(list);
  return [JSON.stringify(rows), ...asked];
};

/** @type {(told: (number | null)[]) => void} For those nodes. With null, it is asked for again. */
export const rememberIds = (told) => {
  for (const [index, id] of told.entries()) if (id) ids.set(asked[index], id);
  asked = [];
};
