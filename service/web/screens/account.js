import { erase, identify, replaceToken, signIn, signOut } from "../client/account.js";
import { me } from "../client/session.js";
import { ask, dialog } from "../lib/dialogs.js";
import { field, h, once, paint, valuesOf } from "../lib/dom.js";
import { toast } from "../lib/messages.js";
import { clipped, isolated } from "../lib/user-text.js";
import { lastChance, ONLY_WAY_BACK, saveButtons } from "../parts/credential.js";

export function account({ root }) {
  const player = me();
  paint(
    root,
    player &&
      h(
        "section.panel.narrow",
        h(
          "h1.holder",
          clipped(player.name ?? "Your account"),
          player.role === "auditor" && h("span.tag", "auditor"),
        ),
        h(
          "p",
          h("b", ONLY_WAY_BACK),
          " There is no password to reset. Save it, show it to nobody, and paste it here on any device.",
        ),
        h("div.row", saveButtons()),
        h(
          "div.row.further",
          h("button", { onclick: offerReplacing }, "Replace it"),
          h("button", { onclick: offerSigningOut }, "Sign out"),
          h("button.danger", { onclick: offerErasing }, "Erase me"),
        ),
      ),
    h(
      "form.panel.narrow",
      { onsubmit: (event) => once("sign in", () => offerSigningIn(valuesOf(event).token)) },
      player ? h("h2", "Sign in as someone else") : h("h1", "Sign in"),
      h(
        "p",
        player
          ? "This browser keeps one account at a time."
          : [
              "Players and auditors sign in with their token. New here? Just ",
              h("a", { href: "#/" }, "pick a game"),
              ".",
            ],
      ),
      field(
        "Token",
        h("input", { name: "token", type: "password", required: true, autocomplete: "current-password" }),
      ),
      h("div.row", h("button.primary", "Sign in")),
    ),
  );
}

const called = (player) => isolated(player.name ?? "") || "a nameless player";

async function offerSigningIn(credential) {
  const player = await identify(credential);
  if (me() && me().id !== player.id) {
    const content = [
      h("p", `That token belongs to ${called(player)}. You will no longer be ${called(me())} here.`),
      lastChance(),
    ];
    if (!(await ask("Change accounts?", content, "Change accounts"))) return;
  }
  signIn(player);
  toast(`You are signed in as ${called(player)}.`);
  location.hash = player.role === "auditor" ? "/disputes" : "/";
}

async function offerReplacing() {
  const warning = h("p", "Every copy that you saved stops working, and other devices are signed out.");
  const old = me().token;
  await ask("Replace your token?", warning, "Replace my token", (_, signal) => replaceToken(signal));
  if (!me() || me().token === old) return;
  dialog(
    "Save your new token",
    h("div.stack", h("p", `The old one no longer works. ${ONLY_WAY_BACK}`), h("div.row", saveButtons())),
  );
}

async function offerSigningOut() {
  if (!(await ask("Sign out?", lastChance(), "Sign me out"))) return;
  signOut();
  location.hash = "/";
}

function offerErasing() {
  const warning =
    "Your name, claims and notes are erased for good, and your token ends. The clock plays out your games.";
  ask("Erase yourself?", h("p", warning), "Erase me for good", async (_, signal) => {
    await erase(signal);
    toast("You are erased.");
    location.hash = "/";
  });
}
