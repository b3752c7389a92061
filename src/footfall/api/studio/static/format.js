// Numbers, shares and times as the page shows them.
export const number = (value) => value.toLocaleString("en");

export const percent = (share) => (share === null ? "–" : `${Math.round(100 * share)}%`);

export const range = ([low, high]) => `${percent(low)} to ${percent(high)}`;

export const several = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;

export const people = (count) => several(count, "person", "people");

export function clock(seconds) {
  const whole = Math.floor(Math.abs(seconds));
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const two = (value) => String(value).padStart(2, "0");
  return `${seconds < 0 ? "−" : ""}${hours ? `${hours}:${two(minutes)}` : minutes}:${two(whole % 60)}`;
}
