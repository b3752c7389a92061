// Numbers, shares and times as the page shows them.
export const number = (value) => value.toLocaleString("en");

export const percent = (share) => (share === null ? "–" : `${Math.round(100 * share)}%`);

export const range = ([low, high]) => `${percent(low)} to ${percent(high)}`;

export const several = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;

export const people = (count) => several(count, "person", "people");

// The reverse of `clock`. It gives NaN for what is not a time.
export const seconds = (text) => text.trim().split(":").reduce((sum, part) => 60 * sum + Number(part), 0);

export function clock(time) {
  const whole = Math.floor(Math.abs(time));
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const two = (value) => String(value).padStart(2, "0");
  return `${time < 0 ? "−" : ""}${hours ? `${hours}:${two(minutes)}` : minutes}:${two(whole % 60)}`;
}
