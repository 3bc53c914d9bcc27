// Getting the player to save the only way back into their account.

import { markSaved } from "../client/account.js";
import { credentialOf } from "../client/secrets.js";
import { me } from "../client/session.js";
import { h } from "../lib/dom.js";
import { copy, download } from "../lib/sharing.js";

export const ONLY_WAY_BACK = "Your token is the only way back into your account.";

/** Ways to take `credential()` out of the page. `done()` follows either. */
export function copyButtons(label, credential, done = () => {}) {
  const toClipboard = async () => (await copy(credential(), "Token")) && done();
  const toFile = () => {
    download("croupier-token.txt", `${credential()}\n`, "text/plain");
    done();
  };
  return [
    h("button", { type: "button", onclick: toClipboard }, label),
    h("button", { type: "button", onclick: toFile }, "Save it as a file"),
  ];
}

export const saveButtons = () => copyButtons("Copy my token", () => credentialOf(me()), markSaved);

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

export const banNotice = () =>
  me()?.ban &&
  h(
    "div.ban.banner",
    { role: "alert" },
    h("p", h("b", me().ban)),
    h(
      "p",
      "Keep your token: it works again if the ban is lifted. Until then the clock moves at your signing seats, ",
      "and your other seats are given up. You can still ",
      h("a", { href: "#/account" }, "erase yourself, or sign out to watch"),
      ".",
    ),
  );
