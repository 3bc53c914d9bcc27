// A table before its game starts.

import { post, request } from "../client/api.js";
import { sitDown } from "../client/play.js";
import { me } from "../client/session.js";
import { ask } from "../lib/dialogs.js";
import { choice, h, once, valuesOf } from "../lib/dom.js";
import { copy } from "../lib/sharing.js";
import { duration } from "../lib/time.js";
import { capital, some, spaced, times } from "../lib/words.js";
import { CLOCK_RULE } from "./clock.js";
import { invitationTo, whoCanOpen } from "./links.js";
import { ensurePlayer } from "./naming.js";
import { plate } from "./plate.js";

/** `changed(game)` takes the reply to each write. */
export function waitingRoom(game, changed) {
  const path = `/v1/games/${game.id}`;
  const link = invitationTo(game);
  const hosting = game.created_by === me()?.id;
  const write = (work) => (event) => once(path, async () => changed(await work(event)));
  const sit = (seat) => write(async () => ((await ensurePlayer()) ? sitDown(game, seat) : game));
  const fill = write((event) => post(`${path}/bots`, valuesOf(event)));
  const cancel = write(
    async () =>
      (await ask(
        "Cancel this table?",
        h("p", "Nobody will be able to play at it."),
        "Cancel the table",
        (_, signal) => post(`${path}/cancellation`, undefined, { signal }),
      )) ?? game,
  );
  const place = (seat) => {
    if (game.seats.some((taken) => taken.seat === seat)) return plate(game, seat);
    const maySit = game.you === null && me()?.role !== "auditor";
    return h(
      "section.plate.free",
      { key: `free ${seat}` },
      `Seat ${seat} is free`,
      maySit &&
        h("button.gold", { onclick: sit(seat), "aria-label": `Sit here, at seat ${seat}` }, "Sit here"),
    );
  };
  const terms = Object.entries(game.options).map(([name, value]) => `${capital(spaced(name))}: ${value}`);
  return h(
    "section.felt.waiting",
    { key: "waiting", "aria-label": "The table", tabindex: -1, "data-next": true },
    h("h2", `Waiting for ${some(game.seat_count - game.seats.length, "more player")}`),
    h(
      "p.aside",
      [...terms, `${duration(game.move_seconds * 1000)} for each move`].join(" · "),
      h("br"),
      CLOCK_RULE,
    ),
    h("div.plates", times(game.seat_count, place)),
    h(
      "div.invitation",
      h("input", {
        readonly: true,
        value: link,
        "aria-label": "Link to this table",
        onfocus: (event) => event.target.select(),
      }),
      h("button.gold", { onclick: () => copy(link, "Link") }, "Copy link"),
    ),
    h("p.aside", `Share this link. ${whoCanOpen(game)}`),
    h(
      "div.actions",
      hosting &&
        h(
          "form.row",
          { onsubmit: fill },
          choice({ name: "level", "aria-label": "The bots' level" }, [
            ["standard", "Standard"],
            ["random", "Random"],
          ]),
          h("button", "Fill with bots"),
        ),
      game.you !== null &&
        h(
          "button",
          { key: "stand", onclick: write(() => request("DELETE", `${path}/seats/me`)) },
          "Stand up",
        ),
      hosting && h("button", { key: "cancel", onclick: cancel }, "Cancel table"),
    ),
    h(
      "p.aside",
      "Your browser adds its own seed to the shuffle when you sit. The server is already bound to this one:",
      h("code.digest", game.seed_commitment),
    ),
  );
}
