// Each round's oven as far as it has been turned over, and which of its cards a ruling concerns.

/**
 * Gives `{round, entries, faceDown}` for each round. An entry is a batch `{lot, seat, ingredient, count}`,
 * or an order `{number, seat, order, ruling}`. Cards still in the oven are only counted (MM-9).
 */
export function ovensOf(events, rulings) {
  const ovens = [];
  const playedIds = [];
  for (const event of events) {
    const oven = ovens.at(-1);
    if (event.type === "hands_dealt" || event.type === "round_started") {
      const leftovers = Object.values(event.oven ?? {}).reduce((sum, count) => sum + count, 0);
      ovens.push({ round: event.round ?? 1, entries: [], faceDown: leftovers });
    } else if (event.type === "ingredients_played") {
      playedIds.push(event.id);
      oven.faceDown += event.count;
    } else if (event.type === "order_played") {
      oven.faceDown += 1;
    } else if (event.type === "ingredients_revealed") {
      oven.faceDown -= event.count;
      oven.entries.push({ ...event, lot: event.seat === null ? event.ingredient : playedIds.shift() });
    } else if (event.type === "order_revealed") {
      oven.faceDown -= 1;
      const ruling = rulings.find((one) => one.revealed_event_id === event.id);
      oven.entries.push({ ...event, ruling, number: oven.entries.filter((entry) => entry.order).length + 1 });
    }
  }
  return ovens;
}

/** By lot, a mark for each of its first cards: `{role, number}`, where the role is used, taken or gone. */
export function marksFor(oven, picked) {
  const marks = new Map();
  const takers = new Map(picked.taken_by.map((taker) => [taker.event_id, taker.cards]));
  for (const { ruling, number } of oven.entries) {
    if (!ruling || (!ruling.baked && ruling !== picked)) continue;
    for (const supplied of ruling.supplied_by) {
      // Leftovers of earlier rounds come up as one batch of each kind.
      const lot = supplied.round < oven.round ? supplied.ingredient : supplied.event_id;
      let role = takers.get(ruling.event_id)?.[supplied.ingredient] ? "taken" : "gone";
      if (ruling === picked) role = "used";
      marks.set(lot, [...(marks.get(lot) ?? []), ...Array(supplied.count).fill({ role, number })]);
    }
    if (ruling === picked) break;
  }
  return marks;
}
