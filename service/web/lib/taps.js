// No control takes a tap that was meant for the one that was there before.

const DOUBLE_TAP_MS = 500;
const REACTION_MS = 400;
const CONTROL = "a, button, label, select, summary";
const settling = new WeakMap();
let last = null;

/**
 * The second half of a double tap counts only on the control that took the first, such as "Step forward",
 * and not even there if it is marked `data-single-tap`.
 */
export function guardTaps() {
  let slack = 0;
  const listen = (type, listener) => addEventListener(type, listener, { capture: true });
  listen("pointerdown", (event) => (slack = event.pointerType === "mouse" ? 3 : 30));
  listen("keydown", (event) => {
    if (event.repeat && event.key === "Enter" && event.target.closest(CONTROL)) event.preventDefault();
  });
  listen("click", (event) => {
    if (!event.detail) return; // from a key or a screen reader
    const control = event.target.closest(CONTROL);
    const label = control?.ariaLabel ?? control?.textContent;
    const tap = { control, label, x: event.clientX, y: event.clientY, at: event.timeStamp };
    // Not every phone counts taps in `detail`.
    const close =
      last && tap.at - last.at < DOUBLE_TAP_MS && Math.hypot(tap.x - last.x, tap.y - last.y) <= slack;
    const repeats =
      control === last?.control && label === last.label && !control?.hasAttribute("data-single-tap");
    if (last && (event.detail > 1 || close) && !repeats) {
      if (event.detail > 2 && !close) last = tap; // Steady clicking is meant, and must not be shut out.
      event.preventDefault();
      event.stopPropagation();
    } else last = tap;
  });
}

/** Its controls have changed by somebody else's doing, so they take no tap until the change can be noticed. */
export function settle(node) {
  clearTimeout(settling.get(node));
  node.classList.add("settling");
  settling.set(
    node,
    setTimeout(() => node.classList.remove("settling"), REACTION_MS),
  );
}
