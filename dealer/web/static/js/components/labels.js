// Names, status labels and placeholders.

import { html } from "../dom.js";
import { capitalize } from "../format.js";

const NAME_TAIL_LENGTH = 8;
const JOINED_SCRIPTS = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/u;
const segmenter = new Intl.Segmenter();

/** The index at which the end of a long `name` starts, or 0 if it must stay in one piece. */
function findTailIndex(name) {
  if (name.length < 2 * NAME_TAIL_LENGTH || JOINED_SCRIPTS.test(name)) return 0;
  const { index } = segmenter.segment(name).containing(name.length - NAME_TAIL_LENGTH);
  // Prefer the start of a word, if one is near.
  return index + Math.max(0, name.slice(index - 1, index + 4).search(/[ _-][\p{L}\p{N}(]/u));
}

/** A name that is truncated in its middle, since long names often differ only at the end. */
export function TruncatedName({ name }) {
  const index = findTailIndex(name);
  if (!index) return html`<bdi>${name}</bdi>`;
  const [head, tail] = [name.slice(0, index), name.slice(index)];
  return html`<bdi class="split-name"><span>${head}</span><span>${tail}</span></bdi>`;
}

export const PlayerName = ({ name }) =>
  html`<span class="name" title=${name}><${TruncatedName} name=${name} /></span>`;

export const StateBadge = ({ state }) =>
  html`<span class="badge ${state}">${capitalize(state)}</span>`;

export const TournamentBadges = ({ tournament: { state, endedEarly } }) => html`
  <${StateBadge} state=${state} />${endedEarly && html`<span class="badge early">Ended early</span>`}
`;

/** The reason that a player is out, or "absent" for one who is in but not connected, or `status`. */
export const getStatusName = ({ status, reason }, isAbsent) =>
  reason ?? (isAbsent && status === "playing" ? "absent" : status);

export function PlayerStatus({ standing, isAbsent }) {
  const name = getStatusName(standing, isAbsent);
  return html`<span class="status ${standing.reason ? "out" : name}">${capitalize(name)}</span>`;
}

export const ConnectionStatus = ({ isConnected }) => html`
  <span class="status ${isConnected ? "playing" : "absent"}">
    ${isConnected ? "Connected" : "Absent"}
  </span>
`;

export const Tags = ({ phrases }) => phrases.map((phrase) => html`<li>${phrase}</li>`);

export const EmptyState = ({ children }) => html`<p class="empty">${children}</p>`;
