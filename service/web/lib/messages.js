// What the page tells its visitor: toasts, errors, dialogs, and words for screen readers.

import { h, inline, once, paint, valuesOf } from "./dom.js";

export function toast(text) {
  show(h("div.toast", text), 5000);
}

export function showError(error) {
  const close = h("button.quiet", { "aria-label": "Dismiss", onclick: () => node.remove() }, "✕");
  const node = h("div.toast.bad", problem(error), close);
  show(node, 15000);
}

function show(node, milliseconds) {
  const toasts = document.getElementById("toasts");
  for (const old of [...toasts.children]) if (old.textContent === node.textContent) old.remove();
  toasts.append(node);
  setTimeout(() => node.remove(), milliseconds);
}

/** An error in the API's own words. */
export function problem(error) {
  return h("p.problem", { role: "alert" }, inline(error.message), error.rule && ` (${error.rule})`);
}

export function announce(text) {
  const region = document.getElementById("announcer");
  region.append(h("p", text));
  while (region.children.length > 8) region.firstChild.remove();
}

export function dialog(title, ...content) {
  const close = h("button.quiet", { "aria-label": "Close", onclick: () => node.close() }, "✕");
  const node = h(
    "dialog",
    { "aria-label": title, onclose: () => node.remove() },
    h("header", h("h2", title), close),
    content,
  );
  document.body.append(node);
  node.showModal();
  return node;
}

/**
 * A form in a dialog. It gives what `submit` gave, or undefined if it was dismissed.
 * If `submit` fails, the dialog stays open with the explanation and all that was typed.
 */
export function ask(title, content, verb, submit = () => true) {
  return new Promise((resolve) => {
    const errors = h("div");
    const onsubmit = (event) =>
      once(node, async () => {
        try {
          resolve(await submit(valuesOf(event)));
          node.close();
        } catch (error) {
          if (node.open) paint(errors, problem(error));
          else showError(error);
        }
      });
    const buttons = h(
      "div.row",
      h("button.primary", verb),
      h("button", { type: "button", onclick: () => node.close() }, "Back"),
    );
    const node = dialog(title, h("form.stack", { onsubmit }, content, errors, buttons));
    node.addEventListener("close", () => resolve(undefined));
  });
}
