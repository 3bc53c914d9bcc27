import { get, post, request } from "../client/api.js";
import { me, setPlayer } from "../client/session.js";
import { field, h, once, paint, valuesOf } from "../lib/dom.js";
import { ask, toast } from "../lib/messages.js";
import { copy } from "../lib/sharing.js";

export function account({ root }) {
  const player = me();
  paint(
    root,
    player &&
      h(
        "section.panel.narrow",
        h("h1", h("bdi", player.name), player.role === "auditor" && h("span.tag", "auditor")),
        h("p", "Your token is your only key. Copy it to play on another device, and show it to nobody."),
        h(
          "div.row",
          h("button.primary", { onclick: () => copy(me().token, "Token") }, "Copy my token"),
          h("button", { onclick: replaceToken }, "Replace it"),
          h("button", { onclick: signOut }, "Sign out"),
          h("button.danger", { onclick: erase }, "Erase me"),
        ),
      ),
    h(
      "form.panel.narrow",
      { onsubmit: (event) => once("sign in", () => signIn(valuesOf(event).token.trim())) },
      player ? h("h2", "Sign in as someone else") : h("h1", "Sign in"),
      h(
        "p",
        player
          ? "Copy your own token first: this browser keeps only one."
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

async function signIn(token) {
  if (!/^[!-~]+$/.test(token)) throw new Error("That is no token: a token has no spaces or special letters.");
  const player = await get("/v1/players/me", { token });
  setPlayer({ ...player, token });
  location.hash = player.role === "auditor" ? "/disputes" : "/";
}

function replaceToken() {
  ask("Replace your token?", h("p", "Other devices will be signed out."), "Replace my token", async () => {
    setPlayer(await post("/v1/players/me/token"));
    await get("/v1/players/me"); // The old token ends when the new one is first used.
    toast("Your token is replaced.");
  });
}

function signOut() {
  ask(
    "Sign out?",
    h("p", "Without a copy of your token, you cannot come back to your games."),
    "Sign me out",
    leave,
  );
}

function erase() {
  const warning =
    "Your name, claims and notes are erased for good, and your token ends. The clock plays out your games.";
  ask("Erase yourself?", h("p", warning), "Erase me for good", async () => {
    await request("DELETE", "/v1/players/me");
    toast("You are erased.");
    leave();
  });
}

function leave() {
  setPlayer(null);
  location.hash = "/";
}
