// One dispute, from its ruling to its outcome, on a page that prints.

import { get } from "../client/api.js";
import { comment } from "../client/commands.js";
import { rulesetOf } from "../client/rulesets.js";
import { me } from "../client/session.js";
import { field, h, once, paint, valuesOf } from "../lib/dom.js";
import { when } from "../lib/time.js";
import { sentence } from "../lib/user-text.js";
import { seqOf } from "../lib/words.js";
import { keepFresh } from "../parts/connection.js";
import { askToWithdraw, wordsBox } from "../parts/dispute-dialogs.js";
import { closing, findingLine, quoted, resolveButton, statusTag } from "../parts/disputes.js";
import { maySeeAll } from "../parts/eyes.js";
import { loadGame } from "../parts/frame.js";
import { kindOf } from "../parts/kinds.js";
import { share } from "../parts/links.js";
import { nameOfPlayer } from "../parts/names.js";
import { citedRules } from "../parts/rules.js";

export async function disputePage({ root, id, seq, signal }) {
  const path = `/disputes/${id}.${seq}`;
  const load = (options) => Promise.all([get(`/v1${path}`, options), loadGame(id, options)]);
  let [dispute, game] = await load();
  const kind = kindOf(game.ruleset);
  const { ruling } = dispute.finding;
  const [event, rulingNow, exhibit] = await Promise.all([
    get(`/v1/events/${dispute.event_id}`),
    ruling && get(`/v1/events/${ruling.event_id}/ruling`),
    ruling && kind.exhibit(game, ruling),
  ]);
  const evidence = ruling && kind.evidence(ruling);

  async function refresh(options) {
    [dispute, game] = await load(options);
    draw();
  }

  const stamp = (eventId, at) => h("p.hint", at && `${when(at)} · `, h("code", eventId));
  const part = (title, ...content) => h("section.stack.further", h("h2", title), content);

  const moment = () =>
    part(
      "The disputed event",
      h("p", sentence(event)),
      stamp(event.id, event.at),
      h(
        "div.row.unprinted",
        h("a.button", { href: `#/events/${event.id}` }, "See the moment"),
        evidence && h("a.button", { href: `#/games/${id}/${evidence.path}` }, evidence.label),
        maySeeAll(game) &&
          event.move !== null &&
          h("a.button", { href: `#/events/${ruling?.event_id ?? event.id}/what-if` }, "What if?"),
      ),
    );

  // A voiding changes the last ruling, and the finding keeps it as it stood.
  const rulingPart = () =>
    part(
      "The ruling",
      h("p", rulingNow.summary === ruling.summary ? sentence(rulingNow) : ruling.summary),
      stamp(ruling.event_id),
    );

  const remark = ({ event_id: eventId, side, text, at }) =>
    h(
      "li.stack.remark",
      { key: eventId },
      h("strong", side === "auditor" ? "An auditor" : nameOfPlayer(game, dispute)),
      quoted(game, text),
      stamp(eventId, at),
    );

  const send = (submitted) =>
    once("comment", async () => {
      const [box, { text }] = [submitted.target.elements.text, valuesOf(submitted)];
      dispute = await comment(game, dispute.id, text, signal);
      if (box.value === text) box.value = "";
      draw();
    });

  function draw() {
    const { finding, comments, resolution } = dispute;
    const isAuthor = dispute.player_id === me()?.id;
    const withdraw = async () => (await askToWithdraw(game, dispute)) && refresh();
    paint(
      root,
      h(
        "article.panel.narrow.case",
        h("h1", `${nameOfPlayer(game, dispute)} disputes event ${seqOf(event.id)}`, statusTag(dispute)),
        h(
          "p",
          "In ",
          h("a", { href: `#/games/${id}` }, `a game of ${rulesetOf(game.ruleset).title}`),
          ` of ${when(game.created_at)}`,
        ),
        quoted(game, dispute.claim),
        stamp(dispute.id, dispute.opened_at),
        h(
          "div.row.unprinted",
          h("button", { onclick: () => print() }, "Print"),
          h("button", { onclick: () => share(game, path) }, "Copy link"),
        ),
        moment(),
        ruling && rulingPart(),
        exhibit && h("section.stack.further", exhibit()),
        part(
          "The finding",
          findingLine(finding),
          finding.first_bad_event_id && stamp(finding.first_bad_event_id),
        ),
        part(
          "Comments",
          comments.length ? h("ol.stack", comments.map(remark)) : h("p", "None."),
          !resolution &&
            (isAuthor || me()?.role === "auditor") &&
            h(
              "form.stack.unprinted",
              { onsubmit: send },
              field("Your comment", wordsBox("text", { required: true, rows: 3 })),
              h("p.hint", "Until the game ends, only the dispute's author and auditors can read it."),
              h("div.row", h("button", "Add the comment")),
            ),
        ),
        part(
          "The outcome",
          resolution
            ? [closing(game, dispute), stamp(resolution.event_id, resolution.at)]
            : h("p", "It is open, until an auditor resolves it or its author withdraws it."),
          h(
            "div.row.unprinted",
            resolveButton(game, dispute, refresh),
            !resolution && isAuthor && h("button.danger", { onclick: withdraw }, "Withdraw"),
          ),
        ),
        ruling && part("The rules that the ruling cites", citedRules(game.ruleset, ruling.rules)),
      ),
    );
  }

  if (signal.aborted) return;
  draw();
  keepFresh(refresh, 5000, signal);
}
