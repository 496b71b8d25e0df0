// @ts-check
// The dialog of one decision.

const dialog = /** @type {HTMLDialogElement} */ (byId("detail"));

/** @param {Entry} entry */
const verdictBadge = (entry) => badge(entry.verdict, entry.auto_merge ? "merge (auto)" : entry.verdict);

/**
 * @param {Child} mark
 * @param {Child[]} content
 */
const item = (mark, ...content) => el("li", "", mark, el("div", "", ...content));

/** @param {Finding} f */
const findingItem = (f) => item(badge(f.waiver ? "waived" : f.effect),
  el("code", "", f.rule), el("p", "", f.message, " ", f.url && link("details", f.url)),
  f.file && el("p", "quiet", `at ${f.file}${f.line ? `:${f.line}` : ""}`),
  f.waiver && el("p", "", link(`Waived by ${f.waiver.by}`, f.waiver.url), `: ${f.waiver.reason}`),
  f.remedy && el("p", "quiet", "→ ", ...withCode(f.remedy)));

/** @param {Entry} entry */
const actionItems = (entry) => [
  ...entry.actions.map((action) => item(badge(action.error ? "failed" : "done"),
    action.kind, action.commit && el("code", "", ` ${action.commit.slice(0, 12)}`), action.by && ` by ${action.by}`,
    action.detail && ` (${action.detail})`,
    el("span", "quiet", ` ${when(action.time)}`), action.error && el("p", "", action.error))),
  ...(entry.unfinished ?? []).map((kind) => item(badge("unknown"), `${kind} was intended, and no outcome was recorded`)),
  ...(entry.settled ?? []).map(({ kind, reason }) => item(badge("superseded"), `${kind} was intended, and superseded: ${reason}`)),
];

/** @param {Entry} entry */
function provenance(entry) {
  const facts = { "Record": entry.record, "Head": entry.head_sha, "Merge commit": entry.merge_commit, "Policy": entry.policy, "regate": entry.regate };
  const rows = Object.entries(facts).flatMap(([name, value]) => (value ? [el("dt", "", name), el("dd", "", el("code", "", value))] : []));
  if (entry.run) rows.push(el("dt", "", "Workflow run"), el("dd", "", link(`${entry.run.id ?? "run"}`, entry.run.url)));
  return el("dl", "", ...rows);
}

/** @param {Entry} entry */
function describe(entry) {
  const title = el("h2", "", entry.title || pullOf(entry)), actions = actionItems(entry);
  title.id = "detail-title";
  const others = all.filter((other) => pullOf(other) === pullOf(entry)).map((other) => {
    const label = `${when(other.time)} at ${other.head_sha.slice(0, 7)}`;
    return item(verdictBadge(other), other === entry ? `${label}, shown here` : button(label, () => openDecision(other.record)));
  });
  return el("div", "", title,
    el("p", "", verdictBadge(entry), " ", link(pullOf(entry), entry.url), el("span", "quiet", ` by ${entry.author}, decided ${when(entry.time)} UTC`)),
    entry.trial && nothing("A trial: this was decided afterwards or in a dry run, to try a policy, and regate did nothing about it."),
    el("h3", "", "Findings"), el("ul", "", ...entry.findings.map(findingItem)),
    !!entry.omitted && nothing(`And ${entry.omitted} more, which regate audit show lists.`),
    el("h3", "", "Actions"), actions.length ? el("ul", "", ...actions) : nothing("None."),
    el("h3", "", "Decisions on this pull request"), list("ul", "", others),
    el("h3", "", "Evidence"), provenance(entry));
}

/** @param {string} record */
function describeUnknown(record) {
  const title = el("h2", "", "No such record");
  title.id = "detail-title";
  return el("div", "", title, el("p", "", "This report has no decision ", el("code", "", record),
    ". It may be outside the report's filters, or newer than the report; ", el("code", "", "regate audit show"), " looks in the whole store."));
}

/** @param {string} record the start of its id, or "" to close the dialog */
function showDecision(record) {
  if (!record) return dialog.close();
  const entry = record.length >= MIN_ID && all.find((other) => other.record.startsWith(record.toLowerCase()));
  byId("detail-body").replaceChildren(entry ? describe(entry) : describeUnknown(record));
  if (dialog.open) dialog.querySelector("button")?.focus();
  else dialog.showModal();
  dialog.scrollTop = 0;
}
