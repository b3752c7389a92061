import { byId, cross, fill, html } from "./dom.js";

const SHOWN_MS = 8000;

export const clearMessage = () => fill(byId("messages"));

// An error or a warning stays until it is dismissed, or something succeeds.
export function tell(text, { error = false } = {}) {
  const message = html("p", error ? { class: "error", role: "alert" } : {}, html("span", {}, text), cross("Dismiss", clearMessage));
  fill(byId("messages"), message);
  if (!error) setTimeout(() => message.remove(), SHOWN_MS);
}

// Thrown anywhere, it is shown to the user. Any other error is also a fault, and goes on to the console.
export class UserError extends Error {}

addEventListener("unhandledrejection", (event) => {
  tell(event.reason.message, { error: true });
  if (event.reason instanceof UserError) event.preventDefault();
});
