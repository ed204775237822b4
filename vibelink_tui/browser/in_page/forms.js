// Focusing and filling fields, choosing options and giving files.

import {
  control,
  count,
  describe,
  isEnabled,
  isRendered,
  isUnderSkin,
  lineage,
  nth,
  pause,
  refuse,
  roots,
  squeeze,
} from "./elements.js";
import { catchUp, watchReaction } from "./reaction.js";

const TYPED_INPUTS = ["text", "search", "url", "tel", "email", "password", "number"];
const PICKED_INPUTS = ["date", "time", "datetime-local", "month", "week", "color", "range"];
/** @type {Record<string, string>} */
const EXAMPLES = {
  color: "#ff8800",
  date: "2030-01-31",
  "datetime-local": "2030-01-31T14:30",
  month: "2030-01",
  number: "1.5",
  range: "50, within its range and on one of its steps",
  time: "14:30",
  week: "2030-W05",
};

// The rest of a mask such as 555-1___: blanks, and perhaps some punctuation.
const BLANKS = /^(?=.*_)[^\p{L}\p{N}]+$/u;
const SHOWN_CHARACTERS = 200;
// A page may show a new value, or throw it away, only after a round through its store or a timer.
const LATE_VALUE_MS = [20, 80, 200];

/** @type {{field: any, before: string, wanted: string}} The entry of text that is under way. */
let entry;
/** @type {HTMLOptionElement | null} The option that an arrow key has yet to reach. */
let awaited = null;

/** @param {Element} element */
const announce = (element) => {
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new Event("change", { bubbles: true }));
};

/** @type {(element: any, wanted: string[]) => HTMLOptionElement[]} */
const options = (element, wanted) => {
  if (!(element instanceof HTMLSelectElement)) {
    refuse("Invalid", `${describe(element)} is not a <select>. Click it, then click the option.`);
  }
  if (wanted.length > 1 && !element.multiple) {
    refuse("Invalid", `${describe(element)} takes only one value.`);
  }
  const all = [...element.options];
  return wanted.map((text) => {
    const option =
      all.find(({ value }) => value === text) ??
      all.find(({ label }) => squeeze(label) === squeeze(text));
    if (option === undefined) {
      const known = JSON.stringify(all.slice(0, 20).map(({ label }) => label));
      refuse("NoMatch", `There is no option ${JSON.stringify(text)}. The options: ${known}.`);
    }
    if (option.matches(":disabled")) refuse("NotReady", `${describe(option)} is disabled.`);
    return option;
  });
};

/** @type {(element: any) => any} Inside an editor, the outermost editable element has the focus. */
const holder = (element) =>
  element.isContentEditable && element.parentElement?.isContentEditable
    ? holder(element.parentElement)
    : element;

/** @param {Element} element */
const hasFocus = (element) => holder(element).getRootNode().activeElement === holder(element);

/** @param {any} element */
const takesText = (element) => {
  const typed = TYPED_INPUTS.includes(element.type) || PICKED_INPUTS.includes(element.type);
  const plain = element.localName === "textarea" || (element.localName === "input" && typed);
  return plain || element.isContentEditable || Boolean(element.editContext);
};

/** @type {(element: Element, forText: boolean) => any} It, or the one field that it wraps. */
const keyTaker = (element, forText) => {
  const own = control(element);
  if (takesText(own) || (!forText && (own.tabIndex >= 0 || own.hasAttribute("tabindex"))))
    return own;
  const inner = [...roots(element), ...(element.shadowRoot ? roots(element.shadowRoot) : [])]
    .flatMap((root) => [...root.querySelectorAll(":not([aria-hidden=true], [tabindex='-1'])")])
    .filter((each) => takesText(each) && holder(each) === each && isRendered(each));
  return inner.length === 1 ? inner[0] : own;
};

/** @type {(element: any) => boolean} A code editor, which keeps its text and caret to itself. */
const isEditor = (element) =>
  Boolean(element.editContext) || (element.ariaMultiLine === "true" && isUnderSkin(element));

/** @type {(element: any) => boolean} Whether what it holds is what was entered into it. */
const isReadable = (element) =>
  takesText(element) &&
  !element.editContext &&
  !(element.type === "textarea" && isUnderSkin(element));

/** @type {(element: any) => string} */
const heldBy = (element) => element.value ?? element.innerText;

/** @param {any} element */
const caretToEnd = (element) => {
  const { value, selectionStart: start, selectionEnd: end } = element;
  const atBlank = typeof start === "number" && start === end && BLANKS.test(value.slice(start));
  if (atBlank || isEditor(element)) return;
  if (element.isContentEditable) getSelection()?.selectAllChildren(element);
  else element.select?.();
  getSelection()?.modify("move", "forward", "documentboundary");
};

/**
 * Give an element the keyboard, as Tab would. It need not be uncovered, or have any size.
 * @type {(element: Element, forText: boolean) => Promise<Element>} The element that took it.
 */
export const focus = async (element, forText) => {
  const field = keyTaker(element, forText);
  const name = describe(field);
  if (forText && !takesText(field)) refuse("Invalid", `${name} is not a text field.`);
  if (forText && field.readOnly) refuse("NotReady", `${name} is read-only.`);
  if (!isRendered(field)) refuse("NotReady", `${name} is not visible.`);
  if (!isEnabled(field)) refuse("NotReady", `${name} is disabled.`);
  if (!hasFocus(field)) {
    // A mask moves the caret to its first blank on getting the focus, some only from the end.
    if (forText && typeof field.selectionStart === "number" && !isEditor(field)) {
      field.setSelectionRange(field.value.length, field.value.length);
    }
    watchReaction(field);
    holder(field).focus();
    if (!hasFocus(field)) refuse("NotReady", `${name} does not take the keyboard focus.`);
    await catchUp();
  }
  if (forText && hasFocus(field)) caretToEnd(field);
  return field;
};

/** @type {(element: Element) => Promise<{name: string, warning?: string}>} */
export const startPressing = async (element) => noteKeys(await focus(element, false), "");

/** @type {(element: Element, text: string) => Promise<{name: string, step: string}>} */
export const startFilling = async (element, text) => {
  const field = await focus(element, true);
  return { name: describe(field), step: prepareToFill(field, text) };
};

/**
 * Select what is in a focused field, so that typed text replaces it. A date, colour or range
 * takes no typed text, and is set here instead.
 * @param {any} element
 * @param {string} text
 * @returns {"insert" | "paste" | "done"} What is left to do.
 */
const prepareToFill = (element, text) => {
  if (!hasFocus(element)) {
    const taker = describe(focused() ?? document.body);
    refuse("NotReady", `${describe(element)} passes the keyboard focus on to ${taker}.`);
  }
  if (element.maxLength >= 0 && text.length > element.maxLength) {
    refuse("Invalid", `${describe(element)} takes at most ${element.maxLength} characters.`);
  }
  const picked = PICKED_INPUTS.includes(element.type);
  if (picked || element.type === "number") {
    const trial = Object.assign(element.cloneNode(), { value: text });
    // A browser drops what it cannot read; a range or a colour takes another value instead.
    const replaced =
      ["range", "color"].includes(element.type) && trial.value !== text.toLowerCase();
    if (replaced || (text && !trial.value)) {
      const form = `Write it like ${EXAMPLES[element.type]}.`;
      refuse(
        "Invalid",
        `That text is not a valid ${element.type} for ${describe(element)}. ${form}`,
      );
    }
  }
  noteKeys(element, text);
  if (picked) {
    element.value = text;
    entry.wanted = element.value;
    announce(element);
    return "done";
  }
  if (isEditor(element)) return "paste";
  if (element.isContentEditable) getSelection()?.selectAllChildren(element);
  else element.select();
  return "insert";
};

/**
 * Typed into an editor, code would be indented again and get a second closing bracket.
 * @type {() => boolean} Whether the editor took it.
 */
export const paste = () => {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", entry.wanted);
  const options = { clipboardData, bubbles: true, cancelable: true, composed: true };
  return !entry.field.dispatchEvent(new ClipboardEvent("paste", options));
};

/** @type {(element: any) => string} */
const quoteHeld = (element) =>
  element.type === "password" && element.value
    ? "other text"
    : JSON.stringify(heldBy(element).slice(0, SHOWN_CHARACTERS));

/** @type {(text: string) => string} Without what a mask would add. */
const bare = (text) => text.replace(/[^\p{L}\p{N}]/gu, "").toLowerCase();

/** The field of the entry, or the one that the page has drawn in its place. */
const fieldNow = () => {
  const { field } = entry;
  if (field.isConnected) return field;
  const key = ["id", "name", "aria-label"].find((name) => field.getAttribute(name));
  const twin = key && `${field.localName}[${key}="${CSS.escape(field.getAttribute(key))}"]`;
  return twin && count(twin) === 1 ? nth(twin, 0) : undefined;
};

/** @type {(isRight: (held: string) => boolean) => Promise<"kept" | "lost later" | "other">} */
const fateOfText = async (isRight) => {
  const mayChangeLater = await catchUp();
  const waits = [...LATE_VALUE_MS];
  let wasRight = false;
  for (let field = fieldNow(); field && isReadable(field); field = fieldNow()) {
    const held = heldBy(field);
    const right = isRight(squeeze(held));
    if (wasRight && !right) return "lost later";
    const settled = right ? !mayChangeLater : held && held !== entry.before;
    if (settled || waits.length === 0) return right ? "kept" : "other";
    wasRight = right;
    await pause(waits.shift());
  }
  return "kept";
};

const warnIfGone = () =>
  fieldNow() ? undefined : `The page then removed ${describe(entry.field)}. Check the result.`;

/** @type {() => Promise<string | undefined>} A warning, if the page reworded it. */
export const checkFilled = async () => {
  const { before, wanted } = entry;
  const fate = await fateOfText((held) => held === squeeze(wanted));
  if (fate === "kept") return warnIfGone();
  const element = fieldNow();
  const [name, held] = [describe(element), heldBy(element)];
  // A box that is emptied a moment later may well have sent its text.
  if (fate === "other" && (!held || (held === before && bare(held) !== bare(wanted)))) {
    const advice = "Check what it accepts, or try `type`.";
    refuse("Rejected", `${name} did not keep the text, and holds ${quoteHeld(element)}. ${advice}`);
  }
  return `The page changed the text: ${name} now holds ${quoteHeld(element)}.`;
};

/** @type {(named: Element, text: string) => {name: string, warning?: string}} */
const noteKeys = (named, text) => {
  const taker = focused() ?? document.body;
  const field = hasFocus(named) || [...lineage(taker)].includes(named) ? named : taker;
  entry = { field, before: heldBy(field) ?? "", wanted: text };
  watchReaction(field);
  const name = describe(field);
  if (field === named) return { name };
  return { name, warning: `${describe(named)} passed the keyboard focus on to ${name}.` };
};

/** @type {(element: Element, text: string) => Promise<{name: string, warning?: string}>} */
export const startTyping = async (element, text) => noteKeys(await focus(element, true), text);

/** @type {(text: string) => {name: string, isFrame: boolean} | undefined} Wherever the focus is. */
export const startAtFocus = (text) => {
  const field = focused() ?? (window === top ? undefined : document.body);
  return field
    ? { ...noteKeys(field, text), isFrame: field.matches("iframe, frame, object, embed") }
    : undefined;
};

/** @type {() => Promise<string | undefined>} A warning, if the text is not there. */
export const checkTyped = async () => {
  const { field, before, wanted } = entry;
  // A box for one digit passes the focus on.
  if (!wanted.trim() || (field.isConnected && !hasFocus(field))) {
    await catchUp();
    return undefined;
  }
  const arrived = (/** @type {string} */ held) =>
    held !== squeeze(before) && held.includes(squeeze(wanted));
  if ((await fateOfText(arrived)) === "kept") return warnIfGone();
  const element = fieldNow();
  const outcome = heldBy(element) === before ? "did not change, and still" : "now";
  return `${describe(element)} ${outcome} holds ${quoteHeld(element)}.`;
};

/** The element that has the keyboard, unless that is the page itself. */
export const focused = () => {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element === document.body && !document.body.isContentEditable ? undefined : element;
};

/** @type {(element: Element, wanted: string[], index: number) => Element} */
export const option = (element, wanted, index) => options(element, wanted)[index];

/**
 * Prepare to choose options. A drop-down's list is outside the page, where no input reaches, so
 * the choice is quietly moved next to the option and one real arrow key does the rest.
 * @param {HTMLSelectElement} element
 * @param {string[]} wanted
 * @returns {"click" | "ArrowDown" | "ArrowUp" | "done"} What is left to do.
 */
export const startSelecting = (element, wanted) => {
  const [option] = options(element, wanted);
  awaited = null;
  if (element.multiple || element.size > 1) return "click";
  if (option.selected) return "done";
  const usable = [...element.options].filter(
    (each) => !each.matches(":disabled") && getComputedStyle(each).display !== "none",
  );
  const index = usable.indexOf(option);
  const neighbour = usable[index - 1] ?? usable[index + 1];
  // On macOS the arrow keys open the list.
  if (index < 0 || neighbour === undefined || navigator.userAgent.includes("Macintosh")) {
    option.selected = true;
    announce(element);
    return "done";
  }
  neighbour.selected = true;
  awaited = option;
  element.addEventListener("input", () => (awaited = null), { capture: true, once: true });
  return index > 0 ? "ArrowDown" : "ArrowUp";
};

/**
 * The chosen values. If the page swallowed the arrow key, the choice is first made by script.
 * @type {(element: HTMLSelectElement) => string[]}
 */
export const finishSelecting = (element) => {
  if (awaited && !awaited.selected) {
    awaited.selected = true;
    announce(element);
  }
  return [...element.selectedOptions].map(({ value }) => value);
};

/** @type {(element: Element, files: number) => Element | undefined} */
export const fileInput = (element, files) => {
  const input = element.querySelector("input[type=file]") ?? control(element);
  if (input.type !== "file") return undefined;
  if (!isEnabled(input)) refuse("NotReady", `${describe(input)} is disabled.`);
  if (files > 1 && !input.multiple) refuse("Invalid", `${describe(input)} takes only one file.`);
  return input;
};

/** @type {(input: HTMLInputElement, files: {name: string, type: string, data: string}[]) => void} */
export const setFiles = (input, files) => {
  const transfer = new DataTransfer();
  for (const { name, type, data } of files) {
    const bytes = Uint8Array.from(atob(data), (character) => character.charCodeAt(0));
    transfer.items.add(new File([bytes], name, { type }));
  }
  input.files = transfer.files;
  announce(input);
};
