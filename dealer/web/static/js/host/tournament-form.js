// The host's form for a new or an open tournament. A field's `data-key` is its JSON key.

import { ignoreRefusal } from "../api.js";
import { Tags } from "../components/labels.js";
import { $, html, pageData, renderInto } from "../dom.js";
import { describeSettings, formatSentence, formatTitle } from "../format.js";
import { sendHostRequest } from "./session.js";

const PREVIEW_DELAY_MS = 200;
const LEAGUE_FIELDS = ["matches", "grace"];
const FIXED_FIELDS = ["top", "from"];

const form = $("#tournament-form");
const settingFields = [...form.querySelectorAll("[data-key]:not(#rules *)")];
const ruleFields = [...form.querySelectorAll("#rules [data-key]")];
const fieldsByKey = Object.fromEntries(
  [...settingFields, ...ruleFields].map((field) => [field.dataset.key, field]),
);
const presetSelect = $("#preset");
const { presets } = pageData;

let editedTournament, initialValues, previewTimer;
let previewCount = 0;

/** The id of the tournament that the form edits, or undefined if it opens a new one. */
export const getEditedId = () => editedTournament?.id;

/** The server leaves these rules out while they have their defaults. */
const addOmittedRules = (rules) => ({ double_on: "any", resplit_aces: false, ...rules });

function toLocalInputValue(timestamp) {
  const date = new Date(timestamp);
  return new Date(date - 60_000 * date.getTimezoneOffset()).toISOString().slice(0, 16);
}

function fillFields(fields, values) {
  for (const field of fields) {
    const value = values[field.dataset.key];
    if (field.type === "checkbox") field.checked = value;
    else if (field.type === "datetime-local") field.value = value ? toLocalInputValue(value) : "";
    else field.value = value ?? "";
  }
}

function readField({ dataset, type, value, checked, valueAsNumber }) {
  if (type === "checkbox") return checked;
  if (dataset.key === "title") return value.trim();
  if (value === "") return null;
  if (type === "datetime-local") return new Date(value).toISOString();
  return type === "number" ? valueAsNumber : value;
}

const readFields = (fields) =>
  Object.fromEntries(
    fields.filter(({ disabled }) => !disabled).map((field) => [field.dataset.key, readField(field)]),
  );

export const readSettings = () => ({ ...readFields(settingFields), rules: readFields(ruleFields) });

/** The settings that differ from those of the edited tournament. */
export function readChangedSettings() {
  const isChanged = ([key, value]) => JSON.stringify(value) !== JSON.stringify(initialValues[key]);
  return Object.fromEntries(Object.entries(readSettings()).filter(isChanged));
}

function selectMatchingPreset() {
  const rules = Object.entries(readFields(ruleFields));
  const isMatch = (name) =>
    rules.every(([rule, value]) => addOmittedRules(presets[name])[rule] === value);
  presetSelect.value = Object.keys(presets).find(isMatch) ?? "custom";
}

function hideInapplicableFields() {
  const isLeague = fieldsByKey.format.value === "league";
  for (const field of settingFields) {
    field.disabled = field.closest("label").hidden =
      (LEAGUE_FIELDS.includes(field.dataset.key) && !isLeague) ||
      (FIXED_FIELDS.includes(field.dataset.key) && Boolean(editedTournament));
  }
}

/** Fill the form with `options`, to edit `tournament` or, without it, to open a new one. */
export function fillTournamentForm(options, tournament) {
  editedTournament = tournament;
  fillFields(settingFields, options);
  fillFields(ruleFields, addOmittedRules(presets[options.rules] ?? options.rules));
  selectMatchingPreset();
  hideInapplicableFields();
  initialValues = readSettings();
  renderInto(
    "#form-title",
    tournament ? html`Edit <bdi>${formatTitle(tournament)}</bdi>` : "New tournament",
  );
  renderInto("#form-submit", tournament ? "Save the changes" : "Open the tournament");
  $("#new-tournament").hidden = !tournament;
  fieldsByKey.seed.placeholder = tournament ? "unchanged" : "random";
  previewSettings().catch(ignoreRefusal);
}

const toCamelCase = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
const findField = (key) => fieldsByKey[key] ?? fieldsByKey[toCamelCase(key)];
const getLabel = (field) => field.closest("label").firstElementChild.textContent;

/** The field that `refusal` is about, if any, and its reason with labels in place of JSON keys. */
function describeRefusal({ reason }) {
  const [, text, key] = reason.match(/^(?:invalid settings: )?(.*?)(?: - at `\$.*?(\w+)`)?$/s);
  const subject = settingFields.find((field) =>
    text.replace(/^(a|the) /, "").startsWith(getLabel(field).toLowerCase()),
  );
  const field =
    (key && findField(key)) ??
    findField(text.match(/^(?:early |late )?(\w*)/)[1]) ??
    (text.includes("ranked by") ? fieldsByKey.rankBy : subject);
  const message = formatSentence(
    text.replace(/\b[a-z]+_\w+/g, (name) => (findField(name) ? getLabel(findField(name)) : name)),
  );
  return { field, message: field ? `${getLabel(field)}: ${message}` : message };
}

/** Show `refusal` in the form and mark its field, which is returned. Null clears both. */
function markRefusal(refusal) {
  const { field, message } = refusal ? describeRefusal(refusal) : {};
  for (const each of Object.values(fieldsByKey)) each.ariaInvalid = each === field || null;
  field?.closest("details")?.setAttribute("open", "");
  renderInto("#form-error", message);
  $("#form-preview").hidden = Boolean(refusal);
  return field;
}

/** Run `submit`. A refusal of the settings appears in the form, and focuses its field. */
export async function catchSettingsRefusal(submit) {
  clearTimeout(previewTimer);
  previewCount += 1;
  try {
    await submit();
  } catch (error) {
    if (!error.code || error.isTransient) throw error;
    markRefusal(error)?.focus();
  }
}

/** Ask the server which settings the form gives, and show the defaults that it filled in. */
async function previewSettings() {
  const requestNumber = ++previewCount;
  const response = await sendHostRequest("POST /settings", readSettings()).catch((error) => error);
  if (requestNumber !== previewCount) return;
  if (response instanceof Error) {
    if (!response.code || response.isTransient) throw response;
    markRefusal(response);
    return;
  }
  const { rounds, maxWager, rankBy, title } = fieldsByKey;
  markRefusal(null);
  title.placeholder = editedTournament ? `Tournament ${editedTournament.number}` : "its number";
  rounds.placeholder = rounds.value ? "" : response.rounds;
  maxWager.placeholder = maxWager.value ? "" : (response.maxWager ?? "no limit");
  rankBy.options[0].text = rankBy.value ? "default" : `default (${response.rankBy})`;
  renderInto("#form-preview .tags", html`<${Tags} phrases=${describeSettings(response)} />`);
}

presetSelect.oninput = () => {
  if (presetSelect.value === "custom") $("#rules").open = true;
  else fillFields(ruleFields, addOmittedRules(presets[presetSelect.value]));
};
$("#rules").oninput = selectMatchingPreset;
form.oninput = () => {
  hideInapplicableFields();
  clearTimeout(previewTimer);
  previewTimer = setTimeout(() => previewSettings().catch(ignoreRefusal), PREVIEW_DELAY_MS);
};
// Enter in a field must not open a tournament from a half-filled form.
form.onkeydown = ({ key, target }) => !(key === "Enter" && target.matches("input, select"));
form.addEventListener(
  "invalid",
  ({ target }) => target.closest("details")?.setAttribute("open", ""),
  true,
);
