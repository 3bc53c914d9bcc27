// Getting text out of the page.

import { h } from "./dom.js";
import { dialog, toast } from "./messages.js";

export async function copy(text, what) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    // Plain http has no clipboard API. The old command needs a selection, which also serves if it fails.
    const box = h("input", { readonly: true, value: text, "aria-label": what });
    const shown = dialog("Copy this", box);
    box.focus();
    box.select();
    if (!document.execCommand("copy")) return;
    shown.close();
  }
  toast(`${what} copied.`);
}

export function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
