// A line chart of chips by round. The lines scale with the chart, and the labels do not.

import { html } from "../dom.js";
import { formatCompact } from "../format.js";
import { PlayerName } from "./labels.js";

/** Round numbers that cover `low` to `high` in about five steps. */
function computeTicks(low, high) {
  const minStep = Math.max((high - low) / 5, 1);
  const magnitude = 10 ** Math.floor(Math.log10(minStep));
  const step = magnitude * [1, 2, 5, 10].find((multiple) => multiple * magnitude >= minStep);
  const first = Math.floor(low / step);
  return Array.from(
    { length: Math.ceil(high / step) - first + 1 },
    (_, index) => (first + index) * step,
  );
}

/** Each of `series` is `{ name, colorIndex, points }`, and a point is `[round, chips]`. */
export function ChipsChart({ label, series, startingChips }) {
  const allPoints = series.flatMap(({ points }) => points);
  const values = allPoints.map(([, chips]) => chips);
  const margin = Math.ceil(startingChips / 100);
  const yTicks = computeTicks(
    Math.min(startingChips - margin, ...values),
    Math.max(startingChips + margin, ...values),
  );
  const lastRound = Math.max(5, ...allPoints.map(([round]) => round));
  const xTicks = computeTicks(0, lastRound).filter((round) => round <= lastRound);
  const scaleX = (round) => ((100 * round) / lastRound).toFixed(2);
  const scaleY = (chips) =>
    ((100 * (yTicks.at(-1) - chips)) / (yTicks.at(-1) - yTicks[0])).toFixed(2);

  const createYTick = (chips) => html`
    <span class=${chips === startingChips ? "y-tick start" : "y-tick"}
      style=${{ "--y": `${scaleY(chips)}%` }}>
      ${formatCompact(chips)}
    </span>
  `;
  const createXTick = (round) => html`
    <span class="x-tick" style=${{ "--x": `${scaleX(round)}%` }}>${formatCompact(round)}</span>
  `;
  const createLine = ({ name, colorIndex, points }) => {
    const vertices = points.map(([round, chips]) => `${scaleX(round)},${scaleY(chips)}`);
    return html`<polyline key=${name} class="series-${colorIndex}" points=${vertices.join(" ")} />`;
  };
  const createEndPoint = ({ colorIndex, points }) => {
    const [round, chips] = points.at(-1);
    const style = { "--x": `${scaleX(round)}%`, "--y": `${scaleY(chips)}%` };
    return html`<span class="end-point series-${colorIndex}" style=${style} />`;
  };
  const backToFront = series.toReversed();
  return html`
    <div class="plot" role="img" aria-label=${label}>
      <div>${yTicks.map(createYTick)}</div>
      <div>${xTicks.map(createXTick)}</div>
      <svg viewBox="0 0 100 100" preserveAspectRatio="none">${backToFront.map(createLine)}</svg>
      <div>${backToFront.map(createEndPoint)}</div>
    </div>
    <ul class="legend">
      ${series.map(({ name, colorIndex }) =>
        html`<li class="swatch series-${colorIndex}"><${PlayerName} name=${name} /></li>`)}
    </ul>
  `;
}
