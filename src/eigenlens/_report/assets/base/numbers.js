// Small sums, and numbers as text.

export const range = (length) => Array.from({ length }, (_, at) => at);
export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
export const largest = (values) => values.reduce((most, value) => Math.max(most, value), -Infinity);
export const smallest = (values) => values.reduce((least, value) => Math.min(least, value), Infinity);
export const known = (values) => values.filter((value) => value !== null);

/** The `count` items that score highest, the highest first. */
export function highest(items, count, score) {
  const scored = items.map((item) => [score(item), item]);
  return scored
    .sort((a, b) => b[0] - a[0])
    .slice(0, count)
    .map(([, item]) => item);
}

/** The ends of an axis for these values, with a margin. */
export function extent(values, margin = 0.06) {
  const [low, high] = [smallest(known(values)), largest(known(values))];
  const room = (high - low) * margin || 1;
  return [low - room, high + room];
}

const withMinus = (text) => (Number(text) === 0 ? text.replace(/^[-+]/, "") : text.replace(/^-/, "−"));

/** To `digits` digits of `unit`, such as a column's standard deviation, so that its numbers line up. */
export function shown(value, unit = value, digits = 3) {
  const decimals = digits - 1 - Math.floor(Math.log10(Math.abs(unit) || 1));
  if (decimals > 9 || Math.abs(value) >= 1e12) return withMinus(value.toExponential(digits - 1));
  return withMinus(value.toFixed(Math.max(decimals, 0)));
}

export const inFull = (value) => withMinus(String(value));
export const signed = (value) => withMinus(`${value > 0 ? "+" : ""}${value.toFixed(1)}`);
export const percent = (share) => `${withMinus((100 * share).toFixed(1))} %`;
