export const some = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const spaced = (id) => String(id).replaceAll("_", " ");
export const listed = (items) => new Intl.ListFormat("en-GB").format(items);
export const times = (count, make) => Array.from({ length: count }, (_, place) => make(place));
export const seqOf = (eventId) => Number(eventId.split(".").at(-1));

/** What to call a seat. Names need not be unique, so namesakes get their seat's number. */
export function nameOf(game, seat) {
  const taken = game.seats.find((one) => one.seat === seat);
  if (taken?.bot) return `Bot ${seat}`;
  if (!taken?.name) return `Seat ${seat}`;
  // Isolated, so that a right-to-left name cannot reorder the sentence around it.
  const name = /[^\x20-\u058f]/.test(taken.name) ? `\u2068${taken.name}\u2069` : taken.name;
  return game.seats.some((one) => one !== taken && one.name === taken.name) ? `${name} (seat ${seat})` : name;
}
