import { register } from "../client/account.js";
import { me } from "../client/session.js";
import { ask } from "../lib/dialogs.js";
import { field, h } from "../lib/dom.js";
import { toast } from "../lib/messages.js";
import { ONLY_WAY_BACK } from "./credential.js";

export const nameInput = (attributes) =>
  h("input", { name: "name", required: true, maxlength: 100, autocomplete: "nickname", ...attributes });

/** Register the visitor if need be, under the name typed or else one asked for. Says whether they now can play. */
export async function ensurePlayer(typed = "") {
  if (me()) return true;
  if (typed.trim()) await register(typed.trim());
  else {
    const name = field("Your name", nameInput({ autofocus: true }));
    await ask("What shall we call you?", name, "Continue", (values, signal) => register(values.name, signal));
  }
  if (me()) toast(`Welcome! ${ONLY_WAY_BACK} Save it under your name, at the top.`);
  return Boolean(me());
}
