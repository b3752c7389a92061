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

export function onKeys(view, handle) {
  addEventListener("keydown", (event) => {
    const typing = event.target.matches("input:not([type=range]), select");
    if (!view.hidden && !typing && handle(event)) event.preventDefault();
  });
}
