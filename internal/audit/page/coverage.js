// @ts-check
// The account of a branch's changes, in the page of a coverage report.

const BYPASSES = ["overridden", "unjudged", "direct"];

/** @param {Change} change */
function changeRow(change) {
  const { record } = change;
  const commits = `${change.commits > 1 ? `${change.commits} commits up to ` : ""}${change.commit.slice(0, 7)}`;
  return tableRow([
    when(change.merged_at),
    el("div", "", link(`${shortName(change)} ${change.title}`.trim(), change.url), el("p", "quiet", commits)),
    change.author,
    badge(change.class),
    el("div", "", change.merged_by && el("p", "", `${change.number ? "merged" : "pushed"} by ${change.merged_by}`),
      !!change.number && el("p", "quiet", `approved by ${change.approvers?.join(", ") ?? "nobody"}`)),
    el("div", "", change.rules && el("p", "", el("code", "", change.rules.join(", "))),
      ...(change.waivers ?? []).map(({ rule, by, reason }) => el("p", "", el("code", "", rule), ` waived by ${by}: ${reason}`)),
      record && button(`record ${record.slice(0, 12)}`, () => openDecision(record))),
  ]);
}

/**
 * Fills the section, and returns what shows one class of changes, or for "" all that were not simply gated.
 * @param {Coverage} coverage
 * @param {(name: string) => void} choose
 */
function startCoverage({ scope, changes, rewrites = [] }, choose) {
  changes.sort((x, y) => Date.parse(x.merged_at) - Date.parse(y.merged_at));
  /** @param {string} name */
  const ofClass = (name) => changes.filter((change) => name === "all" || (name ? change.class === name : change.class !== "gated"));
  const bypasses = changes.filter((change) => BYPASSES.includes(change.class)).length;
  byId("coverage").hidden = false;
  byId("scope").append(el("span", "", scope));
  byId("answer").append(`${bypasses.toLocaleString("en")} of ${count(changes.length, "change")} went around the gate${rewrites.length ? ", and history was rewritten" : ""}.`);
  byId("rewrites").append(...rewrites.map(({ repository, time, what }) => el("li", "", badge("failed", "rewritten"), `${repository}, ${when(time)}: ${what}`)));
  const names = ["", "gated", "waived", ...BYPASSES, "all"];
  const buttons = names.map((name) => {
    const element = el("button", "", `${name || "exceptions"} ${ofClass(name).length.toLocaleString("en")}`);
    element.addEventListener("click", () => choose(name));
    return element;
  });
  byId("classes").append(...buttons);
  const showChanges = pagedTable({ body: "changes", more: "more-changes", count: "changes-count" }, changeRow);
  /** @param {string} name */
  return (name) => {
    buttons.forEach((element, i) => element.setAttribute("aria-pressed", `${names[i] === name}`));
    byId("changes-table").hidden = !ofClass(name).length;
    showChanges(ofClass(name));
  };
}
