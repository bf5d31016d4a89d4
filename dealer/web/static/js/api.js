// Requests to the server's /v1 API.

import { formatSentence } from "./format.js";

export class Refusal extends Error {
  constructor({ error, code }, status = 0) {
    super(formatSentence(error));
    this.code = code;
    this.reason = error;
    /** Whether the same request may succeed later. A network failure has `status` 0. */
    this.isTransient = status === 0 || status === 429 || status >= 500;
  }
}

/**
 * `endpoint` is a method and a path under /v1, and `token` is sent only as a header.
 * Resolves to the decoded response. Throws `Refusal` on an error response or a network failure.
 */
export async function sendRequest(endpoint, { token, query, body } = {}) {
  const [method, path] = endpoint.split(" ");
  let response, content;
  try {
    response = await fetch(`/v1${path}${query ? `?${new URLSearchParams(query)}` : ""}`, {
      method,
      headers: token ? { Authorization: `Bearer ${token}` } : {},
      body: JSON.stringify(body),
    });
    content = await response.json();
  } catch {
    throw new Refusal({ error: "the server is not responding: try again", code: "offline" });
  }
  if (!response.ok) throw new Refusal(content, response.status);
  return content;
}

/** A rejection handler for a background request, which its caller repeats later. */
export function ignoreRefusal(error) {
  if (!(error instanceof Refusal)) throw error;
}

/** Call `task` every `intervalMs` while the tab is visible, until it resolves to true. */
export async function poll(task, intervalMs) {
  while (document.hidden || !(await task().catch(ignoreRefusal))) {
    await new Promise((resolve) => setTimeout(resolve, intervalMs));
  }
}
