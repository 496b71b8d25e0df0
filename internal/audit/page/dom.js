// @ts-check
// The data's types, and the only functions that make elements. Strings become
// text nodes, never markup.
"use strict";

/**
 * @typedef {{by: string, reason: string, url?: string}} Waiver
 * @typedef {{rule: string, effect: string, message: string, remedy?: string, file?: string, line?: number, url?: string, waiver?: Waiver}} Finding
 * @typedef {{kind: string, time: string, error?: string, commit?: string, by?: string, detail?: string}} Action
 * @typedef {object} Entry
 * @property {string} record
 * @property {string} time
 * @property {string} verdict
 * @property {boolean} auto_merge
 * @property {string} repository
 * @property {number} number
 * @property {string} head_sha
 * @property {string} policy
 * @property {Finding[]} findings
 * @property {number} [omitted]
 * @property {string} title
 * @property {string} author
 * @property {string} [url]
 * @property {string} [created_at]
 * @property {string} regate
 * @property {{id?: number, url?: string}} [run]
 * @property {Action[]} actions
 * @property {string[]} [unfinished]
 * @property {{kind: string, reason: string}[]} [settled]
 * @property {boolean} [trial]
 * @property {string} [merge_commit]
 * @typedef {object} Change
 * @property {string} repository
 * @property {string} commit
 * @property {number} commits
 * @property {string} class
 * @property {string} title
 * @property {string} author
 * @property {string} merged_at
 * @property {string} [merged_by]
 * @property {number} [number]
 * @property {string} [url]
 * @property {string[]} [approvers]
 * @property {string} [record]
 * @property {string[]} [rules]
 * @property {{rule: string, by: string, reason: string}[]} [waivers]
 * @typedef {{scope: string, changes: Change[], rewrites?: {repository: string, time: string, what: string}[]}} Coverage
 * @typedef {Node | string | undefined | false} Child
 */

const VERDICTS = ["merge", "hold", "close"];
const MINUTE = 60_000, HOUR = 60 * MINUTE, DAY = 24 * HOUR;

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @param {string} tag
 * @param {string} className
 * @param {Child[]} children
 */
function el(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  for (const child of children) {
    // Such controls would reorder the text around them.
    if (child) element.append(typeof child === "string" ? child.replace(/\p{Bidi_Control}/gu, "") : child);
  }
  return element;
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {Child[]} children any number of them, more than a call could take
 */
function list(tag, className, children) {
  const element = el(tag, className);
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * @param {string} label
 * @param {() => void} act
 */
function button(label, act) {
  const element = el("button", "link", label);
  element.addEventListener("click", act);
  return element;
}

/**
 * A link, or just its label if the address is not a web page's.
 * @param {string} label
 * @param {string} [address]
 */
function link(label, address) {
  if (!address || !/^https?:\/\//.test(address)) return el("span", "", label);
  const element = el("a", "", label);
  element.setAttribute("href", address);
  return element;
}

/**
 * @param {string} tone
 * @param {string} [label]
 */
const badge = (tone, label = tone) => el("span", `badge ${tone.replace(/\W/g, "")}`, label);

/**
 * Text whose spans in backticks become code.
 * @param {string} text
 */
const withCode = (text) => text.split(/`([^`]+)`/).map((part, i) => (i % 2 ? el("code", "", part) : part));

/** @param {Child[]} cells */
const tableRow = (cells) => el("tr", "", ...cells.map((content) => el("td", "", content)));

/** @param {string} words */
const nothing = (words) => el("p", "quiet", words);

/**
 * @param {number} n
 * @param {string} noun
 */
const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** @param {string | number} time */
const when = (time) => new Date(time).toISOString().slice(0, 16).replace("T", " ");

/** @param {string | number} time */
const day = (time) => when(time).slice(0, 10);

/** @param {Entry} entry */
const pullOf = (entry) => `${entry.repository}#${entry.number}`;

/** @param {string[]} words */
const distinct = (words) => [...new Set(words)];

/** @type {{decisions: Entry[], coverage?: Coverage}} */
const data = JSON.parse(byId("data").textContent ?? "");
const all = data.decisions.sort((x, y) => Date.parse(x.time) - Date.parse(y.time));
const repositories = distinct([...all, ...(data.coverage?.changes ?? [])].map((item) => item.repository)).sort();

/**
 * A pull request's name, with its repository if the page has several.
 * @param {{repository: string, number?: number}} pull
 */
const shortName = ({ repository, number }) => `${repositories.length > 1 ? repository : ""}${number ? `#${number}` : ""}`;

/** The rows that a table shows at first, and adds on request. */
const PAGE = 100;

/**
 * A table that shows a long list page by page, newest first.
 * @template T
 * @param {{body: string, more: string, count: string}} ids
 * @param {(item: T) => HTMLElement} row
 */
function pagedTable(ids, row) {
  /** @type {T[]} */
  let items = [];
  /** @param {number} size */
  function extend(size) {
    const left = items.length - byId(ids.body).childElementCount;
    const rows = items.slice(Math.max(0, left - size), left).reverse().map(row);
    for (const added of rows) byId(ids.body).append(added);
    byId(ids.more).hidden = left <= size;
    byId(ids.count).textContent = `${byId(ids.body).childElementCount.toLocaleString("en")} of ${items.length.toLocaleString("en")}, newest first`;
    return rows;
  }
  byId(ids.more).addEventListener("click", () => /** @type {HTMLElement | null} */ (extend(PAGE)[0]?.querySelector("button, a"))?.focus());
  addEventListener("beforeprint", () => extend(Infinity));
  /** @param {T[]} oldestFirst */
  return (oldestFirst) => {
    items = oldestFirst;
    byId(ids.body).replaceChildren();
    extend(PAGE);
  };
}
