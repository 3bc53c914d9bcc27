// Who this browser is: `{id, name, role, token, saved, ban}`, or null for a spectator.
// `saved` says that the player has a copy of the present token somewhere else.
// `ban` is the service's reason for refusing the account, while it does.

import { showError } from "../lib/messages.js";
import { forget, forgetAll, onChangeInAnotherTab, recall, remember } from "./storage.js";

// What the next person at this browser must not inherit.
const PERSONAL = ["invite.", "invitations", "unanswered.", "watching"];

let listener = () => {};

export const me = () => recall("player");

/** `fromOutside` means that the present screen did not ask for the change, and so is out of date. */
export function setPlayer(player, fromOutside = false) {
  if (me() && me().id !== player?.id) PERSONAL.forEach(forgetAll);
  if (!player) forget("player");
  else if (!remember("player", player)) {
    showError(new Error("This browser's storage is full or off. Copy your token before you close this tab."));
  }
  listener(fromOutside);
}

export function onPlayerChange(callback) {
  listener = callback;
  onChangeInAnotherTab("player", () => callback(true));
}
