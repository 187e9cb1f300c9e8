// Controls for the score plot, and sorting for long tables. The page is complete without them.
(() => {
  "use strict";

  const SVG = "http://www.w3.org/2000/svg";
  const MOST_MARKED = 20;
  const MOST_GROUPS_IN_VIEW = 12;
  const LONG_TABLE = 8;

  // Text only ever becomes a text node, since ids and group names are the user's.
  const fill = (element, attributes, children) => {
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.append(...children);
    return element;
  };
  const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
  const svg = (tag, attributes = {}, ...children) =>
    fill(document.createElementNS(SVG, tag), attributes, children);

  const withMinus = (text) => text.replaceAll("-", "−");
  const count = (number) => number.toLocaleString("en");
  const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

  function written(value, digits) {
    const rounded = Number(value.toPrecision(digits));
    const plain = rounded === 0 || (Math.abs(rounded) >= 1e-4 && Math.abs(rounded) < 1e6);
    const text = plain ? rounded.toLocaleString("en", { maximumFractionDigits: 12 }) : rounded.toExponential();
    return withMinus(text.replace("+", ""));
  }

  function ticks([low, high], most) {
    const power = 10 ** Math.floor(Math.log10((high - low) / most));
    const step = [1, 2, 5, 10].map((multiple) => multiple * power).find((size) => (high - low) / size <= most);
    const first = Math.ceil(low / step);
    return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => (first + index) * step);
  }

  function padded(values) {
    const low = Math.min(...values);
    const high = Math.max(...values);
    const room = (high - low) * 0.05 || 1;
    return [low - room, high + room];
  }

  // From scores to the SVG's units. A row beyond an axis sits just inside it, as in the printed figure.
  function plane([left, top, right, bottom], limits) {
    const along = ([low, high], start, end) => (value) => {
      const share = (value - low) / (high - low);
      return Math.round(start + (end - start) * (share < -0.001 || share > 1.001 ? clamp(share, 0.03, 0.97) : share));
    };
    return { left, top, right, bottom, limits, x: along(limits[0], left, right), y: along(limits[1], bottom, top) };
  }

  class ScorePlot {
    constructor(picture, data) {
      this.picture = picture;
      this.data = data;
      this.ids = data.ids === null ? null : data.ids.split("\t");
      this.scores = data.components.map(({ scores, unit }) => scores.map((steps) => steps * unit));
      this.description = picture.getAttribute("aria-label");
      this.hidden = new Set();
      this.redrawn = picture.appendChild(svg("g", { class: "pca-redrawn" }));
      this.marks = picture.appendChild(svg("g", { class: "pca-marks" }));
      this.query = html("input", { type: "search", autocomplete: "off", spellcheck: "false" });
      this.status = html("p", { class: "pca-status", role: "status" });
      this.choosers = [0, 1].map((axis) => this.chooser(axis));
      this.pair = [...data.pair];
      this.view = plane(data.frame, data.limits);

      this.query.addEventListener("input", () => this.find());
      (picture.closest("p") ?? picture.closest("a") ?? picture).before(this.controls());
    }

    controls() {
      const finder = html("label", {}, this.ids ? "Find a row by id" : "Find a row by number", this.query);
      const [across, up] = this.choosers;
      const axes = [html("label", {}, "Across", across), html("label", {}, "Up", up)];
      const controls = html("div", { class: "pca-controls", role: "group", "aria-label": "Explore the score plot" });
      controls.append(finder, ...(this.scores.length > 2 ? axes : []));
      if (this.data.grouped && this.data.groups.length > 1) controls.append(this.groupSwitches());
      controls.append(this.status);
      return controls;
    }

    chooser(axis) {
      const select = html("select", {}, ...this.scores.map((_, at) => html("option", { value: at }, `PC${at + 1}`)));
      select.value = this.data.pair[axis];
      select.addEventListener("change", () => {
        const chosen = Number(select.value);
        if (this.pair[1 - axis] === chosen) this.pair[1 - axis] = this.pair[axis];
        this.pair[axis] = chosen;
        this.choosers[1 - axis].value = this.pair[1 - axis];
        this.redraw();
      });
      return select;
    }

    groupSwitches() {
      const switches = this.data.groups.map(({ name, colour }, member) => {
        const box = html("input", { type: "checkbox", checked: "" });
        box.style.accentColor = colour;
        box.addEventListener("change", () => {
          this.hidden[box.checked ? "delete" : "add"](member);
          this.hideGroups();
          this.find();
        });
        return html("label", {}, box, name);
      });
      const list = html("div", { class: "pca-groups", role: "group", "aria-label": "Groups to show" }, ...switches);
      if (switches.length > MOST_GROUPS_IN_VIEW) return html("details", {}, html("summary", {}, "Groups to show"), list);
      list.prepend(html("span", { "aria-hidden": "true" }, "Show"));
      return list;
    }

    hideGroups() {
      this.data.groups.forEach((_, member) => {
        for (const part of this.picture.querySelectorAll(`.pca-group-${member}`)) {
          part.classList.toggle("pca-off", this.hidden.has(member));
        }
      });
    }

    get switched() {
      return this.pair.some((at, axis) => at !== this.data.pair[axis]);
    }

    name(row) {
      return this.ids ? this.ids[row] : `Row ${this.data.rows[row]}`;
    }

    title(row) {
      const { grouped, groups, members } = this.data;
      return grouped ? `${this.name(row)} · ${groups[members[row]].name}` : this.name(row);
    }

    position(row) {
      return [this.view.x(this.scores[this.pair[0]][row]), this.view.y(this.scores[this.pair[1]][row])];
    }

    redraw() {
      const { data, pair, picture, switched } = this;
      const [, top, right, bottom] = data.frame;
      // Other components may need longer tick labels than those the figure left room for.
      this.view = switched
        ? plane([520, top, right, bottom], pair.map((at) => padded(this.scores[at])))
        : plane(data.frame, data.limits);
      picture.classList.toggle("pca-switched", switched);
      this.redrawn.replaceChildren(...(switched ? [...this.axes(), ...this.points()] : []));
      if (this.description) {
        const other = `The rows on PC${pair[0] + 1} and PC${pair[1] + 1}.`;
        picture.setAttribute("aria-label", switched ? other : this.description);
      }
      this.hideGroups();
      this.find();
    }

    axes() {
      const { left, top, right, bottom, limits, x, y } = this.view;
      const [across, up] = [ticks(limits[0], 9), ticks(limits[1], 7)];
      const [acrossTitle, upTitle] = this.pair.map((at) => this.data.components[at].title);
      const lines = [
        `M${left} ${top}V${bottom}H${right}`,
        ...across.map((value) => `M${x(value)} ${bottom}v30`),
        ...up.map((value) => `M${left} ${y(value)}h-30`),
      ];
      const label = (kind, value, at) => svg("text", { class: `pca-tick pca-${kind}`, ...at }, written(value, 6));
      return [
        svg("path", { class: "pca-zero", d: `M${x(0)} ${top}V${bottom}M${left} ${y(0)}H${right}` }),
        svg("path", { class: "pca-axis", d: lines.join("") }),
        ...across.map((value) => label("across", value, { x: x(value), y: bottom + 115 })),
        ...up.map((value) => label("up", value, { x: left - 55, y: y(value) + 26 })),
        svg("text", { x: (left + right) / 2, y: bottom + 250 }, acrossTitle),
        svg("text", { transform: `translate(105 ${(top + bottom) / 2}) rotate(-90)` }, upTitle),
      ];
    }

    points() {
      const { groups, members, flagged } = this.data;
      const layers = groups.map(({ colour }, member) =>
        svg("g", { class: `pca-points pca-group-${member}`, fill: colour }),
      );
      for (const row of flagged) {
        const [cx, cy] = this.position(row);
        layers[members[row]].append(svg("circle", { cx, cy, r: 42 }));
      }
      members.forEach((member, row) => {
        const outline = `M${this.position(row).join(" ")}${groups[member].marker}`;
        layers[member].append(svg("path", { d: outline }, svg("title", {}, this.title(row))));
      });
      return layers.sort((one, other) => other.childElementCount - one.childElementCount);
    }

    // A whole id first, then a row's number, then ids that contain the text.
    matches(text) {
      const folded = text.toLowerCase();
      const number = Number(folded.replace(/^row\s*/, "").replaceAll(",", ""));
      const all = [...this.data.rows.keys()];
      const tests = [
        (row) => this.name(row) === text,
        (row) => this.name(row).toLowerCase() === folded,
        (row) => (!this.ids || folded.startsWith("row")) && this.data.rows[row] === number,
        (row) => this.ids && this.ids[row].toLowerCase().includes(folded),
      ];
      return tests.map((test) => all.filter(test)).find((found) => found.length) ?? [];
    }

    find() {
      const text = [...this.query.value.trim().replace(/\s+/g, " ")].slice(0, this.data.longestId).join("");
      const found = text ? this.matches(text) : [];
      this.marks.replaceChildren(...found.slice(0, MOST_MARKED).flatMap((row) => this.mark(row, found.length === 1)));
      this.status.textContent = [text && this.finding(text, found), this.switched && this.viewing()]
        .filter(Boolean)
        .join(" ");
    }

    mark(row, named) {
      const [cx, cy] = this.position(row);
      const ring = svg("circle", { cx, cy, r: 62 });
      const dot = svg("circle", { cx, cy, r: 16, class: "pca-centre" });
      if (!named) return [ring, dot];
      const side = cx > (this.view.left + this.view.right) / 2 ? -1 : 1;
      const name = [...this.name(row)];
      const short = name.length > 30 ? [...name.slice(0, 15), "…", ...name.slice(-14)] : name;
      const at = { x: cx + 85 * side, y: cy + 30, "text-anchor": side > 0 ? "start" : "end" };
      return [ring, dot, svg("text", at, short.join(""))];
    }

    finding(text, found) {
      const { rows, total, members } = this.data;
      if (!found.length) {
        return rows.length < total
          ? `“${text}” is not among the ${count(rows.length)} rows, of ${count(total)}, that this figure can show one by one.`
          : `No row in the analysis matches “${text}”.`;
      }
      if (found.length > 1) {
        const cut = found.length > MOST_MARKED ? `; the first ${MOST_MARKED} are marked` : "";
        return `${count(found.length)} rows match${cut}.`;
      }
      const [row] = found;
      const scores = this.pair.map((at) => `PC${at + 1} = ${written(this.scores[at][row], 3)}`).join(", ");
      return `${this.title(row)}: ${scores}.${this.hidden.has(members[row]) ? " Its group is hidden." : ""}`;
    }

    viewing() {
      const { rows, total, flagged } = this.data;
      const some = rows.length < total ? `, for ${count(rows.length)} of the ${count(total)} rows` : "";
      const rings = flagged.length ? " Rings mark flagged rows." : "";
      return `Now showing PC${this.pair[0] + 1} across and PC${this.pair[1] + 1} up${some}.${rings}`;
    }
  }

  const RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻";
  const isBlank = (text) => /^[–—-]?$/.test(text);

  // The number that a cell starts with, such as −1,234.5, 12%, <0.001, 3 × 10⁻⁹ or 0.5 (0.4 to 0.6).
  function numberIn(text) {
    const plain = text
      .replace(/[⁰¹²³⁴-⁹⁻]/g, (raised) => "0123456789-"[RAISED.indexOf(raised)])
      .replaceAll("−", "-")
      .replace(/\s*×\s*10/, "e")
      .replace(/,(?=\d{3})/g, "");
    const [, bound, digits] = plain.match(/^([<>]?)\s*([-+]?\d*\.?\d+(?:e[-+]?\d+)?)(?=$|[\s%*°])/i) ?? [];
    return Number(digits) * ({ "<": 1 - 1e-9, ">": 1 + 1e-9 }[bound] ?? 1);
  }

  function sorted(rows, column, direction) {
    const cells = rows.map((row) => {
      const text = (row.cells[column]?.textContent ?? "").replace(/[\u200b\u2060]/g, "").trim();
      return { row, text, number: numberIn(text) };
    });
    const words = new Intl.Collator("en", { numeric: true });
    // Whichever the direction, numbers come before words, and blanks last.
    const kind = ({ text, number }) => (isBlank(text) ? 2 : Number(Number.isNaN(number)));
    const order = (one, other) => one.number - other.number || (kind(one) && words.compare(one.text, other.text));
    return cells.sort((one, other) => kind(one) - kind(other) || direction * order(one, other)).map(({ row }) => row);
  }

  function makeSortable(table) {
    const body = table.tBodies[0];
    const regular = table.tHead?.rows.length === 1 && !table.querySelector("[colspan], [rowspan], th :is(a, button)");
    if (!regular || table.tBodies.length !== 1 || body.rows.length <= LONG_TABLE) return;
    const original = [...body.rows];
    const headings = [...table.tHead.rows[0].cells];
    headings.forEach((heading, column) => {
      if (!heading.textContent.trim()) return;
      const button = html("button", { type: "button", class: "pca-sort", title: "Sort by this column" });
      button.append(...heading.childNodes);
      heading.append(button);
      button.addEventListener("click", () => {
        const next = { null: "ascending", ascending: "descending" }[heading.getAttribute("aria-sort")];
        for (const other of headings) other.removeAttribute("aria-sort");
        if (next) heading.setAttribute("aria-sort", next);
        body.append(...(next ? sorted(original, column, next === "ascending" ? 1 : -1) : original));
      });
    });
  }

  // A table that scrolls sideways on a narrow screen must be within the keyboard's reach.
  function makeReachable(wrapper) {
    const update = () => {
      if (wrapper.scrollWidth > wrapper.clientWidth) wrapper.tabIndex = 0;
    };
    if (getComputedStyle(wrapper).overflowX === "auto") new ResizeObserver(update).observe(wrapper);
  }

  // Taking the data away also makes it harmless to run this twice on one page.
  for (const carrier of document.querySelectorAll("svg .pca-data")) {
    const picture = carrier.closest("svg");
    carrier.remove();
    new ScorePlot(picture, JSON.parse(carrier.dataset.json));
  }
  // Not every browser unfolds the appendix for a link into it, and none does for printing.
  document.addEventListener("click", ({ target }) => {
    const id = target.closest?.("a[href^='#']")?.getAttribute("href").slice(1);
    document.getElementById(id)?.closest("details.reference")?.setAttribute("open", "");
  });
  addEventListener("beforeprint", () => {
    for (const part of document.querySelectorAll("details.reference")) part.open = true;
  });
  for (const table of document.querySelectorAll("table")) {
    makeSortable(table);
    makeReachable(table.parentElement);
  }
})();
