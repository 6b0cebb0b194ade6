// Subscribes this browser to push, and notices when it has lost the subscription that the server holds.
async function digest(text) {
  const bytes = new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text)));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

customElements.define(
  "push-switch",
  class extends HTMLElement {
    async connectedCallback() {
      const button = this.querySelector("[data-off]");
      if (!navigator.serviceWorker || !window.PushManager) {
        button.hidden = true;
        return this.#say(this.dataset.unsupported);
      }
      button.onclick = async () => {
        button.disabled = true;
        await this.#subscribe().catch(() => this.#say(this.dataset.failed));
        button.disabled = false;
      };
      if (!this.dataset.endpoint) return;
      const present = await (await navigator.serviceWorker.ready).pushManager.getSubscription();
      button.hidden = Boolean(present) && (await digest(present.endpoint)) === this.dataset.endpoint;
      this.querySelector("[data-on]").hidden = !button.hidden;
    }

    #say(text) {
      Object.assign(this.querySelector("[role=alert]"), { textContent: text, hidden: false });
    }

    async #subscribe() {
      // First, because Safari asks only while the click is fresh.
      if ((await Notification.requestPermission()) !== "granted") return this.#say(this.dataset.denied);
      const { pushManager } = await navigator.serviceWorker.ready;
      await (await pushManager.getSubscription())?.unsubscribe(); // It may be for another user, or another key.
      const subscription = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: this.dataset.key });
      const { endpoint, keys } = subscription.toJSON();
      const body = new URLSearchParams({ endpoint, public_key: keys.p256dh, secret: keys.auth });
      const reply = await fetch(this.dataset.url, { method: "POST", headers: { "X-CSRFToken": this.dataset.token }, body });
      if (reply.status === 422) this.#say(await reply.text());
      else if (reply.ok) location.reload();
      else throw new Error(reply.statusText);
    }
  },
);
