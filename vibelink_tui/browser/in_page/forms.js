// Focusing and filling fields, choosing options and giving files.

import { control, describe, isEnabled, refuse, squeeze } from "./elements.js";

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

/** @type {(element: any, caretToEnd: boolean) => void} */
export const focus = (element, caretToEnd) => {
  if (!hasFocus(element)) holder(element).focus();
  if (!hasFocus(element))
    refuse("NotReady", `${describe(element)} does not take the keyboard focus.`);
  if (!caretToEnd) return;
  if (element.isContentEditable) getSelection()?.selectAllChildren(element);
  else element.select?.();
  getSelection()?.modify("move", "forward", "documentboundary");
};

/** @param {any} element */
export const checkEditable = (element) => {
  const typed = TYPED_INPUTS.includes(element.type) || PICKED_INPUTS.includes(element.type);
  const field = element.localName === "textarea" || (element.localName === "input" && typed);
  if (!field && !element.isContentEditable) {
    refuse("Invalid", `${describe(element)} is not a text field.`);
  }
  if (element.readOnly) refuse("NotReady", `${describe(element)} is read-only.`);
};

/**
 * Select what is in a focused field, so that typed text replaces it. A date, colour or range
 * takes no typed text, and is set here instead.
 * @param {any} element
 * @param {string} text
 * @returns {boolean} Whether the text is still to be typed.
 */
export const startFilling = (element, text) => {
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
  if (picked) {
    element.value = text;
    announce(element);
  } else if (element.isContentEditable) getSelection()?.selectAllChildren(element);
  else element.select();
  return !picked;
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

/** @type {(element: Element, count: number) => Element} */
export const fileInput = (element, count) => {
  const input = element.querySelector("input[type=file]") ?? control(element);
  if (input.type !== "file") refuse("Invalid", `${describe(element)} is not a file input.`);
  if (!isEnabled(input)) refuse("NotReady", `${describe(input)} is disabled.`);
  if (count > 1 && !input.multiple) refuse("Invalid", `${describe(input)} takes only one file.`);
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
