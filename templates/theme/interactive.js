// Enlarges figures and names their points, explores the score plot, and sorts long tables.
// The page is complete without any of it.
(() => {
  "use strict";

  const SVG = "http://www.w3.org/2000/svg";
  const MOST_MARKED = 20;
  const MOST_LISTED = 5;
  const MOST_GROUPS_IN_VIEW = 12;
  const MOST_DRAWN = 4000;
  const FEWEST_OF_A_GROUP = 40;
  const LONG_TABLE = 8;
  const FINGER = 24;
  // As in interactive.css: below this width, a figure's text is too small to read.
  const narrow = matchMedia("(max-width: 40rem)");

  // Text only ever becomes a text node, since ids and group names are the user's.
  const fill = (element, attributes, children) => {
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.append(...children);
    return element;
  };
  const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
  const svg = (tag, attributes = {}, ...children) =>
    fill(document.createElementNS(SVG, tag), attributes, children);

  // In a report that is not in English, pcareport defines pcaLanguage above this script. It finds the messages
  // by their calls, so each must be one literal in double quotes.
  const { code = "en", decimal = ".", group: thousands = ",", messages = {} } = window.pcaLanguage ?? {};
  const filled = (text, values) =>
    text.replace(/%\((\w+)\)s|%%/g, (place, name) => (name ? (values?.[name] ?? place) : "%"));
  const gettext = (text, values) => filled(messages[text] ?? text, values);
  const pgettext = (context, text, values) => filled(messages[`${context}\u0004${text}`] ?? text, values);
  const ngettext = (one, many, number, values) => {
    const { forms, choices } = messages[one] ?? {};
    const english = number === 1 ? one : many;
    const form = forms ? forms[choices[number < 100 ? number : 100 + (number % 100)]] : english;
    return filled(form, { count: count(number), ...values });
  };
  // An entry of figure-labels.toml.
  const labelled = (label, values) => label.replace(/\{(\w+)[^{}]*\}/g, (_, name) => values[name]);
  const SEPARATOR = decimal === "," ? "; " : ", ";

  const withMarks = (text) => text.replace(/[-.,]/g, (mark) => ({ "-": "−", ".": decimal, ",": thousands })[mark]);
  const count = (number) => withMarks(number.toLocaleString("en"));
  const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

  function written(value, digits) {
    const rounded = Number(value.toPrecision(digits));
    const plain = rounded === 0 || (Math.abs(rounded) >= 1e-4 && Math.abs(rounded) < 1e6);
    const text = plain ? rounded.toLocaleString("en", { maximumFractionDigits: 12 }) : rounded.toExponential();
    return withMarks(text.replace("+", ""));
  }

  function ticks([low, high], most) {
    const power = 10 ** Math.floor(Math.log10((high - low) / most));
    const step = [1, 2, 5, 10].map((multiple) => multiple * power).find((size) => (high - low) / size <= most);
    const first = Math.ceil(low / step);
    return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => (first + index) * step);
  }

  function padded([low, high]) {
    const room = (high - low) * 0.05 || 1;
    return [low - room, high + room];
  }

  // The same on every visit, and unrelated to the table's order.
  function shuffled(length) {
    const order = Array.from({ length }, (_, at) => at);
    for (let at = length - 1, state = 1; at > 0; at--) {
      state = (state * 48271) % 2147483647;
      const other = state % (at + 1);
      [order[at], order[other]] = [order[other], order[at]];
    }
    return order;
  }

  // From scores to the SVG's units. A row beyond an axis sits just inside it, as in the printed figure.
  function plane([left, top, right, bottom], limits) {
    const along = ([low, high], start, end) => (value) => {
      const share = (value - low) / (high - low);
      return Math.round(start + (end - start) * (share < -0.001 || share > 1.001 ? clamp(share, 0.03, 0.97) : share));
    };
    return { left, top, right, bottom, limits, x: along(limits[0], left, right), y: along(limits[1], bottom, top) };
  }

  // Any figure: it can be enlarged, and a tap or the arrow keys name its points.
  class Figure {
    constructor(picture) {
      this.picture = picture;
      this.tip = html("span", { class: "pca-tip", "aria-live": "polite" });
      this.ring = svg("circle", { class: "pca-named", r: 52 });
      this.holder = html("span", { class: "pca-figure" });
      picture.before(this.holder);
      this.holder.append(html("span", { class: "pca-stage" }, picture, this.tip));
      if (picture.closest("a")) return; // A tap belongs to the link.

      const button = html("button", { type: "button", class: "pca-enlarge" }, pgettext("a button under a figure", "Enlarge"));
      button.addEventListener("click", () => this.enlarge(0, 0));
      this.holder.after(button);
      picture.addEventListener("click", (event) => this.tap(event));
      if (picture.querySelector("use > title, .pca-data")) {
        picture.setAttribute("tabindex", 0);
        picture.setAttribute("aria-description", pgettext("of a figure", "The arrow keys name its points."));
        picture.addEventListener("keydown", (event) => this.step(event));
        picture.addEventListener("blur", () => this.name());
      }
    }

    // Those on show, with their centres in the window.
    points() {
      return [...this.picture.querySelectorAll(":is(use, path) > title")].flatMap((title) => {
        const { x, y, width, height } = title.parentNode.getBoundingClientRect();
        return width ? [{ title, x: x + width / 2, y: y + height / 2 }] : [];
      });
    }

    tap({ clientX, clientY }) {
      const distance = ({ x, y }) => Math.hypot(x - clientX, y - clientY);
      const near = this.points().filter((point) => distance(point) <= FINGER);
      if (narrow.matches && !this.dialog) {
        const { x, y, width, height } = this.picture.getBoundingClientRect();
        this.enlarge((clientX - x) / width, (clientY - y) / height);
      }
      const [nearest] = near.sort((one, other) => distance(one) - distance(other));
      this.name(this.points().find(({ title }) => title === nearest?.title));
    }

    step(event) {
      const way = { ArrowRight: ["x", 1], ArrowLeft: ["x", -1], ArrowDown: ["y", 1], ArrowUp: ["y", -1] }[event.key];
      if (event.key === "Escape") this.name();
      if (!way || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      const [axis, sign] = way;
      const points = this.points().sort((one, other) => one[axis] - other[axis]);
      if (sign < 0) points.reverse();
      const next = points.findIndex(({ title }) => title === this.named) + 1;
      this.name(points[Math.min(next, points.length - 1)]);
      this.tip.scrollIntoView({ block: "nearest", inline: "nearest" });
    }

    name(point) {
      this.named = point?.title;
      this.tip.textContent = point?.title.textContent ?? "";
      if (!point) return this.ring.remove();
      const at = new DOMPoint(point.x, point.y).matrixTransform(this.picture.getScreenCTM().inverse());
      this.picture.append(fill(this.ring, { cx: at.x, cy: at.y }, []));
      const frame = this.picture.getBoundingClientRect();
      const [across, down] = [(point.x - frame.x) / frame.width, (point.y - frame.y) / frame.height];
      // Shifted by as much of itself as it is across the figure, it never sticks out.
      const translate = `${-100 * across}% ${down < 0.2 ? "14px" : "calc(-100% - 14px)"}`;
      Object.assign(this.tip.style, { left: `${100 * across}%`, top: `${100 * down}%`, translate });
    }

    // Opens at the place that is these shares across and down the figure.
    enlarge(across, down) {
      const gap = html("span", { class: "pca-figure" });
      gap.style.height = `${this.holder.offsetHeight}px`;
      this.holder.replaceWith(gap);
      const close = html("button", { type: "button" }, pgettext("a button", "Close"));
      const pane = html("div", { class: "pca-pane", tabindex: 0 }, this.holder);
      const bar = html("div", { class: "pca-bar" }, pgettext("above an enlarged figure", "Drag to see the rest."), close);
      const dialog = html("dialog", { class: "pca-large", "aria-label": gettext("Enlarged figure") }, bar, pane);
      // Printing does not wait for the dialog's own event.
      const putBack = () => {
        removeEventListener("beforeprint", putBack);
        gap.replaceWith(this.holder);
        dialog.close();
        dialog.remove();
        this.dialog = null;
        this.name();
      };
      close.addEventListener("click", putBack);
      dialog.addEventListener("cancel", putBack);
      addEventListener("beforeprint", putBack);
      this.dialog = document.body.appendChild(dialog);
      dialog.showModal();
      pane.scrollTo(across * pane.scrollWidth - pane.clientWidth / 2, down * pane.scrollHeight - pane.clientHeight / 2);
    }
  }

  class ScorePlot {
    constructor(figure, data) {
      const { picture } = figure;
      Object.assign(this, { figure, picture, data });
      this.ids = data.ids === null ? null : data.ids.split("\t");
      const seen = new Set();
      this.shared = new Set(this.ids?.filter((id) => seen.has(id) || !seen.add(id)));
      let number = 0;
      this.rows = data.rowSteps.map((step) => (number += step));
      this.scores = data.components.map(({ scores, unit }) => scores.map((steps) => steps * unit));
      this.description = picture.getAttribute("aria-label");
      this.caption = picture.closest("figure")?.querySelector("figcaption");
      this.printedCaption = [...(this.caption?.childNodes ?? [])];
      this.numbering = this.caption?.textContent.match(/^\s*([^:\d]*\d[^:]{0,12}:\s)/)?.[1] ?? "";
      this.pair = [...data.pair];
      this.colouring = data.colourings[0];
      this.hidden = new Set();
      this.view = plane(data.frame, data.limits);

      this.layer = picture.appendChild(svg("g", { class: "pca-redrawn" }));
      this.marks = picture.appendChild(svg("g", { class: "pca-marks" }));
      this.legend = html("span", { class: "pca-legend" });
      this.switches = html("div", { class: "pca-switches" });
      // Without autocomplete="off", Back would restore a control's value and not the plot.
      this.query = html("input", { type: "search", autocomplete: "off", spellcheck: "false" });
      this.status = html("p", { class: "pca-status", role: "status" });
      this.choosers = [0, 1].map((axis) => this.axisChooser(axis));

      this.query.addEventListener("input", () => this.find());
      this.listGroups();
      figure.holder.prepend(this.legend);
      (picture.closest("p") ?? picture.closest("a") ?? figure.holder).before(this.controls());
    }

    controls() {
      const invitation = this.ids ? gettext("Find a row by id") : gettext("Find a row by number");
      const finder = html("label", {}, invitation, this.query);
      const axes = [
        html("label", {}, pgettext("chooses the horizontal axis", "Across"), this.choosers[0]),
        html("label", {}, pgettext("chooses the vertical axis", "Up"), this.choosers[1]),
      ];
      const purpose = gettext("Explore the score plot");
      const controls = html("div", { class: "pca-controls", role: "group", "aria-label": purpose });
      controls.append(finder, ...(this.scores.length > 2 ? axes : []));
      if (this.data.colourings.length > 1) {
        controls.append(html("label", {}, pgettext("before a menu of columns", "Colour by"), this.colourChooser()));
      }
      controls.append(this.switches, this.status);
      return controls;
    }

    chooser(options, first, choose) {
      const select = html("select", { autocomplete: "off" });
      const nothing = pgettext("in the menu “Colour by”", "Nothing");
      select.append(...options.map(({ name }, at) => html("option", { value: at }, name ?? nothing)));
      select.value = first;
      select.addEventListener("change", () => {
        choose(Number(select.value));
        this.redraw();
      });
      return select;
    }

    axisChooser(axis) {
      return this.chooser(this.data.components, this.pair[axis], (chosen) => {
        if (this.pair[1 - axis] === chosen) this.pair[1 - axis] = this.pair[axis];
        this.pair[axis] = chosen;
        this.choosers[1 - axis].value = this.pair[1 - axis];
      });
    }

    colourChooser() {
      return this.chooser(this.data.colourings, 0, (chosen) => {
        this.colouring = this.data.colourings[chosen];
        this.hidden = new Set();
        this.listGroups();
      });
    }

    listGroups() {
      const { groups } = this.colouring;
      if (groups.length < 2) return this.switches.replaceChildren();
      const boxes = groups.map(() => html("input", { type: "checkbox", checked: "", autocomplete: "off" }));
      const apply = () => {
        this.hidden = new Set([...boxes.keys()].filter((member) => !boxes[member].checked));
        this.redraw();
      };
      const labels = groups.map(({ name, colour }, member) => {
        boxes[member].style.accentColor = colour;
        boxes[member].addEventListener("change", apply);
        return html("label", {}, boxes[member], name);
      });
      const buttons = [true, false].map((shown) => {
        const text = shown ? pgettext("shows every group", "All") : pgettext("hides every group", "None");
        const button = html("button", { type: "button" }, text);
        button.addEventListener("click", () => {
          for (const box of boxes) box.checked = shown;
          apply();
        });
        return button;
      });
      const purpose = gettext("Groups to show");
      const lead = html("span", { "aria-hidden": "true" }, pgettext("before the groups’ tick boxes", "Show"));
      const list = html("div", { class: "pca-groups", role: "group", "aria-label": purpose });
      const many = groups.length > MOST_GROUPS_IN_VIEW;
      list.append(...(many ? [...buttons, ...labels] : [lead, ...labels, ...buttons]));
      this.switches.replaceChildren(many ? html("details", {}, html("summary", {}, purpose), list) : list);
    }

    // Whether the printed figure cannot show what is asked. One shading or gradient cannot lose a group.
    get redrawn() {
      const { pair, colourings, sharedShading, gradient } = this.data;
      const switched = this.pair.some((at, axis) => at !== pair[axis]) || this.colouring !== colourings[0];
      return switched || (this.hidden.size > 0 && (sharedShading || gradient));
    }

    get axisNames() {
      return this.pair.map((at) => this.data.components[at].name);
    }

    id(row) {
      return this.ids ? this.ids[row] : labelled(this.data.labels.row, { number: this.rows[row] });
    }

    name(row) {
      const name = this.id(row);
      return this.shared.has(name) ? labelled(this.data.labels.namesake, { name, number: this.rows[row] }) : name;
    }

    title(row) {
      const { name, groups, members } = this.colouring;
      return name === null || members[row] < 0 ? this.name(row) : `${this.name(row)} · ${groups[members[row]].name}`;
    }

    position(row) {
      return [this.view.x(this.scores[this.pair[0]][row]), this.view.y(this.scores[this.pair[1]][row])];
    }

    isBeyond(row) {
      return this.pair.some((at, axis) => clamp(this.scores[at][row], ...this.view.limits[axis]) !== this.scores[at][row]);
    }

    redraw() {
      const { data, pair, picture, redrawn } = this;
      const { width, height } = picture.viewBox.baseVal;
      this.view = redrawn
        ? plane([520, 60, width - 100, height - 320], pair.map((at) => padded(data.components[at].span)))
        : plane(data.frame, data.limits);
      const drawn = redrawn ? this.choice() : null;
      this.figure.name();
      picture.classList.toggle("pca-switched", redrawn);
      this.layer.replaceChildren(...(drawn ? [...this.axes(), this.points(drawn)] : []));
      this.legend.replaceChildren(...(drawn ? this.keys() : []));
      data.keys.forEach((member, key) => {
        const off = this.hidden.has(member);
        for (const part of picture.querySelectorAll(`.pca-group-${member}`)) part.classList.toggle("pca-off", off);
        for (const part of picture.querySelectorAll(`.pca-key-${key}`)) part.classList.toggle("pca-dim", off);
      });
      this.describe(drawn);
      this.find();
    }

    // The rows to draw: a random part of those on show, in random order so that no group covers the others.
    choice() {
      const { groups, members } = this.colouring;
      const extra = new Set(this.data.extra);
      this.order ??= shuffled(this.rows.length);
      const shown = this.order.filter((row) => members[row] >= 0 && !this.hidden.has(members[row]));
      const fewest = Math.min(FEWEST_OF_A_GROUP, MOST_DRAWN / groups.length);
      const taken = groups.map(() => 0);
      const sample = shown.filter(
        (row, at) => !extra.has(row) && (taken[members[row]]++ < fewest || at < MOST_DRAWN),
      );
      const ringed = this.data.ringed.filter((row) => !this.hidden.has(members[row]));
      const beyond = shown.filter((row) => this.isBeyond(row));
      const partial = sample.length < shown.length || this.rows.length < this.data.total;
      return { sample, ringed, beyond, partial };
    }

    // In the caption, since that is printed and the controls are not.
    describe(drawn) {
      const text = [...(drawn ? this.drawingNotes(drawn) : []), this.hidingNote()].filter(Boolean).join(" ");
      this.caption?.replaceChildren(...(drawn ? [this.numbering] : this.printedCaption), text && ` ${text}`);
      if (this.description) this.picture.setAttribute("aria-label", drawn ? text : this.description);
    }

    drawingNotes({ sample, ringed, beyond, partial }) {
      const [across, up] = this.axisNames;
      const sampling =
        sample.length > MOST_DRAWN
          ? ngettext("The points are a random sample of %(count)s row, with extra rows of rare groups.", "The points are a random sample of %(count)s rows, with extra rows of rare groups.", sample.length)
          : ngettext("The points are a random sample of %(count)s row.", "The points are a random sample of %(count)s rows.", sample.length);
      const rings = this.data.omitsRings ? gettext("The most extreme outliers are ringed.") : gettext("Outliers are ringed.");
      return [
        gettext("%(across)s against %(up)s.", { across, up }),
        this.colourNote(),
        partial && sampling,
        ringed.some((row) => !this.isBeyond(row)) && rings,
        beyond.length && gettext("A square marks a row beyond the axis, drawn at its edge."),
      ];
    }

    colourNote() {
      const { name: column, byCluster, gradient } = this.colouring;
      if (byCluster) return gettext("Colours mark the clusters.");
      if (column === null) return "";
      if (gradient) return gettext("The colour follows %(column)s.", { column });
      return gettext("Colours mark the groups of %(column)s.", { column });
    }

    hidingNote() {
      if (!this.hidden.size) return "";
      const { groups } = this.colouring;
      const names = (hidden) => groups.filter((_, at) => this.hidden.has(at) === hidden).map(({ name }) => name).join(SEPARATOR);
      const left = groups.length - this.hidden.size;
      if (!left) return gettext("Every group is hidden.");
      if (left < this.hidden.size) return ngettext("Only shown: %(groups)s.", "Only shown: %(groups)s.", left, { groups: names(false) });
      return ngettext("Hidden: %(groups)s.", "Hidden: %(groups)s.", this.hidden.size, { groups: names(true) });
    }

    keys() {
      const { name, groups } = this.colouring;
      if (name === null) return [];
      const keys = groups.map(({ name, colour, shape }, member) => {
        const marker = svg("path", { d: `M0 0${this.data.markers[shape]}`, fill: colour });
        const half = this.rows.length < 800 ? 34 : 22;
        const sign = svg("svg", { viewBox: `${-half} ${-half} ${2 * half} ${2 * half}`, "aria-hidden": "true" }, marker);
        return html(this.hidden.has(member) ? "s" : "span", {}, sign, name);
      });
      return [html("b", {}, name), ...keys];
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

    points({ sample, ringed, beyond }) {
      const { groups, members } = this.colouring;
      const layer = svg("g", { class: "pca-points" });
      for (const row of new Set([...ringed, ...beyond])) {
        const [x, y] = this.position(row);
        const square = { x: x - 42, y: y - 42, width: 84, height: 84 };
        layer.append(this.isBeyond(row) ? svg("rect", square) : svg("circle", { cx: x, cy: y, r: 42 }));
      }
      for (const row of new Set([...sample, ...ringed, ...beyond])) {
        const { colour, shape } = groups[members[row]];
        const outline = `M${this.position(row).join(" ")}${this.data.markers[shape]}`;
        layer.append(svg("path", { d: outline, fill: colour }, svg("title", {}, this.title(row))));
      }
      return layer;
    }

    asTyped(number) {
      return pgettext("what a reader types to find a row", "row %(number)s", { number });
    }

    // A whole id first, then a row's number, then ids that contain the text.
    matches(text) {
      const folded = text.toLowerCase();
      const words = [this.asTyped(""), labelled(this.data.labels.row, { number: "" })].map((one) => one.trim().toLowerCase());
      const word = words.find((one) => one && folded.includes(one)) ?? "";
      const number = Number(folded.replace(word, "").replaceAll(thousands, "").replace(/\s/g, ""));
      const all = [...this.rows.keys()];
      const tests = [
        (row) => this.id(row) === text,
        (row) => this.id(row).toLowerCase() === folded || this.name(row).toLowerCase() === folded,
        (row) => (!this.ids || word) && this.rows[row] === number,
        (row) => this.ids && this.ids[row].toLowerCase().includes(folded),
      ];
      return all.filter(tests.find((test) => all.some(test)) ?? (() => false));
    }

    find() {
      const text = [...this.query.value.trim().replace(/\s+/g, " ")].slice(0, this.data.longestId).join("");
      const found = text ? this.matches(text) : [];
      this.marks.replaceChildren(...found.slice(0, MOST_MARKED).flatMap((row) => this.mark(row, found.length === 1)));
      this.status.textContent = [text && this.finding(text, found), this.redrawn && this.viewing()]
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
      if (!found.length) return this.absence(text);
      if (found.length === 1) return this.described(found[0]);
      const rest = found.length - MOST_LISTED;
      const example = this.asTyped(this.rows[found[0]]);
      const hasNamesakes = found.some((row) => this.shared.has(this.id(row)));
      return [
        this.tally(found.length),
        ...found.slice(0, MOST_LISTED).map((row) => this.described(row)),
        // Translators: After a list of the rows that match.
        rest > 0 && ngettext("And %(count)s more.", "And %(count)s more.", rest),
        hasNamesakes && gettext("To mark just one, type its number, as in “%(example)s”.", { example }),
      ].filter(Boolean).join(" ");
    }

    absence(text) {
      const { rows, data: { total, isListed } } = this;
      if (rows.length >= total) return gettext("No row in the analysis matches “%(text)s”.", { text });
      const values = { text, held: count(rows.length), total: count(total), file: "tables/scores.csv", command: "pcareport project" };
      const absent = gettext("“%(text)s” is not among the %(held)s rows, of %(total)s, that this page holds.", values);
      const elsewhere = isListed
        ? gettext("The report’s %(file)s has every row.", values)
        : gettext("The report’s %(file)s has a sample, and “%(command)s” scores every row.", values);
      return `${absent} ${elsewhere}`;
    }

    tally(found) {
      const values = { held: count(this.rows.length), total: count(this.data.total), marked: MOST_MARKED };
      if (this.rows.length < this.data.total) {
        return found > MOST_MARKED
          ? ngettext("%(count)s row matches among the %(held)s rows, of %(total)s, that this page holds; the first %(marked)s are marked.", "%(count)s rows match among the %(held)s rows, of %(total)s, that this page holds; the first %(marked)s are marked.", found, values)
          : ngettext("%(count)s row matches among the %(held)s rows, of %(total)s, that this page holds.", "%(count)s rows match among the %(held)s rows, of %(total)s, that this page holds.", found, values);
      }
      return found > MOST_MARKED
        ? ngettext("%(count)s row matches; the first %(marked)s are marked.", "%(count)s rows match; the first %(marked)s are marked.", found, values)
        : ngettext("%(count)s row matches.", "%(count)s rows match.", found);
    }

    described(row) {
      const scores = this.pair.map((at) => `${this.data.components[at].name} = ${written(this.scores[at][row], 3)}`);
      const values = { row: this.title(row), scores: scores.join(SEPARATOR) };
      return this.hidden.has(this.colouring.members[row])
        ? pgettext("a row with its scores", "%(row)s: %(scores)s. Its group is hidden.", values)
        : pgettext("a row with its scores", "%(row)s: %(scores)s.", values);
    }

    viewing() {
      const [across, up] = this.axisNames;
      // Translators: The components on the horizontal and the vertical axis.
      return gettext("Now showing %(across)s across and %(up)s up.", { across, up });
    }
  }

  const RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻";
  const BEFORE_A_RANGE = pgettext("a range", "%(low)s to %(high)s").split("%(")[0];
  const isBlank = (text) => /^[–—-]?$/.test(text);

  // The number that a cell starts with, such as −1,234.5, 12%, <0.001, 3 × 10⁻⁹ or 0.5 (0.4 to 0.6).
  function numberIn(text) {
    const plain = text
      .slice(text.startsWith(BEFORE_A_RANGE) ? BEFORE_A_RANGE.length : 0)
      .replace(/[⁰¹²³⁴-⁹⁻]/g, (raised) => "0123456789-"[RAISED.indexOf(raised)])
      .replaceAll("−", "-")
      .replace(/\s*×\s*10/, "e")
      .replace(/\D(?=\d{3})/g, (mark) => (mark === thousands ? "" : mark))
      .replace(decimal, ".");
    const [, bound, digits] = plain.match(/^([<>]?)[\s%]*([-+]?\d*\.?\d+(?:e[-+]?\d+)?)(?=$|[\s%*°–])/i) ?? [];
    return Number(digits) * ({ "<": 1 - 1e-9, ">": 1 + 1e-9 }[bound] ?? 1);
  }

  function sorted(rows, column, direction) {
    const cells = rows.map((row) => {
      const text = (row.cells[column]?.textContent ?? "").replace(/[\u200b\u2060]/g, "").trim();
      return { row, text, number: numberIn(text) };
    });
    const words = new Intl.Collator(code, { numeric: true });
    // Whichever the direction, numbers come before words, and blanks last.
    const kind = ({ text, number }) => (isBlank(text) ? 2 : Number(Number.isNaN(number)));
    const order = (one, other) => one.number - other.number || (kind(one) && words.compare(one.text, other.text));
    return cells.sort((one, other) => kind(one) - kind(other) || direction * order(one, other)).map(({ row }) => row);
  }

  function makeSortable(table) {
    const body = table.tBodies[0];
    const regular = table.tHead?.rows.length === 1 && !table.querySelector("[colspan], [rowspan], th :is(a, button)");
    if (!regular || table.tBodies.length !== 1 || table.closest(".pca-fixed")) return;
    const totals = Number(table.closest("[class*=pca-totals-]")?.className.match(/pca-totals-(\d+)/)[1] ?? 0);
    const original = [...body.rows].slice(0, body.rows.length - totals);
    if (original.length <= LONG_TABLE) return;
    const headings = [...table.tHead.rows[0].cells];
    headings.forEach((heading, column) => {
      if (!heading.textContent.trim()) return;
      const button = html("button", { type: "button", class: "pca-sort", title: gettext("Sort by this column") });
      button.append(...heading.childNodes);
      heading.append(button);
      button.addEventListener("click", () => {
        const next = { null: "ascending", ascending: "descending" }[heading.getAttribute("aria-sort")];
        for (const other of headings) other.removeAttribute("aria-sort");
        if (next) heading.setAttribute("aria-sort", next);
        body.prepend(...(next ? sorted(original, column, next === "ascending" ? 1 : -1) : original));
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

  for (const drawing of document.querySelectorAll("svg > .pca-drawing")) {
    const picture = drawing.parentNode;
    if (picture.closest(".pca-figure")) continue; // The script may run twice on one page.
    const figure = new Figure(picture);
    const carrier = picture.querySelector(".pca-data");
    if (carrier) new ScorePlot(figure, JSON.parse(carrier.dataset.json));
    carrier?.remove();
  }
  // Not every browser unfolds the appendix for a link into it, and none does for printing.
  document.addEventListener("click", ({ target }) => {
    const id = target.closest?.("a[href^='#']")?.getAttribute("href").slice(1);
    document.getElementById(id)?.closest("details.reference")?.setAttribute("open", "");
  });
  // The same for a link from another page, such as a hit of the site's search.
  const unfoldTarget = () => {
    const target = document.querySelector(":target") ?? document.getElementById(location.hash.slice(1));
    const fold = target?.closest("details.reference");
    if (!fold || fold.open) return;
    fold.open = true;
    target.scrollIntoView();
  };
  unfoldTarget();
  addEventListener("hashchange", unfoldTarget);
  addEventListener("beforeprint", () => {
    for (const part of document.querySelectorAll("details.reference")) part.open = true;
  });
  for (const table of document.querySelectorAll("table")) {
    makeSortable(table);
    makeReachable(table.parentElement);
  }
})();
