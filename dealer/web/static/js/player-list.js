// The page's searchable, virtualised table of players, which may have thousands of rows.

import { $, renderInto } from "./dom.js";

const MAX_RENDERED_ROWS = 60;
const OVERSCAN_ROWS = 12;

const PLAIN_LETTERS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ð: "d", ı: "i", ς: "σ" };

/** `text` without case, accents, apostrophes, hyphens or spaces. */
const createSearchKey = (text) =>
  text
    .replace(/['‘’ʼ`´]/g, "")
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\p{M}\p{Pd}\p{Cf}\s]/gu, "")
    .replace(/[^ -~]/gu, (letter) => PLAIN_LETTERS[letter] ?? letter);

const collator = new Intl.Collator(undefined, { numeric: true });
export const compareNames = (a, b) => collator.compare(a.name, b.name);

/** The `rows` whose `name` matches the text of the search field `selector`. */
export function filterByName(rows, selector) {
  const query = createSearchKey($(selector).value);
  return query ? rows.filter(({ name }) => createSearchKey(name).includes(query)) : rows;
}

/** Render the `standings` that match the search field. `createRow` returns a keyed row. */
export function renderPlayerList(standings, createRow) {
  const matches = filterByName(standings, "#player-search");
  renderInto(
    "#no-players",
    !matches.length && (standings.length ? "Nobody has that name." : "Nobody has joined."),
  );

  // Spacers replace the rows that are far from the viewport.
  const body = $(".players tbody");
  const { scrollTop } = $(".players");
  const rowHeight = body.rows[0]?.getBoundingClientRect().height ?? 0;
  const topIndex = rowHeight && Math.floor(scrollTop / rowHeight) - OVERSCAN_ROWS;
  const firstIndex = Math.max(0, Math.min(topIndex, matches.length - MAX_RENDERED_ROWS));
  const rows = matches.slice(firstIndex, firstIndex + MAX_RENDERED_ROWS);
  body.style.setProperty("--height-above", `${firstIndex * rowHeight}px`);
  body.style.setProperty("--rows-below", matches.length - firstIndex - rows.length);
  renderInto(".players tbody", rows.map(createRow));
}

/** Call `listener` when a search, scroll or resize changes which rows are visible. */
export function addPlayerListListener(listener) {
  $("#player-search").oninput = $(".players").onscroll = window.onresize = listener;
}
