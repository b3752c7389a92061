// Requests to the studio's server.
import { UserError } from "./messages.js";

const GONE = "The studio is no longer running at this address. Start it again, and open the address that it prints.";

// The page adds which analysis it shows, so that it is told when the folder has another.
export const headers = { "Content-Type": "application/json" };

async function request(name, body) {
  const sending = body ? { method: "POST", body: JSON.stringify(body) } : {};
  const response = await fetch(`api/${name}`, { headers, ...sending }).catch(() => null);
  if (!response || response.status === 404) throw new UserError(GONE);
  if (response.ok) return response;
  const answer = await response.json().catch(() => ({}));
  throw new UserError(answer.error ?? "That failed. The window in which the studio was started says why.");
}

export const ask = async (name, body) => (await request(name, body)).json();

export const askForFile = async (name, body) => (await request(name, body)).blob();
