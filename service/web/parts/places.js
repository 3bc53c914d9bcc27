// The seats of a table that is still open: taken, reserved or free.

import { freeSeat, standUp } from "../client/commands.js";
import { seatBots, sitDown } from "../client/seating.js";
import { me } from "../client/session.js";
import { ask } from "../lib/dialogs.js";
import { h } from "../lib/dom.js";
import { isolated } from "../lib/user-text.js";
import { times } from "../lib/words.js";
import { isInvited } from "./game-row.js";
import { nameOf } from "./names.js";
import { ensurePlayer } from "./naming.js";
import { plate } from "./plate.js";

/** `write(work)` makes a handler of work that gives the changed game. `botLevel()` is the host's choice. */
export function places(game, write, botLevel) {
  const hosting = game.created_by === me()?.id;
  const sit = (seat) => write(async () => ((await ensurePlayer()) ? sitDown(game, seat) : game));

  function removeButton(seat, playerId, name) {
    const warning = h("p", `${name} will not be able to sit at this table again.`);
    const remove = () => freeSeat(game, seat, playerId);
    const confirmed = async () => (await ask("Free this seat?", warning, "Free the seat", remove)) ?? game;
    const onclick = write(playerId ? confirmed : remove);
    return (
      hosting && playerId !== me().id && h("button", { onclick, "aria-label": `Remove ${name}` }, "Remove")
    );
  }

  function reserved(seat) {
    const [playerId, name] = [game.reserved[seat], isolated(game.reserved_names[seat] ?? "a former player")];
    if (playerId !== me()?.id)
      return [`Seat ${seat} is reserved for ${name}`, removeButton(seat, playerId, name)];
    return [
      `Seat ${seat} is reserved for you`,
      h("button.gold", { onclick: sit(seat) }, "Accept"),
      h("button", { onclick: write(() => standUp(game)) }, "Decline"),
    ];
  }

  function free(seat) {
    const maySit = game.you === null && me()?.role !== "auditor" && !isInvited(game);
    const seatBot = write(() => seatBots(game, { level: botLevel(), seat }));
    return [
      `Seat ${seat} is free`,
      maySit &&
        h("button.gold", { onclick: sit(seat), "aria-label": `Sit here, at seat ${seat}` }, "Sit here"),
      hosting && h("button", { onclick: seatBot, "aria-label": `Seat a bot, at seat ${seat}` }, "Seat a bot"),
    ];
  }

  function place(seat) {
    const taken = game.seats.find((one) => one.seat === seat);
    if (taken) return plate(game, seat, { details: removeButton(seat, taken.player_id, nameOf(game, seat)) });
    return h(
      "section.plate.free",
      { key: `free ${seat}` },
      game.reserved[seat] ? reserved(seat) : free(seat),
    );
  }

  return h("div.plates", times(game.seat_count, place));
}
