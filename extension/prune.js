// Chrome says far more than VibeLink reads, and VibeLink parses it on the loop that also carries the
// user's typing. So everything is cut down here first, keeping the protocol's own shapes.

const MAX_TEXT = 2000;
const MAX_CONSOLE_ARGUMENTS = 20;
const MAX_EVENTS_PER_SECOND = 500;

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

const withinConsoleBudget = budget();
const withinSocketBudget = budget();

/** @param {unknown} value */
function clip(value) {
  return typeof value === "string" ? value.slice(0, MAX_TEXT) : value;
}

/** @param {any} object A `Runtime.RemoteObject`. */
function pruneObject({ type, subtype, value, description, preview, objectId }) {
  return { type, subtype, value: clip(value), description: clip(description), preview, objectId };
}

/** @param {any} [trace] A `Runtime.StackTrace`, cut to the innermost frame that is in a file. */
function pruneTrace(trace) {
  const frame = trace?.callFrames.find((/** @type {any} */ { url }) => url);
  return frame && { callFrames: [{ url: clip(frame.url), lineNumber: frame.lineNumber }] };
}

/** @param {any} params */
const socketMessage = ({ requestId, response: { opcode, payloadData } }) =>
  withinSocketBudget() ? { requestId, response: { opcode, payloadData: clip(payloadData) } } : null;

/** @param {any} params */
const whole = (params) => params;

/** @param {any} params */
const response = ({ requestId, response: { status, headers } }) => ({
  requestId,
  response: { status, headers },
});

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
  "Page.fileChooserOpened": whole,
  "Page.downloadWillBegin": ({ guid, url, suggestedFilename }) => ({
    guid,
    url: clip(url),
    suggestedFilename,
  }),
  "Page.downloadProgress": (params) => (params.state === "inProgress" ? null : params),
  "Input.dragIntercepted": whole,
  "Target.attachedToTarget": ({ sessionId, targetInfo: { type, targetId } }) => ({
    sessionId,
    targetInfo: { type, targetId },
  }),
  "Target.detachedFromTarget": whole,
  "Runtime.consoleAPICalled": ({ type, args, stackTrace }) =>
    withinConsoleBudget()
      ? {
          type,
          args: args.slice(0, MAX_CONSOLE_ARGUMENTS).map(pruneObject),
          stackTrace: pruneTrace(stackTrace),
        }
      : null,
  "Runtime.exceptionThrown": ({
    exceptionDetails: { text, exception, url, lineNumber, stackTrace },
  }) =>
    withinConsoleBudget()
      ? {
          exceptionDetails: {
            text,
            exception: exception && pruneObject(exception),
            url: clip(url),
            lineNumber,
            stackTrace: pruneTrace(stackTrace),
          },
        }
      : null,
  "Log.entryAdded": ({ entry: { level, text, url, lineNumber } }) =>
    withinConsoleBudget()
      ? { entry: { level, text: clip(text), url: clip(url), lineNumber } }
      : null,
  "Network.requestWillBeSent": ({ requestId, type, documentURL, request, redirectResponse }) => {
    const { method, url, headers, postData, hasPostData } = request;
    return {
      requestId,
      type,
      documentURL: clip(documentURL),
      request: { method, url: clip(url), headers, postData, hasPostData },
      redirectResponse: redirectResponse && {
        status: redirectResponse.status,
        headers: redirectResponse.headers,
      },
    };
  },
  "Network.responseReceived": response,
  "Network.webSocketCreated": ({ requestId, url }) => ({ requestId, url: clip(url) }),
  "Network.webSocketHandshakeResponseReceived": response,
  "Network.webSocketFrameSent": socketMessage,
  "Network.webSocketFrameReceived": socketMessage,
  "Network.webSocketFrameError": whole,
  "Network.webSocketClosed": whole,
  "Network.loadingFinished": ({ requestId }) => ({ requestId }),
  "Network.loadingFailed": ({ requestId, errorText }) => ({ requestId, errorText }),
};

/** A page that logs or sends in a tight loop loses messages, rather than flooding VibeLink. */
function budget() {
  let [second, left] = [0, 0];
  return () => {
    const now = Math.floor(performance.now() / 1000);
    if (now !== second) [second, left] = [now, MAX_EVENTS_PER_SECOND];
    return left-- > 0;
  };
}

/**
 * The part of a DevTools event that VibeLink needs, or null if it needs none.
 * @param {string} method
 * @param {object} [params]
 */
export function pruneEvent(method, params = {}) {
  return Object.hasOwn(EVENTS, method) ? EVENTS[method](params) : null;
}

/**
 * @param {string} method
 * @param {any} reply
 */
export function pruneReply(method, reply) {
  if (method === "Accessibility.getFullAXTree") return { nodes: reply.nodes.map(pruneNode) };
  const listed = reply?.result?.deepSerializedValue;
  if (listed?.type === "array") listed.value = listed.value.map(pruneListed);
  if (method !== "DOMDebugger.getEventListeners") return reply;
  /** @type {{type: string, backendNodeId: number}[]} */
  const listeners = reply.listeners;
  return { listeners: listeners.map(({ type, backendNodeId }) => ({ type, backendNodeId })) };
}

/** @param {any} entry A `Runtime.DeepSerializedValue`. A node's has all its attributes and text. */
function pruneListed(entry) {
  if (entry.type !== "node" || !entry.value) return entry;
  const { backendNodeId, shadowRoot } = entry.value;
  return { ...entry, value: { backendNodeId, shadowRoot: shadowRoot ? true : undefined } };
}

/** @param {any} node An `Accessibility.AXNode`. Most of one explains where its name came from. */
export function pruneNode({ nodeId, backendDOMNodeId, childIds, ignored, ...rest }) {
  if (ignored) return { nodeId, backendDOMNodeId, childIds, ignored };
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
