// Getting the player to save the only way back into their account.

import { markSaved } from "../client/account.js";
import { credentialOf } from "../client/secrets.js";
import { me } from "../client/session.js";
import { h } from "../lib/dom.js";
import { copy, download } from "../lib/sharing.js";

export const ONLY_WAY_BACK = "Your token is the only way back into your account.";

export function saveButtons() {
  const toClipboard = async () => (await copy(credentialOf(me()), "Token")) && markSaved();
  const toFile = () => {
    download("croupier-token.txt", `${credentialOf(me())}\n`, "text/plain");
    markSaved();
  };
  return [
    h("button", { type: "button", onclick: toClipboard }, "Copy my token"),
    h("button", { type: "button", onclick: toFile }, "Save it as a file"),
  ];
}

/** For a dialog that is about to make this browser forget the account. */
export const lastChance = () =>
  me().saved
    ? h("p", "You can come back with the token that you saved.")
    : [
        h(
          "p.banner",
          "You have not saved your present token. Without it, this account and its games are lost for good.",
        ),
        h("div.row", saveButtons()),
      ];

/** It stays above every screen until the token has been saved. */
export const reminder = () =>
  me() &&
  !me().saved &&
  h("p.reminder", h("span", ONLY_WAY_BACK), h("a", { href: "#/account" }, "Save it now"));
