// Elements are only ever built here, from nodes and text, so that no name can become markup.

export const byId = (id) => document.getElementById(id);

function filled(element, { colour, ...attributes }, children) {
  if (colour) element.style.setProperty("--colour", colour);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== undefined) element.setAttribute(name, value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

export const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const button = (text, onclick, attributes = {}) => html("button", { type: "button", onclick, ...attributes }, text);

export const cross = (label, onclick) => button("✕", onclick, { class: "plain", "aria-label": label, title: label });

export const cells = (tag, values) => values.map((value) => html(tag, {}, value));

export const options = (pairs) => pairs.map(([value, text]) => html("option", { value }, text ?? value));

// Fill a list, and keep what was chosen if that is still in it.
export function offerIn(select, pairs) {
  const chosen = select.value;
  fill(select, options(pairs));
  if (pairs.some(([value]) => String(value) === chosen)) select.value = chosen;
}

// The second click of a double click would land on the next row or zone, which has taken the place of the first.
addEventListener(
  "click",
  (event) => {
    if (event.detail < 2 || !event.target.closest("button:not([data-repeats])")) return;
    event.stopPropagation();
    event.preventDefault();
  },
  { capture: true },
);

const TEXT_FIELDS = "input:not([type=range], [type=radio])";

export function onKeys(view, handle) {
  addEventListener("keydown", (event) => {
    // A list has no undo of its own, so keys with Ctrl are the view's.
    const typing = event.target.matches(event.ctrlKey || event.metaKey ? TEXT_FIELDS : `${TEXT_FIELDS}, select`);
    if (!view.hidden && !typing && handle(event)) event.preventDefault();
  });
}
