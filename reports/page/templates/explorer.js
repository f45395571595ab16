// Filters and sorts every cell. The address holds the view, and labels reach the page only as textContent.
(async () => {
  const PAGE = 25, MOST_PRINTED = 1000, DEFAULT_SORT = "-size", NAMES = ["experiment", "algorithm", "group", "category"];
  const byId = (id) => document.getElementById(id);
  const make = (tag, text, parent) => {
    const element = parent.appendChild(document.createElement(tag));
    element.textContent = text;
    return element;
  };

  const letters = atob(byId("cells").dataset.packed), bytes = new Uint8Array(letters.length);
  for (let place = 0; place < bytes.length; place++) bytes[place] = letters.charCodeAt(place);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const { labels, groupNames, columns, exact } = await new Response(stream).json();
  const count = columns.users.length, form = byId("filters"), body = byId("cells").tBodies[0];
  const groups = labels.group;
  labels.group = groupNames;
  // In the address, a group is attribute=value, since a space could be part of either.
  const keys = { ...labels, group: groups.map((pair) => pair.join("=")) };
  const label = (key, row) => labels[key][columns[key][row]];

  const number = (value) => value.toLocaleString("en", { maximumFractionDigits: 4 });
  const change = (value) => (value === null ? "–" : `${value > 0 ? "+" : ""}${number(value)}%`.replace("-", "−"));
  const names = (row) => ({
    experiment: label("experiment", row), algorithm: label("algorithm", row), group_attribute: groups[columns.group[row]][0],
    user_group: groups[columns.group[row]][1], category: label("category", row),
  });
  const TEXTS = {
    users: (row) => number(columns.users[row]),
    chosen: (row) => `${label("bound", row)}${number(columns.chosen[row] / 1e4)}%`,
    shown: (row) => `${number(columns.shown[row] / 1e4)}%`,
    excess: (row) => change(columns.excess[row]),
    low: (row) => (columns.low[row] === null ? "–" : `${change(columns.low[row])} to ${change(columns.high[row])}`),
    size: (row) => number(Math.round(columns.size[row] / 100)),
  };
  if (labels.experiment.length < 2) {
    form.elements.experiment.parentNode.remove();
    document.querySelector("#cells button[name=experiment]").parentNode.remove();
  }
  const filters = [...form.querySelectorAll("[data-filter]")], headings = [...document.querySelectorAll("#cells th button")];

  let story = "", sortedBy, order, rows, missing = [];
  function sort() {
    sortedBy = form.elements.sort.value;
    const key = sortedBy.replace("-", ""), values = columns[key], sign = key === sortedBy ? 1 : -1;
    // A whole value and its row share one number, as sorting without a comparator is many times faster.
    const joined = new Float64Array(count).map((_, row) => (2 ** 32 + (values[row] === null ? 2 ** 32 : sign * values[row])) * count + row);
    order = new Uint32Array(joined.sort().map((value) => value % count));
    for (const button of headings) button.parentNode.ariaSort = button.name !== key ? null : sign > 0 ? "ascending" : "descending";
  }

  const chosenFilters = () => filters.filter((select) => select.value !== "");
  // A whole name of several words, such as "gender F", is sought as one. Any other word may be a part of any name.
  function searched() {
    let rest = ` ${form.elements.search.value.toLowerCase().split(/\s+/).join(" ")} `;
    const tests = [], phrases = NAMES.flatMap((key) => labels[key]).flatMap((text) => text.toLowerCase().split(", "));
    for (const phrase of phrases.filter((text) => text.includes(" ")).sort((a, b) => b.length - a.length)) {
      if (!rest.includes(` ${phrase} `)) continue;
      rest = rest.replace(` ${phrase} `, " ");
      tests.push((text) => ` ${text.replaceAll(", ", " ")} `.includes(` ${phrase} `));
    }
    return tests.concat(rest.split(" ").filter(Boolean).map((word) => (text) => text.includes(word)));
  }

  function matching() {
    const chosen = chosenFilters().map((select) => [columns[select.name], Number(select.value)]);
    if (story) chosen.push([columns.story, labels.story.indexOf(story)]);
    const words = searched().map((isHit) => NAMES.map((key) => [columns[key], labels[key].map((text) => isHit(text.toLowerCase()))]));
    return order.filter((row) => chosen.every(([values, wanted]) => values[row] === wanted)
      && words.every((places) => places.some(([values, hits]) => hits[values[row]])));
  }

  function addRow(row) {
    const line = make("tr", "", body);
    for (const { name, parentNode, textContent } of headings) {
      const cell = make("td", TEXTS[name]?.(row) ?? label(name, row), line);
      cell.className = parentNode.className;
      cell.dataset.heading = textContent;
    }
    const more = make("td", "", line), button = make("button", "SQL", more);
    more.className = "links";
    button.ariaExpanded = "false";
    button.onclick = () => {
      const isOpen = button.ariaExpanded === "true";
      button.ariaExpanded = String(!isOpen);
      if (isOpen) return line.nextSibling.remove();
      const cell = make("td", "", body.insertBefore(document.createElement("tr"), line.nextSibling));
      const tests = Object.entries(names(row)).map(([key, text]) => `${key} = '${text.replaceAll("'", "''")}'`);
      cell.colSpan = line.cells.length;
      make("pre", `select * from bias_disparity\nwhere ${tests.join("\n  and ")}`, cell);
    };
    const card = byId(`story-${label("story", row)}`);
    if (card && JSON.parse(card.dataset.categories).includes(label("category", row))) make("a", "problem", more).href = `#${card.id}`;
    return button;
  }

  let shownCount = 0;
  function showUpTo(limit) {
    const added = [...rows.slice(shownCount, limit)].map(addRow);
    shownCount += added.length;
    const stated = chosenFilters().map((select) => `${select.name} ${select.selectedOptions[0].text}`)
      .concat(story ? `problem ${story}` : [], form.elements.search.value ? `“${form.elements.search.value}”` : []);
    byId("match-count").textContent = `${number(rows.length)} of ${number(count)} rows match${stated.length ? `: ${stated.join(", ")}` : ""}.`
      + (missing.length ? ` This audit has no ${missing.join(" and no ")}, so that filter of the link is left out.` : "");
    byId("left-out").textContent = `Printed here: ${number(shownCount)}. Left out: ${number(rows.length - shownCount)} more that match, `
      + `and ${number(count - rows.length)} that do not.`;
    byId("show-more").hidden = shownCount === rows.length;
    return added;
  }

  function draw(limit = PAGE) {
    if (sortedBy !== form.elements.sort.value) sort();
    rows = matching();
    shownCount = 0;
    body.replaceChildren();
    showUpTo(limit);
  }

  function viewAsQuery() {
    const view = new URLSearchParams(chosenFilters().map((select) => [select.name, keys[select.name][select.value]]));
    for (const [key, value] of Object.entries({ story, search: form.elements.search.value })) if (value) view.set(key, value);
    if (sortedBy !== DEFAULT_SORT) view.set("sort", sortedBy);
    return `${view.size ? "?" : ""}${view}`;
  }

  const writeAddress = () => history.replaceState(null, "", `#explore${viewAsQuery()}`);

  function readAddress() {
    const [, place, query] = location.hash.match(/^#?([^?]*)\??(.*)$/), target = byId(place);
    if (`${query && "?"}${query}` !== viewAsQuery()) showView(query);
    if (!target) return;
    target.closest("details")?.setAttribute("open", "");  // A link may point into the folded problems.
    target.tabIndex = -1;
    target.focus({ preventScroll: true });
    target.scrollIntoView();
  }

  function showView(query) {
    const view = new URLSearchParams(query);
    form.reset();
    missing = [];
    for (const select of filters.filter(({ name }) => view.has(name))) {
      const found = keys[select.name].indexOf(view.get(select.name));
      if (found < 0) missing.push(`${select.name} ${view.get(select.name)}`);
      else select.value = found;
    }
    story = view.get("story") ?? "";
    form.elements.search.value = view.get("search") ?? "";
    form.elements.sort.value = view.get("sort");
    form.elements.sort.value ||= DEFAULT_SORT;
    draw();
  }

  function download() {
    // A spreadsheet would run text that starts with one of these as a formula.
    const text = (value) => `"${value.replace(/^(?=\s*[=+\-@]|[\t\r])/, "'").replaceAll('"', '""')}"`;
    const texts = headings.filter(({ name }) => name in labels), figures = ["chosen", "shown", "excess", "low", "high", "size"];
    const title = (key) => headings.find(({ name }) => name === key).textContent, hasBounds = labels.bound.some(Boolean);
    const header = [
      ...texts.map(({ textContent }) => textContent), ...(hasBounds ? ["Target"] : []), ...["users", ...figures.slice(0, 3)].map(title),
      `${title("low")} from`, `${title("low")} to`, title("size"),
    ].join();
    const lines = [...rows].map((row) => [
      ...texts.map(({ name }) => text(label(name, row))), ...(hasBounds ? [label("bound", row).trim()] : []), columns.users[row],
      ...figures.map((key) => exact[key][row]),
    ].join());
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([`\ufeff${[header, ...lines].join("\r\n")}\r\n`], { type: "text/csv" }));
    link.download = "bias-audit.csv";
    link.click();
  }

  for (const select of filters) labels[select.name].forEach((text, place) => text && (make("option", text, select).value = place));
  form.oninput = () => {
    missing = [];
    byId("copied").textContent = "";
    draw();
    writeAddress();
  };
  form.onsubmit = (event) => event.preventDefault();
  for (const button of headings) {
    button.onclick = () => {
      const first = button.name in labels ? button.name : `-${button.name}`;
      form.elements.sort.value = sortedBy !== first ? first : first === button.name ? `-${first}` : button.name;
      form.oninput();
    };
  }
  byId("clear").onclick = () => {
    form.reset();
    story = "";
    form.oninput();
  };
  byId("download").onclick = download;
  byId("copy").onclick = () => {
    writeAddress();
    const say = (text) => () => (byId("copied").textContent = text);
    Promise.resolve().then(() => navigator.clipboard.writeText(location.href))
      .then(say("The link is copied."), say("The browser allows no copying. The link is in its address bar."));
  };
  // A jump within the page takes the view along, so the address still holds it.
  document.onclick = (event) => {
    const address = event.target.closest("a[href^='#']")?.getAttribute("href");
    if (!address || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    history.pushState(null, "", address.includes("?") ? address : address + viewAsQuery());
    readAddress();
  };
  byId("show-more").onclick = () => {
    const [first] = showUpTo(shownCount + 4 * PAGE);
    if (byId("show-more").hidden) first.focus();  // A hidden button would drop the focus.
  };
  window.onbeforeprint = () => rows.length < count && showUpTo(MOST_PRINTED);
  window.onhashchange = readAddress;
  for (const element of [byId("explorer"), ...document.querySelectorAll(".needs-script")]) element.hidden = false;
  byId("without-script").hidden = true;
  draw();
  readAddress();
})();
