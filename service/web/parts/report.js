// Verifying an export, and what came of it.

import { post } from "../client/api.js";
import { h } from "../lib/dom.js";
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
      "h3.verdict",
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
          h("span", h("strong", name), " ", detail),
        ),
      ),
    ),
    report.notes.map((note) => h("p.hint", note)),
  );
}
