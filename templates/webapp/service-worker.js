// Shows pushes, and a page of its own when the server cannot be reached. That page is all that it ever stores.
const CACHE = "offline-{{ version }}";
const OFFLINE = "{% url 'webapp:offline' %}";

addEventListener("install", (event) => {
  // Where a browser can, all but navigations go past this script without waking it.
  const direct = ["cors", "no-cors", "same-origin"].map((requestMode) => ({ condition: { requestMode }, source: "network" }));
  event.addRoutes?.([...direct, { condition: { requestMethod: "POST" }, source: "network" }]);
  event.waitUntil(caches.open(CACHE).then((cache) => cache.add(OFFLINE)).then(() => skipWaiting()));
});

addEventListener("activate", (event) => {
  const tidy = async () => Promise.all((await caches.keys()).filter((name) => name !== CACHE).map((name) => caches.delete(name)));
  event.waitUntil(Promise.all([tidy(), registration.navigationPreload?.enable()]));
});

addEventListener("fetch", (event) => {
  const { request } = event;
  if (request.mode !== "navigate" || request.method !== "GET") return;
  const page = async () => (await event.preloadResponse) ?? fetch(request);
  event.respondWith(page().catch(async () => (await caches.match(OFFLINE, { ignoreVary: true })) ?? Response.error()));
});

addEventListener("push", (event) => {
  const { id, text, path } = event.data.json();
  const pictures = { icon: "{% asset 'app/icon-192.png' %}", badge: "{% asset 'app/badge-96.png' %}" };
  // By its tag, a push that was sent twice is shown once.
  event.waitUntil(registration.showNotification("Skillhub", { body: text, tag: `notification-${id}`, data: path, ...pictures }));
});

// In a window of its own, since one that is open may hold unsaved work.
addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(clients.openWindow(event.notification.data));
});
