// What has to be asked inside a page. page.py evaluates this once per document, in an isolated
// world, and calls the functions that it returns.

(() => {
  /** @typedef {{x: number, y: number}} Point */

  const TYPED_INPUTS = ["text", "search", "url", "tel", "email", "password", "number"];
  const PICKED_INPUTS = ["date", "time", "datetime-local", "month", "week", "color", "range"];
  const CLICK_EVENTS = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "dblclick"];
  const GEOMETRY = /^(transform|translate|scale|rotate|top|right|bottom|left|margin|width|height)/;
  // The centre first; the rest find the free part of an element that is partly covered.
  const SPOTS = [0.5, 0.15, 0.85].flatMap((y) => [0.5, 0.15, 0.85].map((x) => ({ x, y })));

  /** @type {{verdict: string, stop: AbortController} | null} */
  let watch = null;

  /** @type {(kind: string, message: string) => never} page.py has an error for each kind. */
  const object = (kind, message) => {
    throw `${kind}: ${message}`;
  };

  /** @param {string} text */
  const squeeze = (text) => text.replace(/\s+/g, " ").trim();

  /** @type {(element: any) => string} What it is labelled or says, but never what was typed in it. */
  const words = (element) => {
    const typedInto = element.isContentEditable || element.matches("textarea, select");
    const label = element.ariaLabel || element.labels?.[0]?.innerText;
    return squeeze((label || (!typedInto && element.innerText) || "").slice(0, 500));
  };

  /** @param {Element} element */
  const describe = (element) => {
    const id = element.getAttribute("id")?.slice(0, 40);
    const tag = id ? `${element.localName}#${id}` : element.localName;
    const text = words(element).slice(0, 40);
    return text ? `${tag} ${JSON.stringify(text)}` : tag;
  };

  /** @type {(element: Element) => Generator<Element>} The element and all that it is drawn in. */
  const lineage = function* (element) {
    /** @type {any} */
    let node = element;
    for (; node; node = node.assignedSlot ?? node.parentNode ?? node.host) {
      if (node instanceof Element) yield node;
    }
  };

  /** @type {(root?: Document | ShadowRoot) => Generator<Document | ShadowRoot>} */
  const roots = function* (root = document) {
    yield root;
    for (const { shadowRoot } of root.querySelectorAll("*")) {
      if (shadowRoot) yield* roots(shadowRoot);
    }
  };

  /** @param {string} selector */
  const matches = (selector) => {
    try {
      return [...roots()].flatMap((root) => [...root.querySelectorAll(selector)]);
    } catch {
      return object("Invalid", `${JSON.stringify(selector)} is not a valid CSS selector.`);
    }
  };

  /** @type {(element: Element) => DOMRect[]} */
  const boxes = (element) => {
    const own = [...element.getClientRects()].filter(({ width, height }) => width && height);
    return own.length > 0 ? own : [...element.children].flatMap(boxes);
  };

  /** @param {Element} element */
  const isVisible = (element) =>
    getComputedStyle(element).visibility === "visible" &&
    (element.checkVisibility() || getComputedStyle(element).display === "contents") &&
    boxes(element).length > 0;

  /** @type {(element: Element) => any} The control that a label stands for, or else the element. */
  const control = (element) => (element instanceof HTMLLabelElement && element.control) || element;

  /** @param {Element} element */
  const isEnabled = (element) =>
    !control(element).matches(":disabled") &&
    ![...lineage(element)].some((each) => each.matches("button:disabled, [aria-disabled=true]"));

  /** @param {Element} element */
  const isPassword = (element) =>
    element instanceof HTMLInputElement && element.type === "password";

  /** @type {(element: Element, point: Point) => Element | null} What is in the way, if anything. */
  const obstacle = (element, { x, y }) => {
    const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
    const hit = root.elementFromPoint(x, y) ?? document.documentElement;
    const slotted = [...element.querySelectorAll("slot"), element].some(
      (slot) =>
        slot instanceof HTMLSlotElement &&
        slot.assignedNodes().some((node) => node.contains(hit) || node.parentNode === hit),
    );
    const reaches = [...lineage(hit)].some((each) => each === element || control(each) === element);
    return reaches || slotted ? null : hit;
  };

  /** @type {(element: Element) => Point | Element | null} A free point, or what covers them all. */
  const freePoint = (element) => {
    let cover = null;
    for (const box of boxes(element)) {
      const [left, right] = [Math.max(box.left, 0), Math.min(box.right, innerWidth)];
      const [top, bottom] = [Math.max(box.top, 0), Math.min(box.bottom, innerHeight)];
      if (left >= right || top >= bottom) continue;
      for (const spot of SPOTS) {
        const point = { x: left + (right - left) * spot.x, y: top + (bottom - top) * spot.y };
        const inTheWay = obstacle(element, point);
        if (inTheWay === null) return point;
        cover ??= inTheWay;
      }
    }
    return cover;
  };

  /** @param {Element} element */
  const isMoving = (element) =>
    [...lineage(element)].some((each) =>
      each.getAnimations().some(({ playState, effect }) => {
        const ends = effect?.getComputedTiming().endTime !== Infinity;
        const frames = effect instanceof KeyframeEffect ? effect.getKeyframes() : [];
        const moves = frames.flatMap(Object.keys).some((property) => GEOMETRY.test(property));
        return playState === "running" && ends && moves;
      }),
    );

  /** @param {Element} element */
  const reveal = (element) =>
    element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });

  /** @type {(element: any) => Element} Styled checkboxes hide the input and show its label. */
  const face = (element) => {
    const toggles = element.matches("input[type=checkbox], input[type=radio]");
    const usable = !toggles || (isVisible(element) && element.offsetWidth > 1);
    return usable ? element : ([...element.labels].find(isVisible) ?? element);
  };

  /** @param {Element} element */
  const announce = (element) => {
    element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
    element.dispatchEvent(new Event("change", { bubbles: true }));
  };

  /** @type {(element: any, wanted: string[]) => HTMLOptionElement[]} */
  const options = (element, wanted) => {
    if (!(element instanceof HTMLSelectElement)) {
      object("Invalid", `${describe(element)} is not a <select>. Click it, then click the option.`);
    }
    if (wanted.length > 1 && !element.multiple) {
      object("Invalid", `${describe(element)} takes only one value.`);
    }
    const all = [...element.options];
    return wanted.map((text) => {
      const option = all.find(({ value }) => value === text) ?? all.find((o) => o.label === text);
      if (option === undefined) {
        const known = JSON.stringify(all.slice(0, 20).map(({ label }) => label));
        object("NoMatch", `There is no option ${JSON.stringify(text)}. The options: ${known}.`);
      }
      if (option.matches(":disabled")) object("NotReady", `${describe(option)} is disabled.`);
      return option;
    });
  };

  /** @type {Record<string, (element: any, name: string) => unknown>} */
  const READERS = {
    text: (element) => element.innerText ?? element.textContent,
    value: (element) => {
      const field = control(element);
      if (isPassword(field)) object("Denied", "Password values are hidden from agents.");
      return field.value ?? field.innerText;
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
      if (state === null) object("Invalid", `${describe(box)} is not a checkbox, radio or switch.`);
      return state === "true";
    },
    enabled: isEnabled,
    visible: isVisible,
    box: (element) => {
      const { x, y, width, height } = element.getBoundingClientRect();
      return { x, y, width, height };
    },
  };

  return {
    words,
    describe,
    reveal,
    control,
    title: () => document.title,
    loaded: () => document.readyState === "complete",
    body: () => document.body ?? document.documentElement,
    /** @type {(selector: string) => number} */
    count: (selector) => matches(selector).length,
    /** @type {(selector: string, index: number) => Element | undefined} */
    nth: (selector, index) => matches(selector)[index],
    /** @type {(element: Element, what: string, name: string) => unknown} */
    read: (element, what, name) => READERS[what](element, name),

    /** @type {(selector: string, mustBeTheOnly: boolean) => Element | undefined} */
    findVisible(selector, mustBeTheOnly) {
      const visible = matches(selector).filter(isVisible);
      if (mustBeTheOnly && visible.length > 1) {
        const advice = "Narrow it, or use a ref from `vibelink browser find`.";
        object("Ambiguous", `The selector matches ${visible.length} visible elements. ${advice}`);
      }
      return visible[0];
    },

    /** @param {any} node A node from a snapshot, which may be text or generated content. */
    living(node) {
      const element =
        node instanceof Element ? node : (node.parentElement ?? node.parentNode?.host);
      return node.isConnected ? element : undefined;
    },

    /** @param {string} text */
    showsText(text) {
      const tops = [...roots()].flatMap((root) => [...root.children]);
      return tops.some(
        (top) =>
          top instanceof HTMLElement &&
          top.checkVisibility() &&
          squeeze(top.innerText).includes(squeeze(text)),
      );
    },

    /**
     * A point at which the element takes a pointer, scrolling to it if need be.
     * @param {Element} element
     * @param {boolean} mustBeEnabled
     */
    aim(element, mustBeEnabled) {
      const name = describe(element);
      const target = face(element);
      if (!isVisible(target)) object("NotReady", `${name} is not visible.`);
      if (mustBeEnabled && !isEnabled(element)) object("NotReady", `${name} is disabled.`);
      if (isMoving(target)) object("NotReady", `${name} is still moving.`);
      let found = freePoint(target);
      if (found === null || found instanceof Element) {
        reveal(target);
        found = freePoint(target);
      }
      if (found === null) object("NotReady", `${name} is outside the viewport.`);
      if (found instanceof Element) object("NotReady", `${name} is covered by ${describe(found)}.`);
      return { ...found, name };
    },

    /**
     * Where a point inside a frame lies in this document.
     * @param {HTMLElement} frame
     * @param {Point} inner
     * @param {boolean} mustBeFree
     */
    throughFrame(frame, inner, mustBeFree) {
      const box = frame.getBoundingClientRect();
      const { paddingLeft, paddingTop } = getComputedStyle(frame);
      const scale = box.width / frame.offsetWidth || 1;
      const x = box.left + scale * (frame.clientLeft + parseFloat(paddingLeft) + inner.x);
      const y = box.top + scale * (frame.clientTop + parseFloat(paddingTop) + inner.y);
      if (mustBeFree && (x < 0 || y < 0 || x >= innerWidth || y >= innerHeight)) {
        object("NotReady", "The element's frame is outside the viewport.");
      }
      const cover = mustBeFree && obstacle(frame, { x, y });
      if (cover) object("NotReady", `The element's frame is covered by ${describe(cover)}.`);
      return { x, y };
    },

    /**
     * The page can change between aiming and clicking. So watch where the press really lands, and
     * swallow it if that is anywhere else.
     * @param {Element} element
     */
    watchClick(element) {
      watch?.stop.abort();
      const target = face(element);
      const current = { verdict: "lost", stop: new AbortController() };
      watch = current;
      // If we never come back for the verdict, the user's own clicks must not be swallowed.
      const signal = AbortSignal.any([current.stop.signal, AbortSignal.timeout(3000)]);
      /** @param {Event} event */
      const judge = (event) => {
        if (!event.isTrusted) return;
        if (current.verdict === "lost") {
          const { clientX: x, clientY: y } = /** @type {MouseEvent} */ (event);
          const hit = event.composedPath().includes(target) || !obstacle(target, { x, y });
          current.verdict = hit && isEnabled(element) ? "hit" : "missed";
        }
        if (current.verdict === "missed") {
          event.preventDefault();
          event.stopImmediatePropagation();
        }
      };
      for (const type of CLICK_EVENTS) addEventListener(type, judge, { capture: true, signal });
    },

    clickVerdict() {
      watch?.stop.abort();
      return watch?.verdict;
    },

    /** @type {(element: any, caretToEnd: boolean) => void} */
    focus(element, caretToEnd) {
      // Inside an editor, it is the outermost editable element that holds the focus.
      let holder = element;
      while (holder.isContentEditable && holder.parentElement?.isContentEditable) {
        holder = holder.parentElement;
      }
      const focused = () => holder.getRootNode().activeElement === holder;
      if (focused()) return;
      holder.focus();
      if (!focused()) object("NotReady", `${describe(element)} does not take the keyboard focus.`);
      if (!caretToEnd) return;
      if (element.isContentEditable) getSelection()?.selectAllChildren(element);
      else element.select?.();
      getSelection()?.modify("move", "forward", "documentboundary");
    },

    /** @param {any} element */
    checkEditable(element) {
      const typed = TYPED_INPUTS.includes(element.type) || PICKED_INPUTS.includes(element.type);
      const field = element.localName === "textarea" || (element.localName === "input" && typed);
      if (!field && !element.isContentEditable) {
        object("Invalid", `${describe(element)} is not a text field.`);
      }
      if (element.readOnly) object("NotReady", `${describe(element)} is read-only.`);
    },

    /**
     * Select what is in a focused field, so that typed text replaces it. A date, colour or range
     * takes no typed text, and is set here instead.
     * @param {any} element
     * @param {string} text
     * @returns {boolean} Whether the text is still to be typed.
     */
    startFilling(element, text) {
      if (element.maxLength >= 0 && text.length > element.maxLength) {
        object("Invalid", `${describe(element)} takes at most ${element.maxLength} characters.`);
      }
      const picked = PICKED_INPUTS.includes(element.type);
      if (picked || element.type === "number") {
        const trial = Object.assign(element.cloneNode(), { value: text });
        if (trial.value !== text.toLowerCase() && trial.value !== text) {
          object("Invalid", `That text is not a valid ${element.type} for ${describe(element)}.`);
        }
      }
      if (picked) {
        element.value = text;
        announce(element);
      } else if (element.isContentEditable) getSelection()?.selectAllChildren(element);
      else element.select();
      return !picked;
    },

    /** The element that has the keyboard, unless that is the page itself. */
    focused() {
      let element = document.activeElement;
      while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
      return element === document.body && !document.body.isContentEditable ? undefined : element;
    },

    /** @type {(element: Element, wanted: string[], index: number) => Element} */
    option: (element, wanted, index) => options(element, wanted)[index],
    /** @type {(element: HTMLSelectElement) => string[]} */
    selected: (element) => [...element.selectedOptions].map(({ value }) => value),

    /**
     * Prepare to choose options. A drop-down's list is outside the page, where no input reaches, so
     * the choice is quietly moved next to the option and one real arrow key does the rest.
     * @param {HTMLSelectElement} element
     * @param {string[]} wanted
     * @returns {"click" | "ArrowDown" | "ArrowUp" | "done"} What is left to do.
     */
    startSelecting(element, wanted) {
      const [option] = options(element, wanted);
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
      return index > 0 ? "ArrowDown" : "ArrowUp";
    },

    /** @type {(element: Element, count: number) => Element} */
    fileInput(element, count) {
      const input = element.querySelector("input[type=file]") ?? control(element);
      if (input.type !== "file") object("Invalid", `${describe(element)} is not a file input.`);
      if (!isEnabled(input)) object("NotReady", `${describe(input)} is disabled.`);
      if (count > 1 && !input.multiple)
        object("Invalid", `${describe(input)} takes only one file.`);
      return input;
    },

    /** @type {(input: HTMLInputElement, files: {name: string, type: string, data: string}[]) => void} */
    setFiles(input, files) {
      const transfer = new DataTransfer();
      for (const { name, type, data } of files) {
        const bytes = Uint8Array.from(atob(data), (character) => character.charCodeAt(0));
        transfer.items.add(new File([bytes], name, { type }));
      }
      input.files = transfer.files;
      announce(input);
    },

    viewportCentre: () => ({ x: innerWidth / 2, y: innerHeight / 2 }),

    /**
     * The scroll offsets of everything under a point, innermost first and the page's last, and
     * whether any of them has room to move in a direction.
     * @type {(point: Point, dx: number, dy: number) => {offsets: number[][], room: boolean}}
     */
    scrollState({ x, y }, dx, dy) {
      let hit = document.elementFromPoint(x, y) ?? document.documentElement;
      hit = hit.shadowRoot?.elementFromPoint(x, y) ?? hit;
      const page = document.scrollingElement ?? document.documentElement;
      const scrolls = (/** @type {Element} */ each) =>
        each !== page && /auto|scroll/.test(getComputedStyle(each).overflow);
      const scrollers = [...[...lineage(hit)].filter(scrolls), page];
      const room = scrollers.some(
        (each) =>
          (dy < 0 && each.scrollTop > 0) ||
          (dx < 0 && each.scrollLeft > 0) ||
          (dy > 0 && each.scrollTop + each.clientHeight < each.scrollHeight - 1) ||
          (dx > 0 && each.scrollLeft + each.clientWidth < each.scrollWidth - 1),
      );
      return { offsets: scrollers.map((each) => [each.scrollLeft, each.scrollTop]), room };
    },
  };
})();
