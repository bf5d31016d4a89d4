// Rendering with Preact and htm, and access to the page's static HTML.

import htm from "../vendor/htm/htm.js";
import { h, render } from "../vendor/preact/preact.js";

export { Component } from "../vendor/preact/preact.js";

/** A template tag that builds Preact elements. Interpolated strings are never parsed as HTML. */
export const html = htm.bind(h);

export const $ = (selector) => document.querySelector(selector);

/** The variables that the server passed to the page's template. */
export const pageData = JSON.parse($("#page-data").textContent);

/** Render `content` into the element that `selector` matches, which the template leaves empty. */
export const renderInto = (selector, content) => render(content, $(selector));

/** The value of a `class` attribute, without the falsy `names`. */
export const joinClasses = (...names) => names.filter(Boolean).join(" ");

/** Show the `data-view` section called `name`, and hide the others. */
export function showView(name) {
  for (const section of document.querySelectorAll("[data-view]")) {
    section.hidden = section.dataset.view !== name;
  }
}
