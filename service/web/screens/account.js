import {
  erase,
  identify,
  listDevices,
  refreshName,
  rename,
  replaceToken,
  signIn,
  signOut,
} from "../client/account.js";
import { fingerprintOf, learnFingerprints, myKeys } from "../client/keys.js";
import { secretsOf } from "../client/secrets.js";
import { me } from "../client/session.js";
import { ask, dialog } from "../lib/dialogs.js";
import { field, h, once, paint, valuesOf } from "../lib/dom.js";
import { toast } from "../lib/messages.js";
import { clipped, isolated } from "../lib/user-text.js";
import { lastChance, ONLY_WAY_BACK, saveButtons } from "../parts/credential.js";
import { deviceList } from "../parts/devices.js";
import { nameInput } from "../parts/naming.js";

const NO_SECRET =
  "This device has your token without a signing secret. A token recovers an account, never a key: a seat that " +
  "you took with a key needs what “Copy my token” gives on that device. At a new table you get a new key.";

export async function account({ root, signal }) {
  async function refresh() {
    const publicKey = (await myKeys())[0]?.publicKey;
    await learnFingerprints([publicKey]);
    // Saving the token and signing out must work even while the service does not.
    const [devices] = me() ? await Promise.all([listDevices(), refreshName()]).catch(() => []) : [];
    if (!signal.aborted) draw(root, { devices, publicKey }, refresh);
  }
  draw(root, {}, refresh);
  await refresh();
}

function draw(root, { devices, publicKey }, refresh) {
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
        lacksSecret() && h("p.hint", NO_SECRET),
        publicKey &&
          h(
            "p.hint",
            "It holds the secret of your signing key, which this page never sends. The key's fingerprint is ",
            h("code", fingerprintOf(publicKey)),
            ".",
          ),
        h(
          "div.row.further",
          h("button", { onclick: offerReplacing }, "Replace it"),
          h("button", { onclick: () => offerRenaming().then(refresh) }, "Rename me"),
          h("button", { onclick: offerSigningOut }, "Sign out"),
          h("button.danger", { onclick: offerErasing }, "Erase me"),
        ),
      ),
    player && devices && deviceList(devices, refresh),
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

const lacksSecret = () => me().role === "player" && !secretsOf(me()).length;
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
  if (lacksSecret()) toast(NO_SECRET, 15_000);
  location.hash = player.role === "auditor" ? "/disputes" : "/";
}

function offerRenaming() {
  const name = field("New name", nameInput({ value: me().name, autofocus: true }));
  return ask("Change your name", name, "Rename", (values, signal) => rename(values.name, signal));
}

async function offerReplacing() {
  const warning = h(
    "p",
    "Every copy of this token stops working, on any device. Your signing key stays the same.",
  );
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
    "Your name and all that you wrote are erased for good, and your tokens end. First you resign each running " +
    "game in which this device signs for you. Where it lacks the key the clock plays on, and at a seat without " +
    "a key, a bot. Your key stays in your games' logs, and links them.";
  ask("Erase yourself?", h("p", warning), "Erase me for good", async (_, signal) => {
    await erase(signal);
    toast("You are erased.");
    location.hash = "/";
  });
}
