// The host's requests. The token is kept in this tab's session storage and sent only as a header.

import { Refusal, sendRequest } from "../api.js";

const TOKEN_STORAGE_KEY = "dealer.host";

/** Dispatches `signout` when the token is discarded. */
export const sessionEvents = new EventTarget();

export const getHostToken = () => sessionStorage.getItem(TOKEN_STORAGE_KEY);

export function storeHostToken(tokenOrLink) {
  sessionStorage.setItem(TOKEN_STORAGE_KEY, tokenOrLink.trim().replace(/^\S*#token=/, ""));
}

export function signOut() {
  sessionStorage.removeItem(TOKEN_STORAGE_KEY);
  sessionEvents.dispatchEvent(new Event("signout"));
}

export async function sendHostRequest(endpoint, body) {
  try {
    return await sendRequest(endpoint, { token: getHostToken(), body });
  } catch (error) {
    if (error.code !== "unauthorized") throw error;
    signOut();
    throw new Refusal({ error: "that is not this server's host token" }, 401);
  }
}
