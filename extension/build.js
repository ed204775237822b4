// VibeLink rewrites this file when it installs or packages the extension.

/**
 * `id` names the exact sources. `storePort` is set in the store package, which has no folder that
 * VibeLink could write its port and secret to.
 * @type {{id: string, storePort: number | null}}
 */
export const BUILD = { id: "source", storePort: null };
