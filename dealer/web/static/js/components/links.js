// Links to players, downloads and adjacent pages.

import { Component, html } from "../dom.js";
import { apiPaths, pagePaths } from "../paths.js";
import { TruncatedName } from "./labels.js";

export const PlayerLink = ({ tournamentId, name }) => html`
  <a class="name" href=${pagePaths.player(tournamentId, name)} title=${name} aria-label=${name}>
    <${TruncatedName} name=${name} />
  </a>
`;

export function startDownload(href, filename = "") {
  Object.assign(document.createElement("a"), { href, download: filename }).click();
}

/** A click before the record `isReady` shows grading's progress, and downloads it afterwards. */
class RecordLink extends Component {
  componentDidUpdate() {
    if (!this.state.isWaiting || !this.props.isReady) return;
    this.setState({ isWaiting: false });
    startDownload(this.props.href);
  }

  render({ href, isReady, gradedShare }, { isWaiting }) {
    const deferDownload = (event) => {
      if (isReady) return;
      event.preventDefault();
      this.setState({ isWaiting: true });
    };
    const progress = html`
      Grading for the record: ${Math.floor(100 * gradedShare)}%
      <progress value=${gradedShare} aria-hidden="true" />
    `;
    return html`
      <a class="button record-link" href=${href} download="" onClick=${deferDownload}>
        ${isWaiting ? progress : "Full record (JSON Lines)"}
      </a>
    `;
  }
}

/** The props are a stream's state. */
export function DownloadLinks({ tournament: { id, state, recordSha256 }, graded, gradedShare }) {
  const root = `/v1${apiPaths.tournament(id)}`;
  return html`
    <a class="button" href="${root}/standings?format=csv" download="">Standings (CSV)</a>
    ${state === "finished" &&
      html`<${RecordLink} key=${id} href="${root}/export" gradedShare=${gradedShare}
        isReady=${graded || Boolean(recordSha256)} />`}
  `;
}

/** A link styled as a button, which is disabled if `href` is falsy. */
function PaginationLink({ href, children }) {
  const attributes = href ? { href } : { role: "link", "aria-disabled": "true" };
  return html`<a class="button" ...${attributes}>${children}</a>`;
}

export const Pagination = ({ noun, previousPath, nextPath }) => html`
  <${PaginationLink} href=${previousPath}>← Previous ${noun}<//>
  <${PaginationLink} href=${nextPath}>Next ${noun} →<//>
`;
