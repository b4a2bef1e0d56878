// Adds the one header that a static host cannot: it stops what a content security policy lets through,
// such as WebRTC and the connection that a refused navigation opens.
import { grantedOrigins } from "./frame/origins.js";

// The service worker's own types cannot be checked together with those of a page.
const worker = /** @type {any} */ (self);
const WRAPPER = new URL("frame.html", location.href).href;

worker.addEventListener("install", () => worker.skipWaiting());
worker.addEventListener("activate", (/** @type {any} */ event) => event.waitUntil(worker.clients.claim()));
worker.addEventListener("fetch", (/** @type {any} */ event) => {
  const { url } = event.request;
  if (url.split(/[?#]/)[0] === WRAPPER) event.respondWith(wrapperFor(grantedOrigins(url)));
});

/** @param {string[]} origins */
async function wrapperFor(origins) {
  const response = await fetch(WRAPPER);
  const headers = new Headers(response.headers);
  headers.set("Connection-Allowlist", `(${origins.map((origin) => `"${origin}"`).join(" ")})`);
  return new Response(response.body, { status: response.status, headers });
}
