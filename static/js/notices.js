// Shows notifications as they arrive. A chat's socket brings word of them; any other page opens one for it.
import { ChatSocket } from "./chat-socket.js";
import { checkConnection } from "./connection.js";

const SHOWN_AT_ONCE = 3;
const bell = () => document.getElementById("bell");
// Not the newest so far: ids can commit out of order.
const atLoad = bell().dataset.newest;
const shown = new Set();
let latest = Promise.resolve();

export const knownNotifications = () => `notified=${bell().dataset.newest}`;

async function show() {
  const reply = await fetch(`/notifications/news?after=${atLoad}`, { redirect: "error" });
  if (!reply.ok) return;
  const news = Object.assign(document.createElement("div"), { innerHTML: await reply.text() });
  bell().replaceWith(news.querySelector("#bell"));
  for (const toast of news.querySelectorAll(".toast")) {
    if (shown.has(toast.id)) continue;
    shown.add(toast.id);
    toast.querySelector("button").onclick = () => toast.remove();
    document.getElementById("toasts").append(toast);
  }
  for (const old of [...document.querySelectorAll(".toast.news")].slice(0, -SHOWN_AT_ONCE)) old.remove();
  document.body.dispatchEvent(new Event("notified"));
}

export const showNotifications = () => (latest = latest.then(show).catch(() => null));

if (!document.querySelector("chat-page")) {
  const socket = new ChatSocket({
    path: () => `/notifications/socket?${knownNotifications()}`,
    onFrame: ({ type }) => type === "notified" && showNotifications(),
    onOnline: (online) => online || checkConnection(),
    onSignedOut: () => socket.close(), // A reload would lose what is typed here.
  });
}

navigator.serviceWorker?.register("/service-worker.js").catch(() => null);
