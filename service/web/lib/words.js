export const some = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const spaced = (id) => String(id).replaceAll("_", " ");
export const listed = (items) => new Intl.ListFormat("en-GB").format(items);
export const times = (count, make) => Array.from({ length: count }, (_, place) => make(place));
export const seqOf = (eventId) => Number(eventId.split(".").at(-1));
