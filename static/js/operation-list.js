// An API's operations, to filter and tick. Filtering only hides rows, so ticks stay.
import { gettext } from "./page.js";

customElements.define(
  "operation-list",
  class extends HTMLElement {
    connectedCallback() {
      const filter = this.querySelector("[type=search]");
      const rows = [...this.querySelectorAll("[data-words]")].map((row) => ({
        row,
        box: row.querySelector("input"),
        text: row.dataset.words.toLowerCase(),
      }));
      const update = () => {
        const words = filter.value.toLowerCase().split(/\s+/);
        for (const { row, text } of rows) row.hidden = !words.every((word) => text.includes(word));
        const shown = rows.filter(({ row }) => !row.hidden).length;
        const ticked = rows.filter(({ box }) => box.checked).length;
        this.querySelector(".empty").hidden = shown > 0;
        this.querySelector("[role=status]").textContent = gettext("%(ticked)s ticked · %(shown)s of %(total)s shown", { ticked, shown, total: rows.length });
      };
      this.oninput = update;
      this.onclick = ({ target }) => {
        const which = target.dataset.tick;
        if (!which) return;
        for (const { row, box } of rows) box.checked = which === "shown" && (box.checked || !row.hidden);
        update();
      };
      filter.onkeydown = (event) => {
        if (event.key === "Enter") event.preventDefault(); // It would import.
      };
      update();
    }
  },
);
