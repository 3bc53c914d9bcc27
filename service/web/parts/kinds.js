// How each card game is drawn. The games build on these parts, so `main.js` hands them in.

import { plain } from "./plain-game.js";

const registered = new Map();

/** `plain-game.js` describes what a kind provides, and fills in whatever it leaves out. */
export const registerKind = (kind) => registered.set(kind.id, { ...plain, ...kind });

export const kinds = () => [...registered.values()];
export const kindOf = (ruleset) => registered.get(ruleset) ?? plain;
