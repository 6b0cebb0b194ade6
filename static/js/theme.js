// The theme is kept on the device. The palette and the Account page both set it.
import { remember } from "./page.js";

const choice = document.getElementById("theme");

export function setTheme(name) {
  remember("theme", (document.documentElement.dataset.theme = name));
  if (choice) choice.value = name;
}

if (choice) {
  choice.value = document.documentElement.dataset.theme ?? "system";
  choice.onchange = () => setTheme(choice.value);
}
