// The page: it sends what the visitor does, and draws each view of the workspace that the server streams back.

import { element, renderBlocks } from "./blocks.js";

const byId = (id) => document.getElementById(id);
const threads = new Map(); // the ts of a thread's first message -> its node
const messages = new Map(); // ts -> { edits, node }
let users = {};
let channels = {};
let place = "channel";
let shownHome = "";

function report(problem) {
  Object.assign(byId("problem"), { textContent: problem, hidden: !problem });
}

async function act(deed) {
  const response = await fetch("acts", { method: "POST", body: JSON.stringify(deed) }).catch(() => null);
  if (response) report(response.ok ? "" : await response.text()); // the stream reports a lost server
  return response?.ok;
}

function host(message) {
  return {
    nameOf: (id) => users[id]?.name ?? id,
    channelName: (id) => channels[id] ?? id,
    press: async (action_id, value) => {
      await act({ kind: "press", message, action_id, value });
      if (!message && action_id.startsWith("home")) goTo("direct"); // where the Home tab's answers arrive
    },
  };
}

function base64Of(file) {
  return new Promise((resolve) => {
    const reader = Object.assign(new FileReader(), { onload: () => resolve(reader.result.split(",")[1] ?? "") });
    reader.readAsDataURL(file);
  });
}

function composer(placeholder, thread) {
  const input = element("textarea", { placeholder, ariaLabel: placeholder, rows: 1, enterKeyHint: "send" });
  const send = async () => {
    const text = input.value.trim();
    if (!text) return;
    input.value = "";
    if (!(await act({ kind: "say", text, thread, direct: place === "direct" }))) input.value = text;
  };
  input.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    send();
  };
  const picker = element("input", { type: "file", accept: ".csv,.tsv,.txt", hidden: true });
  picker.onchange = async () => {
    const [file] = picker.files;
    const deed = { kind: "attach", name: file.name, content: await base64Of(file), text: input.value.trim() };
    if (await act({ ...deed, thread, direct: place === "direct" })) input.value = "";
    picker.value = "";
  };
  const attach = element("button", { className: "button", title: "Send a list in a text or CSV file", onclick: () => picker.click() }, "Attach");
  return element("div", { className: "composer" }, input, picker, attach, element("button", { className: "button", onclick: send }, "Send"));
}

function attachment({ id, name, bytes, alt }) {
  const href = `files/${id}`;
  if (!name.endsWith(".png")) {
    return element("a", { className: "file", href }, name, element("small", {}, ` ${Math.ceil(bytes / 1000)} kB`));
  }
  const picture = element("img", { src: href, alt: alt || name, onload: () => reveal(picture.closest("article")) });
  return element("a", { href, target: "_blank" }, picture);
}

function messageNode({ ts, user, ephemeral, text, blocks, unfurls, files }) {
  const { name, app } = users[user];
  const time = new Date(1000 * ts).toLocaleTimeString([], { hour: "2-digit", minute: "2-digit" });
  const byline = element("div", { className: "byline" },
    element("strong", {}, name),
    app && element("span", { className: "badge" }, "APP"),
    element("small", {}, ephemeral ? `${time} · Only visible to you` : time));
  const content = blocks.length ? blocks : text ? [{ type: "mrkdwn", text }] : [];
  const previews = unfurls.map((preview) => element("div", { className: "blocks unfurl" }, renderBlocks(preview, host(ts))));
  return element("article", { className: `from-${name}` },
    element("div", { className: "avatar", ariaHidden: "true" }, name[0].toUpperCase()),
    element("div", { className: "blocks" }, byline, renderBlocks(content, host(ts)), previews, files.map(attachment)));
}

function threadNode({ root, direct, ephemeral }) {
  if (!threads.has(root)) {
    const status = element("small", { className: "status", role: "status" });
    const node = element("section", { className: "thread" }, element("div"), status, !ephemeral && composer("Reply in thread", root));
    threads.set(root, byId(direct ? "direct" : "channel").appendChild(node));
  }
  return threads.get(root);
}

/** Scroll to the end of what is new, but never past its first line, which is the answer. */
function reveal(node) {
  (node.nextSibling ? node : node.closest(".thread"))?.lastChild.scrollIntoView({ block: "nearest" });
  node.firstChild.scrollIntoView({ block: "nearest" });
}

function draw(view) {
  ({ users, channels } = view);
  let newest;
  for (const message of view.messages) {
    const known = messages.get(message.ts);
    if (known?.edits === message.edits) continue;
    newest = messageNode(message);
    if (known) known.node.replaceWith(newest);
    else threadNode(message).firstChild.append(newest);
    messages.set(message.ts, { edits: message.edits, node: newest });
  }
  const current = new Set(view.messages.map((message) => message.ts));
  for (const [ts, { node }] of messages) if (!current.has(ts)) node.remove();
  for (const [root, node] of threads) {
    node.querySelector(".status").textContent = view.statuses[root] ? `netbox ${view.statuses[root]}` : "";
  }
  if (newest) reveal(newest);

  if (shownHome !== JSON.stringify(view.home)) byId("home").replaceChildren(...renderBlocks(view.home, host(null)));
  shownHome = JSON.stringify(view.home);
}

function showExamples(open) {
  document.body.classList.toggle("examples-open", open);
  byId("show-examples").ariaExpanded = open;
}

function goTo(next) {
  place = next;
  for (const tab of document.querySelectorAll("[data-place]")) {
    tab.ariaCurrent = tab.dataset.place === place;
    byId(tab.dataset.place).hidden = tab.dataset.place !== place;
  }
  byId("composer").hidden = place === "home";
  showExamples(false);
  if (place !== "channel") act({ kind: "home", tab: place === "home" ? "home" : "messages" });
  byId("scroller").scrollTop = place === "home" ? 0 : byId("scroller").scrollHeight;
}

function example(label, deed) {
  const onclick = () => {
    goTo("channel");
    act(deed);
  };
  return element("button", { onclick }, label);
}

async function introduce() {
  const { estate, sample, model } = await (await fetch("introduction")).json();
  byId("estate").textContent = `Showing ${estate}. ${model ? "A model plans what the rules decline." : "No model is in use."}`;
  const groups = Object.entries(await (await fetch("examples")).json()).map(([heading, questions]) => [
    heading,
    questions.map((text) => example(text, { kind: "say", text })),
  ]);
  if (sample) new Map(groups).get("Watches").push(example("Start a watch, then let a colleague edit NetBox", { kind: "edit" }));
  if (sample) groups.splice(1, 0, ["On call", [example("Post an alert, and ask under it", { kind: "alert" })]]);
  const shown = groups.filter(([, buttons]) => buttons.length);
  byId("examples").replaceChildren(...shown.flatMap(([heading, buttons]) => [element("h2", {}, heading), ...buttons]));
}

for (const tab of document.querySelectorAll("[data-place]")) tab.onclick = () => goTo(tab.dataset.place);
byId("show-examples").onclick = () => showExamples(!document.body.classList.contains("examples-open"));
byId("composer").append(composer("Ask @netbox, or type /netbox"));
byId("composer").querySelector("textarea").focus();

Object.assign(new EventSource("views"), {
  onopen: () => report(""),
  onmessage: (event) => draw(JSON.parse(event.data)),
  onerror: () => report("The demo has stopped. Run netbox-bot demo again, and open the address that it prints."),
});
introduce();
