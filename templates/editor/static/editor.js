// Sends what the user does to the server, and patches the page with its answer.
"use strict";

const TYPING_PAUSE = 500;
const REACH = 14; // Pixels from a point, within which a click picks it.

const send = (action) => Shiny.setInputValue("action", action, { priority: "event" });
const byId = (id) => document.getElementById(id);

// Nodes are changed in place, so that focus, an open menu and half-typed text survive a new result.
function patch(old, fresh) {
  const wanted = [...fresh.childNodes];
  wanted.forEach((node, at) => {
    const present = old.childNodes[at];
    if (!present) old.append(node);
    else if (present.nodeName !== node.nodeName || present.dataset?.id !== node.dataset?.id) present.replaceWith(node);
    else if (node.nodeType === Node.ELEMENT_NODE) patchElement(present, node);
    else if (present.nodeValue !== node.nodeValue) present.nodeValue = node.nodeValue;
  });
  while (old.childNodes.length > wanted.length) old.lastChild.remove();
}

function patchElement(old, fresh) {
  const [value, checked] = [fresh.value, fresh.checked];
  const isTyping = old === document.activeElement && old.matches("input") && old.value !== old.defaultValue;
  for (const { name } of [...old.attributes]) {
    if (!fresh.hasAttribute(name) && name !== "open") old.removeAttribute(name);
  }
  for (const { name, value: text } of fresh.attributes) {
    if (old.getAttribute(name) !== text) old.setAttribute(name, text);
  }
  patch(old, fresh);
  if (old.matches("[type=checkbox]")) old.checked = checked;
  else if (old.matches("select, input") && !old.form && !isTyping && old.value !== value) old.value = value;
}

class Region extends Shiny.OutputBinding {
  find(scope) {
    return $(scope).find(".region");
  }

  renderValue(element, html) {
    if (element.matches(".picture, datalist")) {
      element.innerHTML = html;
      byId("picked").hidden ||= element.matches(".picture:has([data-rows])");
      return;
    }
    const [template, hadFocus] = [document.createElement("template"), element.contains(document.activeElement)];
    template.innerHTML = html;
    patch(element, template.content);
    // An answered question takes its buttons with it.
    if (hadFocus && !element.contains(document.activeElement)) element.querySelector("button, select, input")?.focus();
    if (element.id === "toolbar") follow(element.querySelector(".bar"));
  }

  showProgress() {}
}
Shiny.outputBindings.register(new Region(), "pcareport.region");

function follow(bar) {
  if (!bar) return;
  // pcareport.toml can give another table another language, and the frame is sent only once.
  if (bar.dataset.lang !== document.documentElement.lang) location.reload();
  const title = bar.querySelector("h1").textContent;
  if (document.title !== title || !document.body.dataset.state) byId("start").hidden = bar.dataset.state !== "empty";
  document.title = title;
  document.body.dataset.state = bar.dataset.state;
  document.querySelectorAll(".picture").forEach((one, at) => one.classList.toggle("stale", at >= bar.dataset.fresh));
}

let typing = null;
function commit(field) {
  clearTimeout(typing);
  const typed = "live" in field.dataset ? JSON.stringify(field.dataset) : "";
  send({ ...field.dataset, typed, value: field.value });
  if ("clears" in field.dataset) field.value = "";
}

document.addEventListener("input", ({ target }) => {
  if (!target.matches("[data-live]")) return;
  clearTimeout(typing);
  typing = setTimeout(commit, TYPING_PAUSE, target);
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-do]:not([type=checkbox])")) commit(target);
});

// Before Shiny starts the upload.
document.addEventListener("change", (event) => {
  if (event.target.id !== "upload") return;
  byId("too-large").hidden = !(event.target.files[0]?.size > event.target.dataset.largest);
  if (!byId("too-large").hidden) event.stopImmediatePropagation();
}, true);

document.addEventListener("submit", (event) => {
  event.preventDefault();
  send({ ...event.target.dataset, ...Object.fromEntries(new FormData(event.target)) });
  event.target.reset();
});

document.addEventListener("click", (event) => {
  const control = event.target.closest("button[data-do], [type=checkbox][data-do], [data-show], [data-rows]");
  const data = { ...control?.dataset };
  byId("picked").hidden = true;
  if (!control || control.ariaDisabled === "true") return;
  if (data.rows) pick(control, event);
  else if (data.show) {
    byId(data.show).hidden = !byId(data.show).hidden;
    byId("upload").focus();
  } else send(control.matches("input") ? { ...data, value: control.checked, extend: event.shiftKey } : data);
});

function pick(plot, { clientX, clientY }) {
  const box = plot.querySelector("svg").getBoundingClientRect();
  let nearest = { distance: REACH };
  for (const [across, down, name] of JSON.parse(plot.dataset.rows)) {
    const [x, y] = [box.left + across * box.width, box.top + down * box.height];
    const distance = Math.hypot(x - clientX, y - clientY);
    if (distance < nearest.distance) nearest = { distance, x, y, name };
  }
  if (nearest.name === undefined) return;
  const [chip, button] = [byId("picked"), byId("picked").querySelector("button")];
  chip.querySelector("strong").textContent = button.dataset.value = nearest.name;
  chip.hidden = false;
  chip.style.left = `${Math.max(Math.min(nearest.x + 8, innerWidth - chip.offsetWidth - 12), 0)}px`;
  chip.style.top = `${Math.min(nearest.y + 8, innerHeight - chip.offsetHeight - 12)}px`;
  button.focus({ preventScroll: true });
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") byId("picked").hidden = true;
  // In a text field, these keys undo the typing.
  if ((event.ctrlKey || event.metaKey) && /^[zy]$/i.test(event.key) && !event.target.matches("input:not([type=checkbox])")) {
    event.preventDefault();
    send({ do: event.shiftKey || /y/i.test(event.key) ? "redo" : "undo" });
  }
});

// Text that is still waiting for a pause in the typing.
addEventListener("beforeunload", () => {
  const field = document.activeElement;
  if (field?.matches("[data-live]") && field.value !== field.defaultValue) commit(field);
});

$(document).on("shiny:disconnected", () => {
  byId("stopped").hidden = false;
  byId("toolbar").inert = document.querySelector("main").inert = true;
});
