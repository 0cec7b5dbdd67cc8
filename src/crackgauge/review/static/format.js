// Numbers as people read them. Sizes are rounded as in the reports, and a test holds the two together.

const LONG_UNITS = { mm: ["m", 1000], in: ["ft", 12] };

const fixed = (value, decimals, useGrouping = false) =>
  value.toLocaleString("en-US", {
    minimumFractionDigits: decimals,
    maximumFractionDigits: decimals,
    roundingMode: "halfEven",
    useGrouping,
  });

function threeDigits(value, unit, leastDecimals = 0) {
  const decimals = Math.max(Math.min(2 - Math.floor(Math.log10(value)), 2), leastDecimals);
  return `${!value ? "0" : value < 0.005 ? "<0.01" : fixed(value, decimals, true)} ${unit}`;
}

/** Shows sizes that are in a result's unit. */
export class Display {
  constructor({ unit, factor, decimals }) {
    Object.assign(this, { unit, factor, decimals });
  }

  #decimals(value) {
    const magnitude = value > 0 ? Math.floor(Math.log10(value * this.factor)) : 0;
    return Math.min(Math.max(Math.min(this.decimals, 2 - magnitude), 1 - magnitude, 0), this.decimals + 1);
  }

  width(value) {
    return `${fixed(value * this.factor, this.#decimals(value))} ${this.unit}`;
  }

  interval(interval) {
    return interval ? this.#outward(interval, this.#decimals(interval[1])) : "no interval";
  }

  #outward(interval, decimals) {
    const [low, high] = interval.map(end => end * this.factor * 10 ** decimals);
    return [Math.floor(low), Math.ceil(high)].map(end => fixed(end / 10 ** decimals + 0, decimals)).join(" to ");
  }

  /** With its sign. It is known more finely than a width, so it has one more decimal where it is small. */
  change(value) {
    const text = fixed(Math.abs(value) * this.factor, this.#changeDecimals(value));
    return `${!Number(text) ? "" : value < 0 ? "−" : "+"}${text} ${this.unit}`;
  }

  changeInterval(low, high) {
    return this.#outward([low, high], this.#changeDecimals((low + high) / 2)).replaceAll("-", "−");
  }

  #changeDecimals(value) {
    return this.decimals + (this.unit !== "in" && Math.abs(value) < (this.unit === "px" ? 10 : 0.1));
  }

  length(value) {
    const [unit, size] = LONG_UNITS[this.unit] ?? [this.unit, 1];
    const shown = value * this.factor;
    return shown < size ? threeDigits(shown, this.unit) : threeDigits(shown / size, unit, Number(size > 1));
  }

  area(value) {
    const [unit, size] = LONG_UNITS[this.unit] ?? [this.unit, 1];
    const shown = value * this.factor ** 2;
    return shown < size ** 2 / 10 ? threeDigits(shown, `${this.unit}²`) : threeDigits(shown / size ** 2, `${unit}²`);
  }

  /** With no digit lost, for a length that the user gave. */
  exact(value, digits = 6) {
    return `${Number((value * this.factor).toPrecision(digits))} ${this.unit}`;
  }
}

export const displayOf = (survey, unit = "mm") => new Display(survey.displays[unit]);

export const counted = (count, noun) => `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;

export const capitalised = text => text.charAt(0).toUpperCase() + text.slice(1);

export const sentence = text => capitalised(text) + (/[.?!]$/.test(text) ? "" : ".");

export const minutesAndSeconds = seconds => `${Math.floor(seconds / 60)}:${(seconds % 60).toFixed(1).padStart(4, "0")}`;

/** With the day, unless that is today. */
export function when(isoTime) {
  const time = new Date(isoTime);
  const isToday = time.toDateString() === new Date().toDateString();
  return time.toLocaleString([], { timeStyle: "short", dateStyle: isToday ? undefined : "medium" });
}
