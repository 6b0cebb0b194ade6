// A socket that comes back by itself, and repeats the requests that got no reply.
const SILENCE_MS = 40000; // The server speaks every 15 seconds.

export class ChatSocket {
  #socket;
  #timer;
  #failures = 0;
  #unanswered = new Map();
  #listeners = new AbortController();

  constructor({ path, onFrame, onOnline, onSignedOut = () => location.reload() }) {
    Object.assign(this, { path, onFrame, onOnline, onSignedOut });
    const { signal } = this.#listeners;
    // A phone that slept has a socket that looks open and has missed the end of the answer.
    document.addEventListener("visibilitychange", () => document.hidden || this.#connect(), { signal });
    addEventListener("online", () => this.#connect(), { signal });
    this.#connect();
  }

  /** Resolves with the server's objection, or with "". The id makes a repeat harmless. */
  request(body) {
    const bytes = crypto.getRandomValues(new Uint8Array(16));
    const id = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
    const text = JSON.stringify({ ...body, id });
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(text);
    return new Promise((resolve) => this.#unanswered.set(id, { text, resolve }));
  }

  close() {
    this.#listeners.abort();
    this.#drop();
  }

  #drop() {
    clearTimeout(this.#timer);
    if (!this.#socket) return;
    const old = this.#socket;
    old.onmessage = old.onclose = null;
    old.onopen = () => old.close();
    if (old.readyState === WebSocket.OPEN) old.close();
  }

  #connectAfter(milliseconds) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#connect(), milliseconds);
  }

  #connect() {
    this.#drop();
    const socket = (this.#socket = new WebSocket(location.origin.replace("http", "ws") + this.path()));
    this.#connectAfter(SILENCE_MS);
    socket.onopen = () => {
      this.#failures = 0;
      this.onOnline(true);
      for (const { text } of this.#unanswered.values()) socket.send(text);
    };
    socket.onmessage = ({ data }) => {
      this.#connectAfter(SILENCE_MS);
      const frame = JSON.parse(data);
      if (frame.type !== "reply") return this.onFrame(frame);
      const id = frame.id?.replaceAll("-", "") ?? this.#unanswered.keys().next().value;
      this.#unanswered.get(id)?.resolve(frame.error);
      this.#unanswered.delete(id);
    };
    socket.onclose = async () => {
      if (this.#failures) this.onOnline(false);
      this.#connectAfter(Math.min(250 * 2 ** this.#failures++, 4000));
      // A browser does not say why a socket was refused. A page does.
      const page = await fetch("/account", { method: "HEAD", redirect: "manual" }).catch(() => null);
      if (page?.type === "opaqueredirect") this.onSignedOut();
    };
  }
}
