// @ts-check
// The table of decisions, and the address, which holds the filters and the open decision.

/** The address's fragment. Earlier reports had only a record there. */
function readAddress() {
  const fragment = location.hash.slice(1);
  return new URLSearchParams(/^[0-9a-f]+$/i.test(fragment) ? { record: fragment } : fragment);
}

/**
 * @param {Record<string, string>} changes an empty value removes its key
 * @param {string} [typingIn] the field being typed in; its keystrokes share one step of the history
 */
function writeAddress(changes, typingIn) {
  const address = readAddress(), before = `${address}`;
  for (const [name, value] of Object.entries(changes)) {
    if (value) address.set(name, value);
    else address.delete(name);
  }
  if (`${address}` === before) return;
  const url = location.href.split("#")[0] + (address.size ? `#${address}` : "");
  if (typingIn && history.state === typingIn) history.replaceState(typingIn, "", url);
  else history.pushState(typingIn, "", url);
}

/** @param {string} record */
function openDecision(record) {
  writeAddress({ record: record.slice(0, 12) });
  showDecision(record);
}

/** @param {Entry} entry */
function decisionRow(entry) {
  const effect = entry.verdict === "merge" ? "allow" : entry.verdict;
  return tableRow([
    when(entry.time), button(`${shortName(entry)} ${entry.title}`, () => openDecision(entry.record)), entry.author, verdictBadge(entry),
    el("code", "", distinct(entry.findings.filter((f) => f.effect === effect).map((f) => f.rule)).join(", ")),
    el("span", "", ...resultsOf(entry).map(({ result, tone, label }) => badge(tone, label ?? result))),
  ]);
}

const showDecisions = pagedTable({ body: "rows", more: "more", count: "count" }, decisionRow);

const showClass = data.coverage && startCoverage(data.coverage, (name) => {
  writeAddress({ class: name });
  showClass?.(name);
});

function render() {
  const chosen = chosenDecisions(), words = filterWords();
  showDateProblems(readAddress());
  byId("filtered").hidden = !words.length;
  byId("filtered").replaceChildren(el("span", "", `${chosen.length.toLocaleString("en")} of ${count(all.length, "decision")}, filtered by ${words.join(", ")}.`));
  byId("totals").replaceChildren(...totals(chosen));
  byId("timeline").replaceChildren(...timeline(chosen));
  byId("rules").replaceChildren(holdingRules(chosen, chooseRule));
  byId("durations").replaceChildren(durations(chosen));
  byId("waivers").replaceChildren(waivers(chosen, (entry) => openDecision(entry.record)));
  showDecisions(chosen);
}

/** @param {string} [typingIn] */
function applyFilters(typingIn) {
  writeAddress(Object.fromEntries(Object.keys(FILTER_LABELS).map((name) => [name, field(name).value])), typingIn);
  render();
}

/** @param {string} rule */
function chooseRule(rule) {
  field("rule").value = rule;
  applyFilters();
  field("rule").focus();
}

function followAddress() {
  const address = readAddress();
  setFilters(address);
  render();
  showClass?.(address.get("class") ?? "");
  showDecision(address.get("record") ?? "");
}

/** @param {boolean} dark */
function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  byId("theme").setAttribute("aria-pressed", `${dark}`);
}

function start() {
  byId("subject").append(el("span", "", repositories.length > 3 ? `${repositories.length} repositories` : repositories.join(", ") || "Decisions"));
  byId("period").append(all.length ? `${count(all.length, "decision")} from ${day(all[0].time)} to ${day(all[all.length - 1].time)}` : "No decisions.");
  offerChoices();
  const systemDark = matchMedia("(prefers-color-scheme: dark)");
  setTheme(systemDark.matches);
  systemDark.addEventListener("change", () => setTheme(systemDark.matches));
  byId("theme").addEventListener("click", () => setTheme(document.documentElement.dataset.theme !== "dark"));
  filters.addEventListener("input", ({ target }) => applyFilters(target instanceof HTMLInputElement ? target.name : undefined));
  // A date that is not yet real, or never will be, causes no input event.
  for (const type of ["keyup", "focusout"]) filters.addEventListener(type, () => showDateProblems(readAddress()));
  filters.addEventListener("submit", (event) => event.preventDefault());
  // The event comes before the fields are cleared.
  filters.addEventListener("reset", () => setTimeout(() => applyFilters()));
  // Following the link would take the filters out of the address.
  byId("skip").addEventListener("click", (event) => {
    event.preventDefault();
    byId("decisions").focus();
  });
  dialog.addEventListener("close", () => dialog.open || writeAddress({ record: "" }));
  addEventListener("popstate", followAddress);
  followAddress();
}

start();
