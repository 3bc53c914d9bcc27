// Text that a user chose. It passes through here, so that it cannot change what is around it.

import { h } from "./dom.js";

const LONGEST_IN_A_SENTENCE = 24;

/** Without towers of accents that reach into other lines. */
const lowered = (text) => text.replace(/(\p{M}{4})\p{M}+/gu, "$1");

/** Without those, and without direction controls. */
export const tamed = (text) => lowered(text.replace(/\p{Bidi_Control}/gu, ""));

/** An event or a ruling in the service's words, which have already isolated the names in them. */
export const sentence = ({ text }) => lowered(text);

// A line break would end an isolate.
const oneLine = (text) =>
  tamed(text)
    .replace(/[\p{Cc}\u2028\u2029]/gu, " ")
    .trim();

export const letters = (text) =>
  Array.from(new Intl.Segmenter().segment(oneLine(text)), (one) => one.segment);

/** For use inside a string: shortened, and isolated if it may run from right to left. */
export function isolated(text) {
  const all = letters(text);
  const short =
    all.length > LONGEST_IN_A_SENTENCE
      ? `${all.slice(0, LONGEST_IN_A_SENTENCE - 1).join("")}…`
      : all.join("");
  return /[^\x20-\u058f]/.test(short) ? `\u2068${short}\u2069` : short;
}

/** On one line of its own, and cut at its own end where there is no room. */
export const clipped = (text) => h("bdi.clipped", oneLine(text));

export const quotation = (text) => h("blockquote", { dir: "auto" }, tamed(text));
