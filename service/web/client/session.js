// Who this browser is: `{id, name, role, token}`, or null for a spectator.

import { showError } from "../lib/messages.js";
import { forget, onChangeInAnotherTab, recall, remember } from "./storage.js";

let listener = () => {};

export const me = () => recall("player");

/** `fromOutside` means that the present screen did not ask for the change, and so is out of date. */
export function setPlayer(player, fromOutside = false) {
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
