// A script's result as JSON. Chrome's own conversion gives {} for a date, a box, a list or a node.
// This runs in the page's world, where the result lives, and the result may come from another
// frame, so kinds are told by their tags and not by `instanceof`.

const LISTS = /^(Map|Set|.*List|.*Collection|.*Array)$/;

/** @type {(key: string, value: any) => unknown} */
const replacement = (_key, value) => {
  if (typeof value === "bigint") return `${value}n`;
  const kind = Object.prototype.toString.call(value).slice("[object ".length, -1);
  if (kind === "Object" || kind === "Array" || typeof value !== "object" || !value) return value;
  if (value.nodeType) return value.outerHTML ?? value.nodeValue ?? value.nodeName;
  if (LISTS.test(kind)) return Array.from(value);
  return kind === "Error" || kind === "RegExp" ? String(value) : value;
};

/** @param {unknown} value */
export const plain = (value) => JSON.parse(JSON.stringify(value, replacement) ?? "null");
