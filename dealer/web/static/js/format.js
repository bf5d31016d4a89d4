// Formatting of numbers, rules and settings.

function createFormatter(options) {
  const formatter = new Intl.NumberFormat("en", options);
  return (number) => (number == null ? "–" : formatter.format(number).replace("-", "−"));
}

function createFixedFormatter(digits, options) {
  return createFormatter({
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
    ...options,
  });
}

const SIGNED = { signDisplay: "exceptZero" };
const formatAbbreviated = createFormatter({ notation: "compact", maximumSignificantDigits: 4 });
const formatSignedTenths = createFixedFormatter(1, SIGNED);
const formatSignedInteger = createFixedFormatter(0, SIGNED);

export const formatNumber = createFormatter({ maximumFractionDigits: 1 });
export const formatSigned = createFormatter({ maximumFractionDigits: 1, ...SIGNED });
export const formatTenths = createFixedFormatter(1);
export const formatHundredths = createFixedFormatter(2);
export const formatMoveValue = createFixedFormatter(3, SIGNED);
export const formatPercent = createFixedFormatter(1, { style: "percent" });
export const formatCompact = (number) =>
  (Math.abs(number) < 1e5 ? formatNumber : formatAbbreviated)(number);
export const formatEstimate = (number) =>
  (Math.abs(number) < 1000 ? formatSignedTenths : formatSignedInteger)(number);
export const formatCount = (count, noun, plural = `${noun}s`) =>
  `${formatNumber(count)} ${count === 1 ? noun : plural}`;
export const formatMilliseconds = (milliseconds) =>
  `${formatNumber(milliseconds < 10 ? milliseconds : Math.round(milliseconds))}\u00a0ms`;
export const formatMatchCount = (count) => formatCount(count, "match", "matches");

const ordinalRules = new Intl.PluralRules("en", { type: "ordinal" });
const ORDINAL_SUFFIXES = { one: "st", two: "nd", few: "rd", other: "th" };
export const formatOrdinal = (number) =>
  `${formatNumber(number)}${ORDINAL_SUFFIXES[ordinalRules.select(number)]}`;

const dateFormat = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const timeFormat = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });

/** A timestamp in the browser's time zone, without the date if that is today. */
export function formatTime(timestamp) {
  const date = new Date(timestamp);
  return (date.toDateString() === new Date().toDateString() ? timeFormat : dateFormat).format(date);
}

/** The CSS class that colours `number` by its sign. */
export const getSignClass = (number) => (number > 0 ? "positive" : number < 0 ? "negative" : null);

export const capitalize = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const formatSentence = (text) => `${capitalize(text)}.`;

/** Join `phrases` so that lines break only between them. */
export const joinPhrases = (phrases) =>
  capitalize(phrases.map((phrase) => phrase.replaceAll(" ", "\u00a0")).join("\u00a0· "));

export function formatTitle({ settings, number, practice }) {
  return settings.title.trim() || (practice ? "Practice table" : `Tournament ${number}`);
}

/** Whether the tournament is a league or a ladder, whose tables are short matches. */
export const hasMatches = ({ settings }) => settings.format !== "table";
export const isStage = ({ stage, settings }) => Boolean(stage || settings.from);
export const formatTableName = (tournament, number) =>
  `${hasMatches(tournament) ? "Match" : "Table"} ${number}`;

/** For a mistake whose `uncovered` is true. */
export const describeShortfall = ({ action, best }) =>
  `lacked the chips to ${best}${action === best ? " in full" : ""}`;

export const describeSoft17 = (rules) =>
  `dealer ${rules.hit_soft_17 ? "hits" : "stands on"} soft 17`;

export function describeClock({ timeout, timeBank, strikes }) {
  if (!timeout && !timeBank) return ["no clock"];
  return [
    timeout && `${timeout} s a decision`,
    timeBank && `${formatNumber(timeBank)} s time bank`,
    `out after ${formatCount(strikes, "miss", "misses")}`,
  ].filter(Boolean);
}

export function describeFormat({ format, matches, rounds }) {
  const length = formatCount(rounds, "round");
  if (format === "league") return `league, ${formatMatchCount(matches)} of ${length} each`;
  return format === "ladder" ? `practice ladder, matches of ${length}` : length;
}

export function describeRules(rules) {
  return [
    formatCount(rules.decks, "deck"),
    describeSoft17(rules),
    `blackjack pays ${rules.blackjack_pays}`,
    rules.peek ? "dealer peeks" : "no peek",
    rules.max_hands > 1 ? `split to ${rules.max_hands} hands` : "no split",
    ...(rules.resplit_aces && rules.max_hands > 2 ? ["aces split again"] : []),
    ...(rules.double_on ? [`double on hard ${rules.double_on}`] : []),
    `${rules.surrender === "none" ? "no" : rules.surrender} surrender`,
  ];
}

export function describeSettings(settings) {
  const { chips, minWager, maxWager, rebuy, rankBy, top, from, startAt, endAt } = settings;
  const minimum = formatNumber(minWager);
  return [
    describeFormat(settings),
    top && `top ${formatNumber(top)}${from ? ` of tournament ${from}` : ""}`,
    `${formatCount(chips, "chip")} each`,
    maxWager ? `wagers ${minimum} to ${formatNumber(maxWager)}` : `wagers from ${minimum}`,
    rebuy !== "never" && `rebuy when ${rebuy}`,
    ...describeClock(settings),
    `ranked by ${rankBy}`,
    startAt && `start: ${formatTime(startAt)}`,
    endAt && `end: ${formatTime(endAt)}`,
  ].filter(Boolean);
}
