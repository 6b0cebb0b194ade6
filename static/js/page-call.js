// Carries out a tool call in this browser, on a click. The thread imports it when such a card first appears.
import { copy } from "./page.js";

class Missing extends Error {}

function needed(api) {
  if (!api) throw new Missing();
  return api;
}

// Each gives the fields of its reply. Nothing is awaited before the browser is asked: Safari would forget the click.
const ACTIONS = {
  async clipboard_read() {
    needed(navigator.clipboard?.readText);
    return { text: await navigator.clipboard.readText() };
  },

  async clipboard_write({ text }) {
    await copy(text);
    return {};
  },

  async location_get({ precise }) {
    const geolocation = needed(isSecureContext && navigator.geolocation);
    const options = { enableHighAccuracy: precise, timeout: 20_000, maximumAge: 60_000 };
    const { coords } = await new Promise((resolve, reject) => geolocation.getCurrentPosition(resolve, reject, options));
    return { latitude: coords.latitude, longitude: coords.longitude, accuracy: coords.accuracy };
  },

  async notifications_show({ title, body }, call) {
    const answer = await needed(isSecureContext && window.Notification).requestPermission();
    if (answer !== "granted") throw new DOMException("", "NotAllowedError");
    // With one tag, a second tab replaces the notification instead of adding another.
    const options = { body, tag: call, data: location.pathname };
    // Phones show one only through a service worker.
    const worker = await navigator.serviceWorker?.getRegistration();
    if (worker?.active) await worker.showNotification(title, options);
    else new Notification(title, options);
    return { shown: true };
  },
};

function cause(error) {
  if (error instanceof Missing) return isSecureContext ? "missing" : "insecure";
  const refused = error.name === "NotAllowedError" || (error.code && error.code === error.PERMISSION_DENIED);
  return refused ? "refused" : "failed";
}

customElements.define(
  "page-call",
  class extends HTMLElement {
    #acting = false;

    connectedCallback() {
      this.form = this.querySelector("form");
      this.picker = this.querySelector("input[type=file]");
      for (const button of this.querySelectorAll("[data-act]")) {
        button.onclick = ({ detail }) => detail < 2 && (this.picker ? this.#pick(button.dataset.act) : this.#act());
        // Only a phone or tablet opens its camera for a file input.
        button.hidden = button.dataset.act === "camera" && !("capture" in this.picker);
      }
      if (this.picker) this.picker.onchange = () => this.picker.files.length && this.#send({});
    }

    #pick(source) {
      this.picker.value = "";
      if (source === "camera") this.picker.setAttribute("capture", "environment");
      else this.picker.removeAttribute("capture");
      this.picker.click();
    }

    async #act() {
      if (this.#acting) return;
      this.#showBusy(true);
      const facts = JSON.parse(this.querySelector("script")?.textContent ?? "{}");
      try {
        await this.#send(await ACTIONS[this.dataset.action](facts, this.dataset.call));
      } catch (error) {
        Object.assign(this.querySelector("[role=alert]"), { textContent: this.dataset[cause(error)], hidden: false });
        this.querySelector("details").open = true;
        this.querySelector("details :is(textarea, input, button)").focus();
      }
      this.#showBusy(false);
    }

    async #send(values) {
      if (!this.isConnected) return; // It was answered elsewhere while the browser asked.
      this.#showBusy(true);
      if (!this.picker) this.form.reset(); // What was typed by hand must not go too.
      // The page's own handler shows a failure.
      await htmx.ajax("POST", this.form.getAttribute("hx-post"), { source: this.form, values }).catch(() => {});
      this.#showBusy(false);
    }

    #showBusy(busy) {
      this.#acting = busy;
      this.querySelector(".spinner").hidden = !busy;
    }
  },
);
