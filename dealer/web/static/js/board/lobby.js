// The leaderboard before the start: how to join, who has joined, and who is connected.

import { CopyableText } from "../components/copyable-text.js";
import { EmptyState, PlayerName, Tags } from "../components/labels.js";
import { $, html, joinClasses, pageData, renderInto } from "../dom.js";
import { describeRules, describeSettings, formatNumber, hasMatches } from "../format.js";
import { compareNames, filterByName } from "../player-list.js";

/** Above this many entrants, the lobby lists names alphabetically instead of by table. */
const MAX_SEATED_ENTRANTS = 32;
const CROWD_SIZE = 72;

/** `isCurrent` is whether a request that names no tournament joins this one. */
export function renderLobby({ tournament, standings, absent, teamsOnly }, isCurrent) {
  const { settings } = tournament;
  const phrases = [...describeSettings(settings), ...describeRules(settings.rules)];
  const commands = teamsOnly
    ? html`<${TeamCommands} />`
    : html`<${JoinCommands} tournament=${tournament} isCurrent=${isCurrent} />`;
  renderInto("#join", commands);
  renderInto("#settings-summary", html`<${Tags} phrases=${phrases} />`);
  renderInto(
    "#joined-count",
    html`<b>${formatNumber(standings.length)}</b> joined ·
      ${" "}<b>${formatNumber(standings.length - absent.length)}</b> connected`,
  );
  $("#play-link").hidden = hasMatches(tournament);
  $(".lobby").classList.toggle("crowded", standings.length > CROWD_SIZE);

  const entrants = filterByName(standings, "#lobby-search");
  const isSeated = !hasMatches(tournament) && standings.length <= MAX_SEATED_ENTRANTS;
  const List = isSeated && entrants === standings ? TableList : NameList;
  renderInto(
    "#joined",
    html`<${List} entrants=${entrants} absent=${new Set(absent)} seatCount=${settings.seats}
      emptyMessage=${standings.length ? "Nobody has that name." : "Nobody has joined."} />`,
  );
}

function LoopbackHint() {
  const isLoopback = ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);
  if (!pageData.hosted || !isLoopback) return null;
  return html`<p class="muted">Other machines need this machine's own address.</p>`;
}

const TeamCommands = () => html`
  <${CopyableText} label="Connect your team's bot"
    text="dealer bot bot.py --url ${location.origin} --token TOKEN" />
  <p class="muted">Put your team's token in place of TOKEN. The bot plays every stage.</p>
  <${LoopbackHint} />
`;

function JoinCommands({ tournament: { id, needsCode }, isCurrent }) {
  const { origin } = location;
  const body = { name: "me", ...(needsCode && { code: "CODE" }) };
  if (!isCurrent) body.tournament = id;
  const flags = `${needsCode ? " --code CODE" : ""}${isCurrent ? "" : ` --tournament ${id}`}`;
  return html`
    <${CopyableText} label="Enter a bot" text="dealer bot basic --url ${origin}${flags}" />
    <${CopyableText} label="Or from any language"
      text="curl ${origin}/v1/players -d '${JSON.stringify(body)}'" />
    ${needsCode && html`<p class="muted">Put the host's join code in place of CODE.</p>`}
    <${LoopbackHint} />
  `;
}

const createEntrantItems = (entrants, absent) =>
  entrants.map(
    ({ name }) => html`
      <li class=${joinClasses("entrant", absent.has(name) && "absent")} key=${name}>
        <${PlayerName} name=${name} />
        ${absent.has(name) && html`<span class="visually-hidden">, not connected</span>`}
      </li>
    `,
  );

function NameList({ entrants, absent, emptyMessage }) {
  if (!entrants.length) return html`<${EmptyState}>${emptyMessage}<//>`;
  const sorted = entrants.toSorted(compareNames);
  return html`<ul class="name-list">${createEntrantItems(sorted, absent)}</ul>`;
}

function TableList({ entrants, absent, seatCount }) {
  const tables = Map.groupBy(entrants, ({ table }) => table);
  const lastNumber = Math.max(1, ...tables.keys());
  const openNumber = tables.get(lastNumber)?.length === seatCount ? lastNumber + 1 : lastNumber;
  if (!tables.has(openNumber)) tables.set(openNumber, []);
  const freeSeat = html`<li class="entrant vacant">Free seat</li>`;
  const createTable = ([number, seated]) => html`
    <li class="table-preview" key=${number}>
      <h3>Table ${number}</h3>
      <ul>
        ${createEntrantItems(seated, absent)}
        ${number === openNumber && Array(Math.max(0, seatCount - seated.length)).fill(freeSeat)}
      </ul>
    </li>
  `;
  return html`<ul class="tables">${[...tables].map(createTable)}</ul>`;
}
