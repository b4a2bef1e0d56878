// Links, downloads and `window.open`. A real navigation would destroy the app.
import { allowance } from "./effects.js";
import { goToAnchor } from "./history.js";
import { beforeDefault, listen } from "./listen.js";
import { send } from "./port.js";

const mayOpen = allowance();
const mayDownload = allowance();

export function installLinks() {
  listen("click", watchClick);
  listen("auxclick", (event) => event.button === 1 && watchClick(event));

  // Clicks on a link outside the document never reach the window.
  for (const name of ["click", "dispatchEvent"]) {
    const native = Reflect.get(HTMLAnchorElement.prototype, name);
    /** @type {(this: HTMLAnchorElement, event?: Event) => unknown} */
    const method = function (event) {
      if (!this.isConnected) this.addEventListener("click", watchClick, { capture: true, once: true });
      return native.call(this, event);
    };
    Reflect.set(HTMLAnchorElement.prototype, name, method);
  }

  Reflect.set(window, "open", (/** @type {unknown} */ url) => {
    const address = String(url ?? "").trim();
    // There is no second window to write into, which callers know as a blocked pop-up.
    if (address === "" || address === "about:blank") return null;
    follow(address);
    // Given null, many pages try again with `location`.
    return { closed: false, close() {}, focus() {}, blur() {}, postMessage() {} };
  });
}

/**
 * Goes to an anchor, downloads a file that the app made, or asks the shell to open an address.
 * @param {string} address
 */
export function follow(address) {
  const local = address.replace(/^about:srcdoc/, "");
  if (local.startsWith("#")) {
    goToAnchor(local);
  } else if (isOwnFile(address)) {
    Object.assign(document.createElement("a"), { href: address, download: "" }).click();
  } else if (local && mayOpen()) {
    send({ type: "open", url: URL.parse(address.replace(/^\/\//, "https://"))?.href ?? address });
  }
}

/** @param {Event} event */
function watchClick(event) {
  const link = event
    .composedPath()
    .find((node) => node instanceof Element && node.matches("a[*|href], area[href]"));
  if (!(link instanceof Element) || !(event instanceof MouseEvent)) return;
  if (link instanceof HTMLElement && link.isContentEditable) return;
  beforeDefault(event, () => {
    const address = (link.getAttribute("href") ?? link.getAttribute("xlink:href") ?? "").trim();
    if (/^javascript:/i.test(address)) return;
    if (isOwnFile(address) && link.hasAttribute("download")) {
      if (!mayDownload()) cancel(event, link);
    } else {
      cancel(event, link);
      follow(address);
    }
  });
}

/**
 * @param {Event} event
 * @param {Element} link
 */
function cancel(event, link) {
  event.preventDefault();
  // A made-up click often cannot be cancelled, but a link without an address leads nowhere.
  const href = event.cancelable ? null : link.getAttributeNode("href");
  if (!href) return;
  link.removeAttributeNode(href);
  queueMicrotask(() => link.hasAttribute("href") || link.setAttributeNode(href));
}

/** @param {string} address */
function isOwnFile(address) {
  return /^(blob|data):/i.test(address);
}
