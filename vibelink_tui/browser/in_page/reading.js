// Reading the page and its elements, without giving a password away.

import { control, describe, isEnabled, isVisible, refuse, roots, squeeze } from "./elements.js";
import { ALL_CHANGES } from "./reaction.js";

/** @param {Element} element */
const isPassword = (element) => element instanceof HTMLInputElement && element.type === "password";

/** @type {Record<string, (element: any, name: string) => unknown>} */
const READERS = {
  text: (element) => element.innerText ?? element.textContent,
  value: (element) => {
    const field = control(element);
    if (isPassword(field)) refuse("Denied", "Password values are hidden from agents.");
    return field.value ?? field.editContext?.text ?? field.innerText;
  },
  attribute: (element, name) =>
    name.toLowerCase() === "value" && isPassword(element)
      ? READERS.value(element, name)
      : element.getAttribute(name),
  html: (element) => {
    const copy = document.implementation.createHTMLDocument().importNode(element, true);
    for (const each of [copy, ...copy.querySelectorAll("input")].filter(isPassword)) {
      each.removeAttribute("value");
    }
    return copy.outerHTML;
  },
  checked: (element) => {
    const box = control(element);
    if (box.matches("input[type=checkbox], input[type=radio]")) return box.checked;
    const state = box.ariaChecked ?? box.ariaPressed;
    if (state === null) refuse("Invalid", `${describe(box)} is not a checkbox, radio or switch.`);
    return state === "true";
  },
  enabled: isEnabled,
  visible: isVisible,
  box: (element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return { x, y, width, height };
  },
};

export const title = () => document.title;

export const loaded = () => document.readyState === "complete";

/** @type {(element: Element, what: string, name: string) => unknown} */
export const read = (element, what, name) => READERS[what](element, name);

/** @param {string} text */
export const showsText = (text) => {
  const tops = [...roots()].flatMap((root) => [...root.children]);
  return tops.some(
    (top) =>
      top instanceof HTMLElement &&
      top.checkVisibility() &&
      squeeze(top.innerText).includes(squeeze(text)),
  );
};

/** @type {(text: string, within?: Element) => Element | undefined} In any case. */
export const innermostShowing = (text, within = document.documentElement) => {
  const wanted = squeeze(text).toLowerCase();
  const child = [...within.children].find(
    (each) =>
      each instanceof HTMLElement &&
      each.checkVisibility() &&
      squeeze(each.innerText).toLowerCase().includes(wanted),
  );
  return child && (innermostShowing(text, child) ?? child);
};

/** @type {(quietMs: number, mostMs: number) => Promise<void>} Until the page stops changing. */
export const untilStill = (quietMs, mostMs) =>
  new Promise((resolve) => {
    const finish = () => {
      observer.disconnect();
      resolve();
    };
    let quiet = setTimeout(finish, quietMs);
    const observer = new MutationObserver(() => {
      clearTimeout(quiet);
      quiet = setTimeout(finish, quietMs);
    });
    observer.observe(document, ALL_CHANGES);
    setTimeout(finish, mostMs);
  });

/** @type {() => Promise<unknown>} A tab that Chrome does not draw is not waited for long. */
export const untilDrawn = () =>
  new Promise((resolve) => {
    requestAnimationFrame(() => requestAnimationFrame(resolve));
    setTimeout(resolve, 1000);
  });
