// @ts-check
// The filters: which decisions they choose, and how they read.

const filters = /** @type {HTMLFormElement} */ (byId("filters"));
const FILTER_LABELS = { text: "search", repository: "repository", verdict: "verdict", result: "result", rule: "rule", author: "author", since: "from", until: "to" };
const MIN_ID = 7;

/** @param {string} name */
const field = (name) => /** @type {HTMLInputElement | HTMLSelectElement} */ (filters.elements.namedItem(name));

/**
 * What became of a decision.
 * @param {Entry} entry
 * @returns {{result: string, tone: string, label?: string}[]}
 */
function resultsOf(entry) {
  const failed = distinct(entry.actions.filter((action) => action.error).map((action) => action.kind));
  return [
    ...(entry.actions.some(merged) ? [{ result: "merged", tone: "done" }] : []),
    ...(entry.actions.some((action) => action.kind === "close" && !action.error) ? [{ result: "closed", tone: "close" }] : []),
    ...failed.map((kind) => ({ result: "failed", tone: "failed", label: `${kind} failed` })),
    ...(entry.unfinished ?? []).map((kind) => ({ result: "unknown", tone: "unknown", label: `${kind} unknown` })),
    ...(entry.findings.some((f) => f.waiver) ? [{ result: "waived", tone: "waived" }] : []),
    ...(entry.trial ? [{ result: "trial", tone: "trial" }] : []),
  ];
}

/**
 * @param {Entry} entry
 * @param {string} word in lower case
 */
function mentions(entry, word) {
  const pull = word.match(/^([\w.-]+(?:\/[\w.-]+)?)?#(\d+)$/) ?? word.match(/^(?:https?:\/\/)?[^/]+\/([\w.-]+\/[\w.-]+)\/pull\/(\d+)(?:[/?#]|$)/);
  if (pull) return entry.number === Number(pull[2]) && (!pull[1] || `/${entry.repository.toLowerCase()}`.endsWith(`/${pull[1]}`));
  if ([entry.record, entry.head_sha, entry.merge_commit].some((id) => word.length >= MIN_ID && id?.startsWith(word))) return true;
  if (resultsOf(entry).some(({ result }) => result === word)) return true;
  const said = entry.findings.flatMap((f) => [f.rule, f.message, f.waiver?.by, f.waiver?.reason]);
  return [pullOf(entry), entry.title, entry.author, ...said].some((text) => text?.toLowerCase().includes(word));
}

/** The decisions that match every filter. */
function chosenDecisions() {
  const [text, repository, verdict, result, rule, author, since, until] = Object.keys(FILTER_LABELS).map((name) => field(name).value);
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  return all.filter((entry) => (!repository || entry.repository === repository) && (!verdict || entry.verdict === verdict) &&
    (!result || resultsOf(entry).some((found) => found.result === result)) && (!rule || entry.findings.some((f) => f.rule === rule)) &&
    (!author || entry.author === author) && (!since || day(entry.time) >= since) && (!until || day(entry.time) <= until) &&
    words.every((word) => mentions(entry, word)));
}

/** The filters that are set, in words. */
const filterWords = () => Object.entries(FILTER_LABELS).filter(([name]) => field(name).value).map(([name, label]) => `${label} “${field(name).value}”`);

/**
 * Says what is wrong with the dates. A date field that holds no real day has an empty value.
 * @param {URLSearchParams} address
 */
function showDateProblems(address) {
  const problems = [];
  for (const [name, label] of [["since", "From"], ["until", "To"]]) {
    const bad = field(name).validity.badInput || (!!address.get(name) && !field(name).value);
    field(name).setAttribute("aria-invalid", `${bad}`);
    if (bad) problems.push(`${label} is not a day of the calendar, so it filters nothing.`);
  }
  if (field("until").value && field("since").value > field("until").value) problems.push("From is after To, so no decision matches.");
  if (byId("problems").textContent !== problems.join(" ")) byId("problems").textContent = problems.join(" ");
  byId("problems").hidden = !problems.length;
}

/** @param {URLSearchParams} address */
function setFilters(address) {
  for (const name of Object.keys(FILTER_LABELS)) {
    const input = field(name), value = address.get(name) ?? "";
    // An address from another report may name what this one lacks.
    if (input instanceof HTMLSelectElement && ![...input.options].some((option) => option.value === value)) input.append(new Option(value, value));
    input.value = value;
  }
}

function offerChoices() {
  const choices = {
    repository: repositories,
    verdict: VERDICTS,
    result: ["merged", "closed", "waived", "failed", "unknown", ...(all.some((entry) => entry.trial) ? ["trial"] : [])],
    rule: distinct(all.flatMap((entry) => entry.findings.map((f) => f.rule))).sort(),
    author: distinct(all.map((entry) => entry.author)).sort(),
  };
  for (const [name, values] of Object.entries(choices)) {
    for (const value of values) field(name).append(new Option(value, value));
  }
  /** @type {HTMLElement} */ (field("repository").parentElement).hidden = repositories.length < 2;
}
