// Block Kit as DOM nodes. Text only ever becomes a text node, so nothing from NetBox can act as markup.

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter(Boolean));
  return node;
}

/** `host` gives `nameOf(userId)`, `channelName(id)` and `press(actionId, value)`. */
export function renderBlocks(blocks, host) {
  return blocks.map((block) => render(block, host));
}

function render(node, host) {
  const renderer = RENDERERS[node.type];
  return renderer ? renderer(node, host) : element("em", { className: "unknown" }, `[${node.type} is not drawn here]`);
}

const box = (className, ...children) => element("div", { className }, ...children);
const mention = (id, host) => element("span", { className: "mention" }, `@${host.nameOf(id)}`);
const STYLE_TAGS = { bold: "strong", italic: "em", strike: "s", code: "code" };

function styled(node, style = {}) {
  return Object.entries(STYLE_TAGS).reduce((inner, [name, tag]) => (style[name] ? element(tag, {}, inner) : inner), node);
}

function link(url, label) {
  if (!/^(https?|mailto|tel):/i.test(url)) return label;
  return element("a", { href: url, target: "_blank", rel: "noreferrer" }, label);
}

const ENTITIES = { "&lt;": "<", "&gt;": ">", "&amp;": "&" };
const unescaped = (text) => text.replace(/&(lt|gt|amp);/g, (entity) => ENTITIES[entity]);
const MRKDWN = /<@(\w+)>|<([^<>|]+)(?:\|([^<>]*))?>|`([^`\n]+)`|(?<!\w)\*([^*\n]+)\*(?!\w)/g;

function mrkdwn(text, host) {
  const parts = [];
  let end = 0;
  for (const match of text.matchAll(MRKDWN)) {
    const [whole, user, url, label, code, bold] = match;
    parts.push(unescaped(text.slice(end, match.index)));
    if (user) parts.push(mention(user, host));
    else if (url?.startsWith("#")) parts.push(element("span", { className: "mention" }, `#${host.channelName(url.slice(1))}`));
    else if (url) parts.push(link(unescaped(url), unescaped(label || url)));
    else if (code) parts.push(element("code", {}, unescaped(code)));
    else parts.push(element("strong", {}, mrkdwn(bold, host)));
    end = match.index + whole.length;
  }
  return element("span", {}, parts, unescaped(text.slice(end)));
}

function table({ rows, column_settings: columns = [] }, host) {
  const row = (tag, cells) =>
    element("tr", {}, cells.map((cell, index) => {
      const { align = "left", is_wrapped: wrapped } = columns[index] ?? {};
      return element(tag, { className: align }, box(wrapped ? "wrapped" : "", render(cell, host)));
    }));
  const head = element("thead", {}, row("th", rows[0]));
  const body = element("tbody", {}, rows.slice(1).map((cells) => row("td", cells)));
  return element("div", { className: "table", tabIndex: 0 }, element("table", {}, head, body));
}

function barChart({ title, chart }) {
  const points = chart.series.flatMap((series) => series.data);
  const largest = Math.max(...points.map((point) => point.value)) || 1;
  const bars = points.flatMap(({ label, value }) => {
    const bar = box("bar");
    bar.style.width = `${(100 * Math.max(0, value)) / largest}%`;
    return [element("span", {}, label), box("track", bar)];
  });
  return element("figure", { className: "chart" }, element("figcaption", {}, title), box("bars", bars));
}

function button({ text, style = "", url, action_id: action, value }, host) {
  const control = url ? link(url, text.text) : element("button", {}, text.text);
  return Object.assign(control, { className: `button ${style}`, onclick: () => host.press(action, value) });
}

function menu({ placeholder, options, action_id: action }, host) {
  const select = element(
    "select",
    { className: "button", ariaLabel: placeholder.text },
    element("option", { value: "", hidden: true }, placeholder.text),
    options.map(({ text, value }) => element("option", { value }, text.text)),
  );
  select.onchange = () => {
    host.press(action, select.value);
    select.value = "";
  };
  return select;
}

function thumbs({ action_id: action, positive_button: right, negative_button: wrong }, host) {
  const pair = [right, wrong].map(({ value, accessibility_label: ariaLabel }) => {
    const onclick = ({ currentTarget }) => {
      for (const thumb of pair) thumb.ariaPressed = thumb === currentTarget;
      host.press(action, value);
    };
    return element("button", { className: "thumb", ariaLabel, title: ariaLabel, onclick });
  });
  return box("", pair);
}

const RENDERERS = {
  header: ({ text }) => element("h2", {}, text.text),
  divider: () => element("hr"),
  section: ({ text, fields, accessory }, host) =>
    box("section", box("", text && render(text, host), fields && box("fields", renderBlocks(fields, host))),
      accessory && render(accessory, host)),
  context: ({ elements }, host) => box("context", renderBlocks(elements, host)),
  actions: ({ elements }, host) => box("actions", renderBlocks(elements, host)),
  context_actions: ({ elements }, host) => box("", renderBlocks(elements, host)),
  feedback_buttons: thumbs,
  table,
  data_visualization: barChart,
  button,
  static_select: menu,
  plain_text: ({ text }) => element("span", {}, text),
  raw_text: ({ text }) => text,
  raw_number: ({ text }) => text,
  mrkdwn: ({ text }, host) => mrkdwn(text, host),
  rich_text: ({ elements }, host) => box("", renderBlocks(elements, host)),
  rich_text_section: ({ elements }, host) => box("", renderBlocks(elements, host)),
  rich_text_preformatted: ({ elements }, host) => element("pre", {}, renderBlocks(elements, host)),
  rich_text_quote: ({ elements }, host) => element("blockquote", {}, renderBlocks(elements, host)),
  text: ({ text, style }) => styled(text, style),
  link: ({ url, text, style }) => styled(link(url, text ?? url), style),
  user: ({ user_id: id }, host) => mention(id, host),
  emoji: ({ name }) => `:${name}:`,
};
