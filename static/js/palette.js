// The command palette, and the list of keys. The server finds and orders the options.
import { nameKeys } from "./keys.js";
import { UNREACHABLE, isComposing } from "./page.js";
import { setTheme } from "./theme.js";

const byId = (id) => document.getElementById(id);
let box, list, problem;
let asking = new AbortController();
let answered = Promise.resolve();

async function htmlOf(path, signal) {
  const reply = await fetch(path, { signal, redirect: "error" });
  if (!reply.ok) throw new Error(reply.statusText);
  return reply.text();
}

export async function load() {
  if (box) return;
  const holder = Object.assign(document.createElement("div"), { innerHTML: await htmlOf("/palette") });
  await new Promise((onload, onerror) => document.head.append(Object.assign(holder.querySelector("link"), { onload, onerror })));
  nameKeys(document.body.appendChild(holder));
  [box, list, problem] = ["input", "[role=listbox]", "[role=alert]"].map((each) => holder.querySelector(each));
  for (const dialog of holder.children) dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());
  box.oninput = () => (answered = ask());
  box.onkeydown = onKey;
  list.onmousedown = (event) => event.preventDefault(); // Keeps the focus in the box.
  list.onmousemove = ({ target, movementX, movementY }) => (movementX || movementY) && select(target.closest("[role=option]"));
  list.onclick = ({ target }) => run(target.closest("[data-command]")?.dataset.command);
}

/** Or closes it, if it is open. */
export function open(name, typed = "") {
  const wasOpen = byId(name).open;
  for (const dialog of document.querySelectorAll(".overlay")) dialog.close();
  if (wasOpen) return;
  byId(name).showModal();
  if (name !== "palette") return;
  box.value = typed;
  list.replaceChildren();
  answered = ask();
}

async function ask() {
  asking.abort();
  const { signal } = (asking = new AbortController());
  const html = await htmlOf(`${box.dataset.url}?q=${encodeURIComponent(box.value.toWellFormed())}`, signal).catch(() => "");
  if (signal.aborted) return;
  list.innerHTML = html;
  list.scrollTop = 0;
  list.hidden = !html;
  box.ariaExpanded = Boolean(html);
  Object.assign(problem, { hidden: Boolean(html), textContent: html ? "" : UNREACHABLE });
  box.removeAttribute("aria-activedescendant");
  options().forEach((option, at) => (option.id = `palette-option-${at}`));
  select(options()[0]);
}

const options = () => [...list.querySelectorAll("[role=option]")];
const selected = () => list.querySelector("[aria-selected=true]");

function select(option) {
  if (!option) return;
  for (const each of options()) each.ariaSelected = each === option;
  box.setAttribute("aria-activedescendant", option.id);
}

function move(step) {
  const all = options();
  select(all.at((all.indexOf(selected()) + step) % all.length));
  selected()?.scrollIntoView({ block: "nearest" });
}

/** A quick Enter means the best match for what is typed, and not for what was typed before. */
async function choose() {
  await answered;
  if (byId("palette").open) selected()?.click();
}

function onKey(event) {
  const action = { ArrowDown: () => move(1), ArrowUp: () => move(-1), Enter: choose }[event.key];
  if (!action || isComposing(event)) return;
  event.preventDefault();
  action();
}

function run(command) {
  if (!command) return;
  if (command === "keys") return open("keys");
  if (command === "log-out") document.querySelector("#sidebar .account form").requestSubmit();
  else setTheme(command);
  byId("palette").close();
}
