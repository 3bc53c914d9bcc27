// Reading a file that the visitor chose.

import { isolated } from "./user-text.js";

const LARGEST_FILE = 64 * 2 ** 20;

/** Windows shells save UTF-16. JSON starts with an ASCII character, so a zero byte gives that away. */
export async function readJson(file) {
  const name = isolated(file.name);
  if (file.size > LARGEST_FILE) throw new Error(`${name} is over 64 MiB, more than any game's export.`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  let [encoding, text] = ["utf-8", null];
  if (bytes[0] === 0xfe || bytes[0] === 0) encoding = "utf-16be";
  else if (bytes[0] === 0xff || bytes[1] === 0) encoding = "utf-16le";
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
    return { text, content: JSON.parse(text) };
  } catch {
    throw new Error(
      text === null ? `${name} is not text.` : `${name} is not whole JSON. It may have been cut short.`,
    );
  }
}
