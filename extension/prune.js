// Chrome says far more than VibeLink reads, and VibeLink parses it on the loop that also carries the
// user's typing. So everything is cut down here first, keeping the protocol's own shapes.

const MAX_TEXT = 2000;
const MAX_CONSOLE_ARGUMENTS = 20;
const MAX_CONSOLE_EVENTS_PER_SECOND = 500;

const NODE_PROPERTIES = new Set([
  "checked",
  "disabled",
  "editable",
  "expanded",
  "focusable",
  "focused",
  "invalid",
  "level",
  "pressed",
  "readonly",
  "required",
  "selected",
]);

let consoleBudget = { second: 0, left: 0 };

/** @param {unknown} value */
function clip(value) {
  return typeof value === "string" ? value.slice(0, MAX_TEXT) : value;
}

/** @param {any} object A `Runtime.RemoteObject`. */
function pruneObject({ type, subtype, value, description, preview }) {
  return { type, subtype, value: clip(value), description: clip(description), preview };
}

/** @param {any} params */
const whole = (params) => params;

/** @type {Record<string, (params: any) => object | null>} */
const EVENTS = {
  "Inspector.targetCrashed": whole,
  "Page.frameNavigated": ({ frame: { id, parentId, url, urlFragment, unreachableUrl } }) => ({
    frame: { id, parentId, url: clip(url), urlFragment, unreachableUrl: clip(unreachableUrl) },
  }),
  "Page.navigatedWithinDocument": ({ frameId, url }) => ({ frameId, url: clip(url) }),
  "Page.frameStartedLoading": whole,
  "Page.frameStoppedLoading": whole,
  "Page.javascriptDialogOpening": ({ type, message }) => ({ type, message: clip(message) }),
  "Page.javascriptDialogClosed": () => ({}),
  "Page.windowOpen": ({ url }) => ({ url: clip(url) }),
  "Target.attachedToTarget": ({ sessionId, targetInfo: { type, targetId } }) => ({
    sessionId,
    targetInfo: { type, targetId },
  }),
  "Target.detachedFromTarget": whole,
  "Runtime.consoleAPICalled": ({ type, timestamp, args }) =>
    withinConsoleBudget()
      ? { type, timestamp, args: args.slice(0, MAX_CONSOLE_ARGUMENTS).map(pruneObject) }
      : null,
  "Runtime.exceptionThrown": ({ timestamp, exceptionDetails: { text, exception } }) =>
    withinConsoleBudget()
      ? { timestamp, exceptionDetails: { text, exception: exception && pruneObject(exception) } }
      : null,
  "Log.entryAdded": ({ entry: { level, text, timestamp } }) =>
    withinConsoleBudget() ? { entry: { level, text: clip(text), timestamp } } : null,
  "Network.requestWillBeSent": ({ requestId, type, request, redirectResponse }) => ({
    requestId,
    type,
    request: { method: request.method, url: clip(request.url) },
    redirectResponse: redirectResponse && { status: redirectResponse.status },
  }),
  "Network.responseReceived": ({ requestId, response: { status } }) => ({
    requestId,
    response: { status },
  }),
  "Network.loadingFinished": ({ requestId }) => ({ requestId }),
  "Network.loadingFailed": ({ requestId, errorText }) => ({ requestId, errorText }),
};

/** A page that logs in a tight loop loses messages, rather than flooding VibeLink. */
function withinConsoleBudget() {
  const second = Math.floor(performance.now() / 1000);
  if (second !== consoleBudget.second) {
    consoleBudget = { second, left: MAX_CONSOLE_EVENTS_PER_SECOND };
  }
  return consoleBudget.left-- > 0;
}

/**
 * The part of a DevTools event that VibeLink needs, or null if it needs none.
 * @param {string} method
 * @param {object} [params]
 */
export function pruneEvent(method, params = {}) {
  return Object.hasOwn(EVENTS, method) ? EVENTS[method](params) : null;
}

/** @param {any} node An `Accessibility.AXNode`. Most of one explains where its name came from. */
export function pruneNode({ nodeId, backendDOMNodeId, childIds, ignored, ...rest }) {
  if (ignored) return { nodeId, childIds, ignored };
  /** @type {{name: string, value: {value: unknown}}[]} */
  const properties = rest.properties ?? [];
  return {
    nodeId,
    backendDOMNodeId,
    childIds,
    role: { value: rest.role?.value },
    name: rest.name?.value ? { value: clip(rest.name.value) } : undefined,
    value: rest.value && { value: clip(rest.value.value) },
    properties: properties
      .filter(({ name }) => NODE_PROPERTIES.has(name))
      .map(({ name, value }) => ({ name, value: { value: value.value } })),
  };
}
