// An account's devices, each with a token of its own.

import { addDevice, removeDevice } from "../client/account.js";
import { ask, dialog } from "../lib/dialogs.js";
import { field, h } from "../lib/dom.js";
import { when } from "../lib/time.js";
import { clipped, isolated } from "../lib/user-text.js";
import { copyButtons } from "./credential.js";

const UNNAMED = "Unnamed device";

/** `changed()` follows any write. */
export function deviceList(devices, changed) {
  const row = (device) =>
    h(
      "li",
      { key: device.id },
      h(
        "div",
        clipped(device.label ?? UNNAMED),
        h("small.hint", `Added ${when(device.created_at)}`, !device.used && " · never used"),
      ),
      device.current
        ? h("span.tag", "this one")
        : h(
            "button",
            { "aria-label": `Remove ${called(device)}`, onclick: () => offerRemoving(device).then(changed) },
            "Remove",
          ),
    );
  return h(
    "section.panel.narrow",
    h("h2", "Your devices"),
    h("p", "Give each its own token, and you can shut one out without the others."),
    h("ul.devices", devices.map(row)),
    h("div.row", h("button", { onclick: () => offerAdding().then(changed) }, "Add a device")),
  );
}

const called = (device) => isolated(device.label ?? UNNAMED);

async function offerAdding() {
  const name = field(
    "What is it called?",
    h("input", { name: "label", required: true, maxlength: 100, autofocus: true }),
  );
  const credential = await ask("Add a device", name, "Make its token", ({ label }, signal) =>
    addDevice(label, signal),
  );
  if (!credential) return;
  dialog(
    "Take this to the other device",
    h(
      "div.stack",
      h("p", "Sign in there with it. It holds your signing secret too, and is offered only this once."),
      h(
        "div.row",
        copyButtons("Copy its token", () => credential),
      ),
    ),
  );
}

function offerRemoving(device) {
  const warning = h(
    "p",
    `The token of ${called(device)} stops working, with every copy of it. A signing secret cannot be taken back.`,
  );
  return ask("Remove this device?", warning, "Remove it", (_, signal) => removeDevice(device, signal));
}
