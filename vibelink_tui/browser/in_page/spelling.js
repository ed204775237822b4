// A logged object in full. Chrome's own preview stops at five keys and one level.
// This runs in the page's world, where the object lives. It calls none of the object's getters.

const MAX_DEPTH = 6;
const MAX_PARTS = 300;

/** @param {unknown} logged */
export const spell = (logged) => {
  let room = MAX_PARTS;

  /** @type {<T>(items: Iterable<T>, each: (item: T) => string) => string} */
  const list = (items, each) => {
    const parts = [];
    for (const item of items) {
      if (room-- <= 0) return [...parts, "…"].join(", ");
      parts.push(each(item));
    }
    return parts.join(", ");
  };

  /** @type {(value: any, around: unknown[]) => string} */
  const word = (value, around) => {
    if (typeof value === "string") return JSON.stringify(value.slice(0, 1000));
    if (typeof value === "function") return `function ${value.name}`;
    if (typeof value !== "object" || value === null) return String(value);
    if (around.includes(value)) return "(circular)";
    if (around.length >= MAX_DEPTH) return "…";
    if (value instanceof Node) return `<${value.nodeName.toLowerCase()}>`;
    if (value instanceof Date) return String(value.toJSON());
    if (value instanceof RegExp) return String(value);
    const inner = (/** @type {unknown} */ item) => word(item, [...around, value]);
    if (value instanceof Map) return `Map {${list(value, (pair) => pair.map(inner).join(" => "))}}`;
    if (value instanceof Set) return `Set {${list(value, inner)}}`;
    if (Array.isArray(value)) return `[${list(value, inner)}]`;
    const field = (/** @type {string} */ key) => {
      const property = Object.getOwnPropertyDescriptor(value, key);
      return `${key}: ${property?.get ? "(getter)" : inner(property?.value)}`;
    };
    if (value instanceof Error) {
      const keys = new Set([...Object.keys(value), ...("cause" in value ? ["cause"] : [])]);
      const head = around.length > 0 ? String(value) : (value.stack ?? String(value));
      if (keys.size > 0) return head.replace(/$/m, () => ` {${list(keys, field)}}`);
      return around.length > 0 ? head : "";
    }
    const fields = list(Object.keys(value), field);
    // An object of the browser's own, such as a Response, has only getters. Its preview says more.
    return fields || around.length > 0 ? `{${fields}}` : "";
  };

  return word(logged, []);
};
