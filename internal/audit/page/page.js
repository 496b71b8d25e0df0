// @ts-check
// The filters, the table and the dialog of one decision.

/** @type {Entry[]} */
const all = JSON.parse(byId("data").textContent ?? "[]");
all.sort((x, y) => Date.parse(x.time) - Date.parse(y.time));
const repositories = distinct(all.map((entry) => entry.repository));
const filters = /** @type {HTMLFormElement} */ (byId("filters"));
const dialog = /** @type {HTMLDialogElement} */ (byId("detail"));
const PAGE = 100;
let chosen = all;

/** @param {string} name */
const field = (name) => /** @type {HTMLInputElement | HTMLSelectElement} */ (filters.elements.namedItem(name));

/** @param {Entry} entry */
const verdictBadge = (entry) => badge(entry.verdict, entry.auto_merge ? "merge (auto)" : entry.verdict);

/**
 * @param {Entry} entry
 * @param {string} word in lower case
 */
function mentions(entry, word) {
  if (/^#\d+$/.test(word)) return word === `#${entry.number}`;
  if ([entry.record, entry.head_sha, entry.merge_commit].some((id) => word.length >= 7 && id?.startsWith(word))) return true;
  const said = entry.findings.flatMap((f) => [f.rule, f.message, f.waiver?.by, f.waiver?.reason]);
  return [pullOf(entry), entry.title, entry.author, ...said].some((text) => text?.toLowerCase().includes(word));
}

function render() {
  const [text, verdict, rule, author, since, until] = ["text", "verdict", "rule", "author", "since", "until"].map((name) => field(name).value);
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  chosen = all.filter((entry) => (!verdict || entry.verdict === verdict) && (!author || entry.author === author) &&
    (!rule || entry.findings.some((f) => f.rule === rule)) && (!since || day(entry.time) >= since) && (!until || day(entry.time) <= until) &&
    words.every((word) => mentions(entry, word)));
  byId("totals").replaceChildren(...totals(chosen));
  byId("timeline").replaceChildren(...timeline(chosen));
  byId("rules").replaceChildren(holdingRules(chosen, chooseRule));
  byId("durations").replaceChildren(durations(chosen));
  byId("waivers").replaceChildren(waivers(chosen, show));
  byId("rows").replaceChildren();
  addRows();
}

/** @param {string} rule */
function chooseRule(rule) {
  field("rule").value = rule;
  render();
  field("rule").focus();
}

/** Adds the next rows, newest first, and returns them. */
function addRows() {
  const left = chosen.length - byId("rows").childElementCount;
  const rows = chosen.slice(Math.max(0, left - PAGE), left).reverse().map(row);
  byId("rows").append(...rows);
  byId("more").hidden = left <= PAGE;
  byId("count").textContent = `${byId("rows").childElementCount.toLocaleString("en")} of ${chosen.length.toLocaleString("en")}, newest first`;
  return rows;
}

/** @param {Entry} entry */
function row(entry) {
  const effect = entry.verdict === "merge" ? "allow" : entry.verdict;
  const name = `${repositories.length > 1 ? pullOf(entry) : `#${entry.number}`} ${entry.title}`;
  return el("tr", "", ...[
    when(entry.time), button(name, () => show(entry)), entry.author, verdictBadge(entry),
    el("code", "", distinct(entry.findings.filter((f) => f.effect === effect).map((f) => f.rule)).join(", ")),
    el("span", "", ...results(entry)),
  ].map((content) => el("td", "", content)));
}

/** @param {Entry} entry */
const results = (entry) => [
  entry.actions.some(merged) && badge("done", "merged"),
  entry.actions.some((action) => action.kind === "close" && !action.error) && badge("close", "closed"),
  ...distinct(entry.actions.filter((action) => action.error).map((action) => action.kind)).map((kind) => badge("failed", `${kind} failed`)),
  ...(entry.unfinished ?? []).map((kind) => badge("unknown", `${kind} unknown`)),
  entry.findings.some((f) => f.waiver) && badge("waived"),
];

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
  f.remedy && el("p", "quiet", `→ ${f.remedy}`));

/** @param {Entry} entry */
const actionItems = (entry) => [
  ...entry.actions.map((action) => item(badge(action.error ? "failed" : "done"),
    action.kind, action.commit && el("code", "", ` ${action.commit.slice(0, 12)}`), action.by && ` by ${action.by}`,
    action.detail && ` (${action.detail})`,
    el("span", "quiet", ` ${when(action.time)}`), action.error && el("p", "", action.error))),
  ...(entry.unfinished ?? []).map((kind) => item(badge("unknown"), `${kind} was intended, and no outcome was recorded`)),
];

/** @param {Entry} entry */
function provenance(entry) {
  const facts = { "Record": entry.record, "Head": entry.head_sha, "Merge commit": entry.merge_commit, "Policy": entry.policy, "regate": entry.regate };
  const rows = Object.entries(facts).flatMap(([name, value]) => (value ? [el("dt", "", name), el("dd", "", el("code", "", value))] : []));
  if (entry.run) rows.push(el("dt", "", "Workflow run"), el("dd", "", link(`${entry.run.id ?? "run"}`, entry.run.url)));
  return el("dl", "", ...rows);
}

/** @param {Entry} entry */
function show(entry) {
  const title = el("h2", "", entry.title || pullOf(entry)), actions = actionItems(entry);
  title.id = "detail-title";
  const history = all.filter((other) => pullOf(other) === pullOf(entry)).map((other) => {
    const label = `${when(other.time)} at ${other.head_sha.slice(0, 7)}`;
    return item(verdictBadge(other), other === entry ? `${label}, shown here` : button(label, () => show(other)));
  });
  byId("detail-body").replaceChildren(el("div", "", title,
    el("p", "", verdictBadge(entry), " ", link(pullOf(entry), entry.url), el("span", "quiet", ` by ${entry.author}, decided ${when(entry.time)} UTC`)),
    el("h3", "", "Findings"), el("ul", "", ...entry.findings.map(findingItem)),
    !!entry.omitted && nothing(`And ${entry.omitted} more, which regate audit show lists.`),
    el("h3", "", "Actions"), actions.length ? el("ul", "", ...actions) : nothing("None."),
    el("h3", "", "Decisions on this pull request"), list("ul", "", history),
    el("h3", "", "Evidence"), provenance(entry)));
  if (dialog.open) dialog.querySelector("button")?.focus();
  else dialog.showModal();
  remember(`#${entry.record.slice(0, 12)}`);
}

/**
 * Keeps the open decision in the address, so that it can be passed on.
 * @param {string} fragment
 */
const remember = (fragment) => history.replaceState(null, "", location.href.split("#")[0] + fragment);

function showLinked() {
  const entry = location.hash.length > 7 && all.find(({ record }) => record.startsWith(location.hash.slice(1)));
  if (entry) show(entry);
}

/** @param {boolean} dark */
function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  byId("theme").setAttribute("aria-pressed", `${dark}`);
}

function start() {
  byId("subject").append(el("span", "", repositories.length > 3 ? `${repositories.length} repositories` : repositories.join(", ") || "Decisions"));
  byId("period").append(all.length ? `${count(all.length, "decision")} from ${day(all[0].time)} to ${day(all[all.length - 1].time)}` : "No decisions.");
  const choices = { verdict: VERDICTS, rule: distinct(all.flatMap((entry) => entry.findings.map((f) => f.rule))).sort(), author: distinct(all.map((entry) => entry.author)).sort() };
  for (const [name, values] of Object.entries(choices)) {
    for (const value of values) field(name).append(new Option(value, value));
  }
  const systemDark = matchMedia("(prefers-color-scheme: dark)");
  setTheme(systemDark.matches);
  systemDark.addEventListener("change", () => setTheme(systemDark.matches));
  byId("theme").addEventListener("click", () => setTheme(document.documentElement.dataset.theme !== "dark"));
  filters.addEventListener("input", render);
  filters.addEventListener("submit", (event) => event.preventDefault());
  // The event comes before the fields are cleared.
  filters.addEventListener("reset", () => setTimeout(render));
  byId("more").addEventListener("click", () => addRows()[0]?.querySelector("button")?.focus());
  dialog.addEventListener("close", () => dialog.open || remember(""));
  addEventListener("hashchange", showLinked);
  render();
  showLinked();
}

start();
