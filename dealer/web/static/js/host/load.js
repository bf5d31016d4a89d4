// The server's load, from `GET /v1/host`.

import { Stat } from "../components/stats.js";
import { html } from "../dom.js";
import { formatCount, formatMilliseconds, formatNumber } from "../format.js";

const HIGH_CPU_SHARE = 0.9;
const HIGH_LAG_MS = 500;

export function ServerLoad({ load, shed, gradingBacklog }) {
  const { cpu, requestsPerSecond, lagMs, connections, connectionLimit, streams } = load;
  const causes = Object.entries(shed)
    .toSorted(([, a], [, b]) => b - a)
    .map(([cause, count]) => `${formatNumber(count)} ${cause.replaceAll("_", " ")}`);
  const limit = connectionLimit ? `of ${formatNumber(connectionLimit)} · ` : "";
  return html`
    <h2>Server load</h2>
    <dl class="load-stats">
      <${Stat} label="CPU" value="${Math.round(100 * cpu)}%" caption="of one core"
        valueClass=${cpu >= HIGH_CPU_SHARE ? "negative" : null} />
      <${Stat} label="Requests" value=${formatNumber(Math.round(requestsPerSecond))}
        caption="a second" />
      <${Stat} label="Lag" value=${formatMilliseconds(lagMs)} caption="worst in 5 s"
        valueClass=${lagMs >= HIGH_LAG_MS ? "negative" : null} />
      <${Stat} label="Connections" value=${formatNumber(connections)}
        caption="${limit}${formatCount(streams, "stream")}" />
      <${Stat} label="To grade" value=${formatNumber(gradingBacklog)} caption="rounds" />
    </dl>
    <small class=${causes.length ? "negative" : null}>
      Shed or refused since the launch: ${causes.join(", ") || "nothing"}.
    </small>
  `;
}
