// The list of photos, with its search and filters. Only the rows in sight are drawn, so thousands stay quick.

import { open, setFilter, sortAgain } from "../actions/navigation.js";
import { openDialog } from "../actions/notices.js";
import { capitalised, counted, displayOf } from "../format.js";
import { ORDERS, SHOWN, elementsOf, matching, sorted } from "../listing.js";
import { NO_FILTER, state } from "../store.js";
import { classes, html, useLayoutEffect, useMemo, useRef, useState } from "../ui.js";
import { Progress } from "./adding.js";
import { Badge, Choice, Link, PhotoName } from "./common.js";

const ROW_HEIGHT = 48; // pixels, as in the style sheet
const ROWS_BEYOND_SIGHT = 8;

const labelsOf = table => Object.entries(table).map(([name, { label }]) => [name, label]);

export function PhotoList() {
  const { rows, filter } = state;
  const listed = useMemo(() => rows.filter(matching(filter)), [rows, filter]);
  const isFiltered = Object.keys(NO_FILTER).some(name => filter[name] !== NO_FILTER[name]);
  return html`
    <nav aria-label="Photos">
      <${Filters} listed=${listed} />
      ${isFiltered ? html`<${Found} count=${listed.length} />` : html`<${Reviewed} />`}
      <${Rows} listed=${listed} />
      <${Progress} />
    </nav>`;
}

function Found({ count }) {
  return html`
    <div class="line">
      <span id="count">${count} of ${state.rows.length}</span>
      ${count > 0 && html`<${Link} onClick=${() => openDialog("listed")}>Edit these<//>`}
      <${Link} onClick=${() => setFilter(NO_FILTER)}>Show all<//>
    </div>`;
}

function Reviewed() {
  const { rows, filter: { order } } = state;
  const isSorted = useMemo(() => sorted(rows, order).every((row, index) => row === rows[index]), [rows, order]);
  return html`
    <div class="line">
      <span id="count">${rows.filter(SHOWN.reviewed.test).length} of ${rows.length} reviewed</span>
      ${!isSorted && html`<${Link} onClick=${sortAgain}>Sort again<//>`}
    </div>`;
}

function Filters({ listed }) {
  const { rows, filter, survey } = state;
  const elements = useMemo(() => elementsOf(rows).map(each => [each, each || "No element"]), [rows]);
  const grades = survey.grades.map(({ name }, rank) => [rank, name]);
  const choice = (name, label, options) => html`
    <${Choice} aria-label=${label} options=${options} value=${filter[name]}
      onChoose=${value => setFilter({ [name]: value })} />`;
  const onKeyDown = ({ key, target }) => {
    if (key === "Enter" && listed.length) open(listed[0].name);
    if (key === "Enter" || key === "Escape") target.blur();
  };
  return html`
    <div class="filters">
      <input id="search" type="search" placeholder="Search by name" aria-label="Search by name" value=${filter.search}
        onInput=${({ target }) => setFilter({ search: target.value })} onKeyDown=${onKeyDown} />
      ${choice("order", "Order", labelsOf(ORDERS))}
      ${choice("show", "Show", labelsOf(SHOWN))}
      ${choice("element", "Filter by element", [[null, "Any element"], ...elements])}
      ${choice("grade", "Filter by grade", [[null, "Any grade"], ...grades])}
    </div>`;
}

function Rows({ listed }) {
  const scroller = useRef();
  const [top, setTop] = useState(0);
  const index = listed.findIndex(row => row.name === state.current);

  useLayoutEffect(() => {
    const { scrollTop, clientHeight } = scroller.current;
    const inSight = Math.min(Math.max(scrollTop, (index + 1) * ROW_HEIGHT - clientHeight), index * ROW_HEIGHT);
    scroller.current.scrollTop = Math.max(inSight, 0);
    setTop(scroller.current.scrollTop);
  }, [state.current, state.filter]);

  const first = Math.max(Math.floor(top / ROW_HEIGHT) - ROWS_BEYOND_SIGHT, 0);
  const drawn = listed.slice(first, first + Math.ceil(screen.height / ROW_HEIGHT) + 2 * ROWS_BEYOND_SIGHT);
  return html`
    <div id="photos" class="rows" ref=${scroller} onScroll=${({ target }) => setTop(target.scrollTop)}>
      <div style=${{ height: listed.length * ROW_HEIGHT, paddingTop: Math.min(first, listed.length) * ROW_HEIGHT }}>
        ${drawn.map(row => html`<${Row} key=${row.name} row=${row} />`)}
      </div>
    </div>`;
}

function Row({ row }) {
  const marks = { [row.state]: true, reviewed: row.reviewed === "yes" };
  return html`
    <button class=${classes(marks)} title=${row.name} data-repeats
      aria-current=${row.name === state.current} onClick=${() => open(row.name)}>
      <b><${PhotoName} name=${row.name} /></b>
      <small>${summaryOf(row)}</small>
      <${Badge} grade=${row.grade} isShort />
    </button>`;
}

export function summaryOf(row) {
  if (row.state === "waiting") return "Not inspected yet";
  if (row.state === "failed") return `Not inspected: ${row.reason}`;
  const widest = displayOf(state.survey, row.unit).width(row.max_width);
  const parts = [row.quality, row.cracks && `${counted(row.cracks, "crack")}, up to ${widest}`];
  return capitalised(parts.filter(Boolean).join("; ") || "no crack found");
}
