// The one place that names the library with which the page is drawn. It makes users' text into text nodes only.

export { html, render, useLayoutEffect, useMemo, useRef, useState } from "./preact/standalone.module.js";

export const classes = flags =>
  Object.keys(flags)
    .filter(name => flags[name])
    .join(" ");
