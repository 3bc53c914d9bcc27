// Any moment of a game, through any eyes that the API allows.

import { get, getAll } from "../client/api.js";
import { me } from "../client/session.js";
import { hasEnded } from "../client/stream.js";
import { choice, field, h, paint } from "../lib/dom.js";
import { shortcuts } from "../lib/keys.js";
import { announce, ask, showError } from "../lib/messages.js";
import { copy } from "../lib/sharing.js";
import { when } from "../lib/time.js";
import { nameOf, seqOf } from "../lib/words.js";
import { disputesAbout } from "../parts/disputes.js";
import { felt } from "../parts/felt.js";
import { gameHeading, linkTo, loadGame } from "../parts/frame.js";
import { kindOf } from "../parts/kinds.js";
import { describe } from "../parts/narration.js";
import { citedRules } from "../parts/rules.js";

const WINDOW = 200;

export async function replay({ root, id, seq, query, signal }) {
  let game = await loadGame(id);
  if (seq < 1 || seq > game.seq) await get(`/v1/events/${id}.${seq}`); // for the API's own explanation
  let [rulings, disputes] = await Promise.all([
    getAll(`/v1/games/${id}/rulings`),
    getAll(`/v1/games/${id}/disputes`),
  ]);
  const ownEyes = game.you === null ? "spectator" : `seat:${game.you}`;
  const windows = new Map();
  let eyes = ownEyes;
  let frame, addressing;

  /** A long game is fetched a window at a time, as the visitor gets there. */
  async function frameAt(wanted, as) {
    const start = wanted - 1 - ((wanted - 1) % WINDOW);
    const key = `${as} ${start}`;
    if (!windows.has(key)) {
      const page = get(
        `/v1/games/${id}/replay?limit=${WINDOW}&as=${as}${start ? `&after=${id}.${start}` : ""}`,
      );
      windows.set(key, page);
      page.catch(() => windows.delete(key));
    }
    return (await windows.get(key)).items[wanted - 1 - start];
  }

  async function go(to) {
    const [wanted, as] = [(seq = Math.min(Math.max(to, 1), game.seq)), eyes];
    const found = await frameAt(wanted, as);
    if (signal.aborted || wanted !== seq || as !== eyes) return;
    frame = found;
    announce(describe(frame.event, frame.game));
    draw();
    // Browsers limit how often the address may change, and a held key would pass that.
    clearTimeout(addressing);
    const address = `#/events/${id}.${seq}${eyes === ownEyes ? "" : `?as=${eyes}`}`;
    const here = location.hash; // A link that is followed meanwhile changes it before the signal fires.
    addressing = setTimeout(() => location.hash === here && history.replaceState(null, "", address), 120);
  }

  async function look(as) {
    const onRecord = me()?.role === "auditor" && !hasEnded(game) && as !== "spectator";
    const warning = h("p", "The game is still being played. The players will see that an auditor looked.");
    if (!onRecord || (await ask("Look at hidden cards?", warning, "Look"))) eyes = as;
  }

  async function reload() {
    [game, disputes] = await Promise.all([loadGame(id), getAll(`/v1/games/${id}/disputes`)]);
    rulings = await getAll(`/v1/games/${id}/rulings`);
    windows.clear();
    draw();
  }

  const rulingSeqs = () => rulings.map((ruling) => seqOf(ruling.event_id));
  const steps = {
    Home: ["First event", "|‹", () => 1],
    PageUp: ["Previous ruling", "‹ Ruling", () => rulingSeqs().findLast((at) => at < seq) ?? seq],
    ArrowLeft: ["Step back", "‹", () => seq - 1],
    ArrowRight: ["Step forward", "›", () => seq + 1],
    PageDown: ["Next ruling", "Ruling ›", () => rulingSeqs().find((at) => at > seq) ?? seq],
    End: ["Last event", "›|", () => game.seq],
  };

  function transport() {
    const button = ([key, [label, face, target]]) =>
      h(
        "button",
        {
          "aria-label": label,
          "aria-keyshortcuts": key,
          "aria-disabled": String(target() === seq || target() < 1 || target() > game.seq),
          title: `${label} (${key})`,
          onclick: () => go(target()),
        },
        face,
      );
    return h(
      "div.transport",
      h("div.steps", Object.entries(steps).map(button)),
      h("input", {
        type: "range",
        min: 1,
        max: game.seq,
        live: { value: seq },
        "aria-label": "Event",
        oninput: (event) => go(Number(event.target.value)),
      }),
      h("span.position", `Event ${frame.event.seq} of ${game.seq}`),
    );
  }

  function sidebar({ event }, sentence) {
    const ruling =
      rulings.find((one) => one.event_id === event.id) ?? rulings.find((one) => concerns(one, event.id));
    const evidence = ruling && kindOf(game.ruleset).evidence(ruling);
    const link = linkTo(game, `/events/${event.id}`, hasEnded(game) ? { as: eyes } : {});
    const onchange = async ({ target }) => (await look(target.value), go(seq));
    return h(
      "aside.panel",
      field("Seen by", choice({ onchange, live: { value: eyes } }, allowedEyes(game))),
      h(
        "div.row",
        h(
          "button",
          { onclick: () => copy(link, link.includes("invite=") ? "Link, with the invite," : "Link") },
          "Copy link to this moment",
        ),
        h("small", when(event.at), event.by === "clock" && " · moved by the clock"),
      ),
      ruling &&
        h(
          "section.ruling",
          h("h2", ruling.event_id === event.id ? "The ruling" : "The ruling that followed"),
          h("p", ruling.summary),
          evidence && h("a.button.primary", { href: `#/games/${id}/${evidence.path}` }, evidence.label),
          h("details", h("summary", "The rules behind it"), citedRules(game.ruleset, ruling.rules)),
        ),
      disputesAbout(game, event.id, sentence, disputes, reload),
    );
  }

  function draw() {
    const sentence = describe(frame.event, frame.game);
    const status = h("div.status", h("strong", sentence));
    paint(
      root,
      gameHeading(game, "replay"),
      transport(),
      h(
        "div.beside",
        felt({ game: { ...frame.game, legal: [] }, event: frame.event, status }),
        sidebar(frame, sentence),
      ),
    );
  }

  const asked = query.get("as");
  if (allowedEyes(game).some(([as]) => as === asked)) await look(asked);
  else if (asked)
    showError(new Error("This link asks for eyes that you may not use, so it opens with your own."));
  await go(seq);
  shortcuts(
    Object.fromEntries(Object.entries(steps).map(([key, step]) => [key, () => go(step[2]())])),
    signal,
  );
}

function allowedEyes(game) {
  const any = hasEnded(game) || me()?.role === "auditor";
  const seats = game.seats.filter(({ seat }) => any || seat === game.you);
  return [
    ["spectator", "A spectator"],
    ...seats.map(({ seat }) => [`seat:${seat}`, nameOf(game, seat)]),
    ...(any ? [["all", "All cards face up"]] : []),
  ];
}

function concerns(ruling, eventId) {
  return [ruling.played_event_ids, ruling.played_event_id, ruling.revealed_event_id, ruling.asked_event_id]
    .flat()
    .includes(eventId);
}
