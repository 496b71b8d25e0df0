// @ts-check
// The figures and charts of a selection of decisions. The server's audit page has no
// script, so internal/server/figures has the same sums. A test of the pages compares the two.

/** @param {Action} action */
const merged = (action) => action.kind === "merge" && !action.error;

/**
 * The milliseconds from opening to merging of each pull request, shortest first.
 * @param {Entry[]} entries
 */
function mergeTimes(entries) {
  /** @type {Map<string, number>} */
  const times = new Map();
  for (const entry of entries) {
    const merge = entry.actions.find(merged);
    if (merge && entry.created_at && !times.has(pullOf(entry))) {
      times.set(pullOf(entry), Math.max(0, Date.parse(merge.time) - Date.parse(entry.created_at)));
    }
  }
  return [...times.values()].sort((x, y) => x - y);
}

/** @param {number} ms */
function duration(ms) {
  if (ms < HOUR) return `${Math.round(ms / MINUTE)} min`;
  const [unit, name] = ms < 2 * DAY ? [HOUR, "h"] : [DAY, "days"];
  return `${(Math.round(ms / (unit / 10)) / 10).toFixed(1)} ${name}`;
}

/**
 * Each waiver once for each commit that it counted on, newest first.
 * @param {Entry[]} entries
 */
function waiversOf(entries) {
  /** @type {Map<string, {entry: Entry, rule: string, waiver: Waiver}>} */
  const found = new Map();
  for (const entry of entries) {
    for (const { rule, waiver } of entry.findings) {
      if (waiver) found.set([pullOf(entry), entry.head_sha, rule, waiver.by, waiver.reason].join(" "), { entry, rule, waiver });
    }
  }
  return [...found.values()].reverse();
}

/** @param {Entry[]} entries */
function totals(entries) {
  const times = mergeTimes(entries), middle = (times.length - 1) / 2;
  /** @param {(entry: Entry) => boolean} test */
  const pulls = (test) => distinct(entries.filter(test).map(pullOf)).length.toLocaleString("en");
  return [
    ["Decisions", entries.length.toLocaleString("en")],
    ["Pull requests", pulls(() => true)],
    ["Merged", pulls((entry) => entry.actions.some(merged))],
    ["Ever held", pulls((entry) => entry.verdict === "hold")],
    ["Median to merge", times.length ? duration((times[Math.floor(middle)] + times[Math.ceil(middle)]) / 2) : "–"],
    ["Waivers", waiversOf(entries).length.toLocaleString("en")],
  ].map(([name, value]) => el("div", "", el("dt", "", name), el("dd", "", value)));
}

/**
 * Counts the verdicts by day, or by as many weeks as keep the columns readable.
 * @param {Entry[]} entries oldest first, and at least one
 */
function periods(entries) {
  const first = Date.parse(day(entries[0].time));
  const days = Math.floor((Date.parse(entries[entries.length - 1].time) - first) / DAY) + 1;
  const step = days <= 92 ? 1 : 7 * Math.ceil(days / 7 / 92);
  const columns = Array.from({ length: Math.ceil(days / step) }, (_, i) => ({ start: day(first + i * step * DAY), counts: [0, 0, 0] }));
  for (const entry of entries) {
    columns[Math.floor((Date.parse(entry.time) - first) / DAY / step)].counts[VERDICTS.indexOf(entry.verdict)]++;
  }
  return { columns, unit: step === 1 ? "day" : step === 7 ? "week" : `${step / 7} weeks` };
}

/** @param {Entry[]} entries oldest first */
function timeline(entries) {
  if (!entries.length) return [nothing("No decisions.")];
  const { columns, unit } = periods(entries);
  const most = Math.max(...columns.map(({ counts }) => counts[0] + counts[1] + counts[2]));
  const readout = el("p", "quiet readout");
  const drawn = columns.map(({ start, counts }) => {
    const column = el("div", "column", ...VERDICTS.map((verdict, i) => {
      const part = el("div", verdict);
      part.style.height = `${(100 * counts[i]) / most}%`;
      return part;
    }));
    column.title = `${start}: ${VERDICTS.map((verdict, i) => `${counts[i]} ${verdict}`).join(", ")}`;
    column.addEventListener("click", () => readout.replaceChildren(column.title));
    return column;
  });
  const legend = VERDICTS.map((verdict) => badge(verdict, `${verdict} ${entries.filter((entry) => entry.verdict === verdict).length.toLocaleString("en")}`));
  const ends = [columns[0].start, `decisions each ${unit}`, day(entries[entries.length - 1].time)];
  return [
    el("p", "legend", ...legend),
    el("div", "plot", el("div", "scale", el("span", "", `${most}`), el("span", "", "0")), el("div", "columns", ...drawn),
      el("div", "axis", ...ends.map((words) => el("span", "", words)))),
    readout,
    countsTable(columns, unit),
  ];
}

/**
 * The chart's figures, for a keyboard and a screen reader.
 * @param {{start: string, counts: number[]}[]} columns
 * @param {string} unit
 */
function countsTable(columns, unit) {
  const heading = el("tr", "", ...[unit === "day" ? "day" : `${unit} from`, ...VERDICTS].map((name) => el("th", "", name)));
  const rows = columns.filter(({ counts }) => counts.some(Boolean)).map(({ start, counts }) => tableRow([start, ...counts.map(String)]));
  return el("details", "", el("summary", "", `Counts by ${unit}`), el("table", "counts", el("thead", "", heading), el("tbody", "", ...rows)));
}

/**
 * @param {string} tone
 * @param {[Child, number][]} rows
 */
function bars(tone, rows) {
  const most = Math.max(...rows.map(([, n]) => n));
  return el("ul", `bars ${tone}`, ...rows.map(([label, n]) => {
    const bar = el("div", "bar");
    bar.style.width = `${(100 * n) / most}%`;
    return el("li", "", el("span", "", label), bar, el("span", "number", n.toLocaleString("en")));
  }));
}

/**
 * @param {Entry[]} entries
 * @param {(rule: string) => void} choose
 */
function holdingRules(entries, choose) {
  /** @type {Map<string, Set<string>>} */
  const held = new Map();
  for (const entry of entries) {
    for (const { rule, effect } of entry.findings) {
      if (effect === "hold" && entry.verdict === "hold") held.set(rule, (held.get(rule) ?? new Set()).add(pullOf(entry)));
    }
  }
  const top = [...held].sort(([a, x], [b, y]) => y.size - x.size || (a < b ? -1 : 1)).slice(0, 8);
  return top.length ? bars("hold", top.map(([rule, pulls]) => [button(rule, () => choose(rule)), pulls.size])) : nothing("Nothing was held.");
}

/** @param {Entry[]} entries */
function durations(entries) {
  const times = mergeTimes(entries);
  const limits = [0, 15 * MINUTE, HOUR, 6 * HOUR, DAY, 3 * DAY, 7 * DAY, Infinity];
  const names = ["under 15 min", "15 to 60 min", "1 to 6 hours", "6 to 24 hours", "1 to 3 days", "3 to 7 days", "longer"];
  if (!times.length) return nothing("No merge is recorded.");
  return bars("merge", names.map((name, i) => [name, times.filter((ms) => limits[i] <= ms && ms < limits[i + 1]).length]));
}

/**
 * @param {Entry[]} entries
 * @param {(entry: Entry) => void} open
 */
function waivers(entries, open) {
  const items = waiversOf(entries).map(({ entry, rule, waiver }) =>
    el("li", "", button(`${rule} on ${shortName(entry)}`, () => open(entry)), el("span", "quiet", ` by ${waiver.by}, ${day(entry.time)}`), el("p", "", waiver.reason)));
  return items.length ? list("ul", "", items) : nothing("No rule was waived.");
}
