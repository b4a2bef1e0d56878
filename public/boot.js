// Starts the wasm. It is a file of its own because the page's policy allows no inline script.

const { js, wasm } = /** @type {HTMLElement} */ (document.getElementById("boot")).dataset;

// Inside another site's frame, that site could trick the person into clicking Allow.
if (window.top !== window) {
  document.body.textContent = "Impromptu runs only in a tab of its own.";
} else {
  try {
    const shell = await import(String(js));
    await shell.default({ module_or_path: wasm });
  } catch (error) {
    document.body.textContent = `Impromptu could not start. Reload the page, or try a newer browser. (${error})`;
  }
}

export {};
