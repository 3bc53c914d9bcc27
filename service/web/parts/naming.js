import { register } from "../client/play.js";
import { me } from "../client/session.js";
import { field, h } from "../lib/dom.js";
import { ask } from "../lib/messages.js";

export const nameInput = (attributes) =>
  h("input", { name: "name", required: true, maxlength: 100, autocomplete: "nickname", ...attributes });

/** Register the visitor if need be, under the name typed or else one asked for. Says whether they now can play. */
export async function ensurePlayer(typed = "") {
  if (me()) return true;
  if (typed.trim()) await register(typed.trim());
  else {
    const name = field("Your name", nameInput({ autofocus: true }));
    await ask("What shall we call you?", name, "Continue", (values) => register(values.name));
  }
  return Boolean(me());
}
