// Verifying an export, and what came of it.

import { getAll, post } from "../client/api.js";
import { h } from "../lib/dom.js";
import { tamed } from "../lib/user-text.js";
import { seqOf, some } from "../lib/words.js";

const MARKS = new Map([
  [true, "✓ passed"],
  [false, "✗ failed"],
  [null, "– not run"],
]);

/** The export goes as the text that it came as: parsing it here could hide a fault, such as a repeated key. */
export const audit = (exportText, receipts) =>
  post("/v1/audits", `{"export":${exportText},"receipts":${JSON.stringify(receipts)}}`, {
    patience: 120_000,
  });

/** The service holds signatures against its own keys. This adds whether those are the visitor's `trusted` ones. */
export async function withKeysChecked(report, signed, trusted) {
  const published = await getAll("/v1/keys");
  const bytesOf = (keys, id) => keys.find((key) => key.id === id)?.public_key;
  const signers = signed.map((one) => one?.key_id);
  let fault = null;
  if (signers.some((id) => !bytesOf(trusted, id)))
    fault = "Something is signed by a key that is not in your file.";
  else if (signers.some((id) => bytesOf(trusted, id) !== bytesOf(published, id)))
    fault = "This service does not have the key that your file gives. Use croupier verify with --keys.";
  const check = { name: "your keys", passed: !fault, detail: fault ?? "Every signing key is in your file." };
  return { ...report, valid: report.valid && !fault, checks: [...report.checks, check] };
}

export function auditReport(report) {
  const sound = report.checks.filter((check) => check.name === "receipt" && check.passed);
  const checks = report.checks.filter((check) => !sound.includes(check));
  if (sound.length)
    checks.push({
      name: "receipts",
      passed: true,
      detail: `The log agrees with ${some(sound.length, "receipt")}.`,
    });
  const bad = report.first_bad_event_id;
  return h(
    "section.report",
    h(
      "p.verdict",
      { class: report.valid ? "good" : "bad", role: "status" },
      report.valid ? `✓ Valid: all ${some(report.event_count, "event")} hold` : "✗ Invalid",
      bad && `: the first bad event is number ${seqOf(bad)}`,
    ),
    h(
      "ul.checks",
      checks.map(({ name, passed, detail }) =>
        h(
          "li",
          { class: passed === false && "failed" },
          h("b", MARKS.get(passed)),
          h("span", h("strong", name), " ", tamed(detail)),
        ),
      ),
    ),
    report.notes.map((note) => h("p.hint", tamed(note))),
  );
}
