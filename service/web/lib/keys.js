const STEPS = { ArrowLeft: -1, ArrowRight: 1 };

/** The attributes of a group of choices that takes the focus when its turn comes. */
export const choiceGroup = (label, isNext) => ({
  role: "group",
  "aria-label": label,
  tabindex: -1,
  "data-arrows": true,
  "data-next": isNext,
});

/** Left and right move into a `data-arrows` group, such as a hand, and between its buttons. */
export function moveWithArrows(event) {
  const group = event.target.closest?.("[data-arrows]");
  if (!group || !(event.key in STEPS) || hasModifier(event)) return;
  const buttons = [...group.querySelectorAll("button:not(:disabled)")];
  const [place, step] = [buttons.indexOf(event.target), STEPS[event.key]];
  buttons.at(place < 0 ? Math.min(step, 0) : (place + step) % buttons.length)?.focus();
  event.preventDefault();
}

/** A screen's own keys. They rest while a dialog is open or a field has the focus. */
export function shortcuts(actions, signal) {
  addEventListener(
    "keydown",
    (event) => {
      const typing = event.target.closest?.("input:not([type=range]), select, textarea, dialog");
      if (typing || event.defaultPrevented || hasModifier(event) || !Object.hasOwn(actions, event.key))
        return;
      event.preventDefault();
      actions[event.key]();
    },
    { signal },
  );
}

const hasModifier = (event) => event.altKey || event.ctrlKey || event.metaKey;
