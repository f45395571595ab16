// Filters and sorts every cell. Labels reach the page only as textContent.
(async () => {
  const PAGE = 25, KEYS = ["experiment", "algorithm", "group_attribute", "user_group", "category"];
  const byId = (id) => document.getElementById(id);
  const make = (tag, text, parent) => {
    const element = parent.appendChild(document.createElement(tag));
    element.textContent = text;
    return element;
  };

  const letters = atob(byId("cells").dataset.packed), bytes = new Uint8Array(letters.length);
  for (let place = 0; place < bytes.length; place++) bytes[place] = letters.charCodeAt(place);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const { labels, columns } = await new Response(stream).json();
  const count = columns.users.length, form = byId("filters");
  const label = (key, row) => labels[key][columns[key][row]];
  columns.moved = columns.users.map((users, row) => Math.round(users * Math.abs(columns.shown[row] - columns.chosen[row]) / 100));

  const share = (value) => `${(value / 100).toFixed(value > 0 && value < 500 ? 1 : 0)}%`;
  const change = (value) => (value === null ? "–" : `${value > 0 ? "+" : ""}${value.toLocaleString("en")}%`.replace("-", "−"));
  const query = (row) => "select * from bias_disparity\nwhere "
    + KEYS.map((key) => `${key} = '${label(key, row).replaceAll("'", "''")}'`).join("\n  and ");

  let sortKey = "moved", isDescending = true, shownCount = PAGE, order;
  function sort() {
    const values = columns[sortKey], sign = isDescending ? -1 : 1;
    // A whole value and its row share one number, as sorting without a comparator is many times faster.
    const keys = new Float64Array(count).map((_, row) => (2 ** 32 + (values[row] === null ? 2 ** 32 : sign * values[row])) * count + row);
    order = new Uint32Array(keys.sort().map((key) => key % count));
  }

  function matching() {
    const chosen = [...form.querySelectorAll("select")].filter((select) => select.value !== "")
      .map((select) => [columns[select.name], Number(select.value)]);
    const words = form.elements.search.value.toLowerCase().split(/\s+/).filter(Boolean).map((word) =>
      [...KEYS, "story_id"].map((key) => [columns[key], labels[key].map((text) =>
        key === "story_id" ? text === word : text.toLowerCase().includes(word))]));
    return order.filter((row) => chosen.every(([values, number]) => values[row] === number)
      && words.every((keys) => keys.some(([values, hits]) => hits[values[row]])));
  }

  function addRow(row, body) {
    const line = make("tr", "", body), attribute = label("group_attribute", row), story = label("story_id", row);
    if (labels.experiment.length > 1) make("td", label("experiment", row), line);
    make("td", label("algorithm", row), line);
    const group = make("td", attribute === "all" ? "everyone" : "", line);
    if (attribute !== "all") [attribute, " ", label("user_group", row)].forEach((text) => make("bdi", text, group));
    make("td", label("category", row), line);
    const interval = columns.low[row] === null ? "–" : `${change(columns.low[row])} to ${change(columns.high[row])}`;
    const figures = [columns.users[row].toLocaleString("en"), share(columns.chosen[row]), share(columns.shown[row]), change(columns.excess[row]), interval];
    for (const text of figures) make("td", text, line).className = "figure";
    make("td", label("verdict", row), line);
    const more = make("td", "", line), button = make("button", "SQL", more);
    button.setAttribute("aria-expanded", "false");
    button.onclick = () => {
      const isOpen = button.getAttribute("aria-expanded") === "true";
      button.setAttribute("aria-expanded", String(!isOpen));
      if (isOpen) return line.nextSibling.remove();
      const cell = make("td", "", body.insertBefore(document.createElement("tr"), line.nextSibling));
      cell.colSpan = line.cells.length;
      make("pre", query(row), cell);
    };
    if (byId(`story-${story}`)) make("a", "story", more).href = `#story-${story}`;
  }

  function draw() {
    const rows = matching(), body = byId("cells").tBodies[0];
    body.replaceChildren();
    rows.slice(0, shownCount).forEach((row) => addRow(row, body));
    byId("match-count").textContent = `${rows.length.toLocaleString("en")} of ${count.toLocaleString("en")} cells match.`;
    byId("more").hidden = rows.length <= shownCount;
  }

  for (const select of form.querySelectorAll("select")) {
    labels[select.name].forEach((text, number) => (make("option", text, select).value = number));
  }
  byId("experiment-heading").hidden = labels.experiment.length < 2;
  for (const button of document.querySelectorAll("#cells th button")) {
    button.onclick = () => {
      isDescending = sortKey === button.name ? !isDescending : !(button.name in labels);
      sortKey = button.name;
      document.querySelector("#cells [aria-sort]")?.removeAttribute("aria-sort");
      button.parentNode.setAttribute("aria-sort", isDescending ? "descending" : "ascending");
      sort();
      draw();
    };
  }
  for (const link of document.querySelectorAll("a[data-story]")) {
    link.hidden = false;
    link.onclick = () => {
      form.reset();
      form.elements.search.value = link.dataset.story;
      form.oninput();
    };
  }
  form.oninput = () => {
    shownCount = PAGE;
    draw();
  };
  form.onsubmit = (event) => event.preventDefault();
  byId("more").onclick = () => {
    shownCount += 4 * PAGE;
    draw();
  };
  // A link may point into the folded list of further stories.
  window.onhashchange = () => byId(location.hash.slice(1))?.closest("details")?.setAttribute("open", "");
  window.onhashchange();
  sort();
  draw();
  byId("explorer").hidden = false;
  byId("without-script").hidden = true;
})();
