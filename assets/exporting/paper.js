// Lays a figure out for a paper and writes it as SVG or PNG. The dashboard, the report and the
// headless browser behind `eraca export` all run this. A sheet comes from exporting/sheets.py.
window.eracaPaper = (() => {
  const GROWTHS = [1, 1.12, 1.25, 1.45, 1.7, 2, 2.5];
  const SMALL_POINTS = 5.5;
  const PADDING = 3;
  const KEY_PADDING = 8;
  const TRIAL_MARKERS = 200;
  const CROWD = 500; // fewer markers are quicker to draw in each trial than once more at the end
  const LOWEST_PLOT = 110;
  const DOTS_AN_INCH = 600;
  // The PNG chunk that says 600 dots an inch, with its checksum. It goes after the header.
  const RESOLUTION_CHUNK = atob("AAAACXBIWXMAAFxGAABcRgEUlENB");
  const PNG_HEADER_BYTES = 33;

  const { parts, frame, axisOfTick, directionOfTitle, svgAsShown } = window.eracaInternals;

  // From the font's metrics, since Firefox pads the rectangle that it reports for a text.
  function boxOf(node) {
    const painted = node.getBoundingClientRect();
    if (node.localName !== "text" || !painted.width) return painted;
    const [{ x, y, width, height }, { a, b, c, d, e, f }] = [node.getBBox(), node.getScreenCTM()];
    const corners = [x, x + width].flatMap((u) =>
      [y, y + height].map((v) => ({ x: a * u + c * v + e, y: b * u + d * v + f })),
    );
    return new DOMQuad(...corners).getBounds();
  }

  const lettering = (plot) =>
    [...plot.querySelectorAll("text")].filter(
      (text) => text.textContent.trim() && boxOf(text).width && !text.closest(parts.markerText),
    );

  // A slanted label's box is mostly empty, so it is left to Plotly.
  function isUpright(text) {
    const { a, b } = text.getCTM();
    return Math.abs(a * b) < 0.01;
  }

  function touch(one, other) {
    const shared = (low, high) => Math.min(one[high], other[high]) - Math.max(one[low], other[low]);
    return shared("left", "right") > -2 && shared("top", "bottom") > 2;
  }

  // A number on a scale can go, as long as two stay. A category's name cannot.
  function isSpare(text, plot) {
    if (!text.matches(parts.tick)) return false;
    const { key, labels } = axisOfTick(text);
    if (labels.length < 3) return false;
    const { type, ticktext } = plot.layout[key] ?? {};
    return Boolean(text.closest(parts.colourBar)) || (type !== "category" && !ticktext);
  }

  // A point's name on a pointer can go too.
  const calloutOf = (text) => text.closest(parts.callout);

  function dropStrayCallouts(plot) {
    const callouts = lettering(plot).filter(calloutOf);
    const points = callouts.length ? [...plot.querySelectorAll(parts.marker)].map(boxOf) : [];
    const edge = boxOf(plot).left + frame(plot).left;
    for (const text of callouts) {
      const box = boxOf(text);
      const covered = points.filter((point) => touch(box, point)).length;
      if (box.left < edge || covered > 1) calloutOf(text).remove();
    }
  }

  // Drops crowded numbers and callouts, and counts the lettering that still collides.
  function untangle(plot) {
    dropStrayCallouts(plot);
    const labels = lettering(plot).filter(isUpright).map((text) => ({ text, box: boxOf(text) }));
    let count = 0;
    labels.forEach((one, place) => {
      for (const other of labels.slice(0, place)) {
        if (!one.text.isConnected || !other.text.isConnected || !touch(one.box, other.box)) continue;
        const pair = [one.text, other.text];
        // Plotly sets a colour bar's title just clear of its numbers.
        const [bar, otherBar] = pair.map((text) => text.closest(parts.colourBar));
        if (bar && bar === otherBar && !pair.every((text) => text.matches(parts.tick))) continue;
        const spare = pair.map(calloutOf).find(Boolean) ?? pair.find((text) => isSpare(text, plot));
        spare ? spare.remove() : count++;
      }
    });
    return count;
  }

  function centreTitle(plot, letter) {
    const title = lettering(plot).find((text) => text.matches(parts.axisTitle) && directionOfTitle(text) === letter);
    const [box, origin] = [boxOf(title), boxOf(plot)];
    const { left, top, width, height } = frame(plot);
    const dx = letter === "x" ? origin.left + left + width / 2 - (box.left + box.right) / 2 : 0;
    const dy = letter === "y" ? origin.top + top + height / 2 - (box.top + box.bottom) / 2 : 0;
    const moved = title.parentNode.getAttribute("transform") ?? "";
    title.parentNode.setAttribute("transform", `translate(${dx},${dy}) ${moved}`);
  }

  const markersOf = (trace) => (trace.mode === "markers" && trace.x?.length) || 0;
  const isCrowd = (trace) => markersOf(trace) > CROWD;
  const thinned = (trace, most) => ({ ...trace, ...(markersOf(trace) > most && { x: trace.x.slice(0, most) }) });

  // Enough of a figure to measure its lettering. Markers matter only where they set an axis's range.
  function sketch({ data, layout }) {
    const hasRanges = (trace) =>
      ["x", "y"].every((letter) => layout[`${letter}axis${trace[`${letter}axis`]?.slice(1) ?? ""}`]?.range);
    const shapes = layout.shapes?.filter((shape) => shape.type !== "path" || shape.showlegend || shape.label);
    return {
      data: data.map((trace) => thinned(trace, hasRanges(trace) ? 1 : TRIAL_MARKERS)),
      layout: structuredClone({ ...layout, shapes }),
    };
  }

  async function layOut(plot, sheet, growth) {
    const { data, layout } = sketch(sheet.figure);
    const width = Math.round(sheet.pixels * growth);
    const { l = 80, r = 80, t = 100, b = 80 } = layout.margin ?? {};
    const tall = (wide) => Math.max(wide * sheet.aspect, LOWEST_PLOT);
    const height = tall(width - l - r) + t + b;
    await Plotly.newPlot(plot, data, { ...layout, width, height }, { staticPlot: true });
    // Now that the lettering can be measured, the plot gets the margin that would be cropped, and
    // a key gets room of its own above the panels' headings.
    const size = frame(plot);
    const wider = Math.max(0, width - extent(plot).width);
    const fitted = { ...structuredClone(sheet.figure.layout), width: width + wider };
    const key = sheet.keyAbove && plot.querySelector(parts.key);
    let top = size.top;
    if (key) {
      const edge = boxOf(plot).top + size.top;
      const others = lettering(plot).filter((text) => !text.closest(`${parts.key}, ${parts.colourBar}`));
      const headroom = Math.max(0, ...others.map((text) => edge - boxOf(text).top)) + PADDING;
      top = boxOf(key).height + headroom + 2 * KEY_PADDING;
      fitted.margin = { ...fitted.margin, t: top };
      fitted.legend.y = 1 + headroom / tall(size.width + wider);
    }
    fitted.height = top + tall(size.width + wider) + size.below;
    const traces = sheet.figure.data.map((trace) => thinned(trace, isCrowd(trace) ? TRIAL_MARKERS : CROWD));
    await Plotly.newPlot(plot, traces, fitted, { staticPlot: true });
    return finish(plot, sheet);
  }

  function finish(plot, sheet) {
    sheet.sharedTitles.forEach((letter) => centreTitle(plot, letter));
    return untangle(plot);
  }

  // Where lettering collides, lay out on a wider canvas, which prints with smaller type.
  async function fit(plot, sheet) {
    let best = { count: Infinity };
    for (const growth of GROWTHS) {
      const count = await layOut(plot, sheet, growth);
      if (count === 0) return 0;
      if (count < best.count) best = { count, growth };
    }
    return layOut(plot, sheet, best.growth);
  }

  // All that is drawn, wherever it lies, so that nothing is clipped and no margin is wasted.
  function extent(plot) {
    const origin = boxOf(plot.querySelector("svg"));
    const { left, top, width, height } = frame(plot);
    const boxes = [...plot.querySelectorAll(`text, ${parts.key}, ${parts.colourBarFill}`)]
      .map(boxOf)
      .filter((box) => box.width);
    const xs = [left, left + width, ...boxes.flatMap((b) => [b.left - origin.left, b.right - origin.left])];
    const ys = [top, top + height, ...boxes.flatMap((b) => [b.top - origin.top, b.bottom - origin.top])];
    const [x, y] = [Math.min(...xs) - PADDING, Math.min(...ys) - PADDING];
    return { x, y, width: Math.max(...xs) + PADDING - x, height: Math.max(...ys) + PADDING - y };
  }

  // Only the opening tag is parsed. The rest may be megabytes of markers, and stays as it is.
  function cropped(markup, box, sheet, size) {
    const END = "</svg>";
    const inside = markup.indexOf(">") + 1;
    const svg = new DOMParser().parseFromString(markup.slice(0, inside) + END, "image/svg+xml").documentElement;
    svg.setAttribute("viewBox", [box.x, box.y, box.width, box.height].join(" "));
    for (const side of ["width", "height"]) svg.setAttribute(side, `${size[side].toFixed(2)}pt`);
    svg.setAttribute("role", "img");
    const add = (tag) => svg.appendChild(svg.ownerDocument.createElementNS(svg.namespaceURI, tag));
    add("title").textContent = sheet.title;
    add("desc").textContent = sheet.description;
    const paper = add("rect");
    for (const [name, value] of Object.entries({ ...box, fill: "white" })) paper.setAttribute(name, value);
    return new XMLSerializer().serializeToString(svg).slice(0, -END.length) + markup.slice(inside);
  }

  async function draw(sheet) {
    const plot = document.body.appendChild(document.createElement("div"));
    plot.style.cssText = "position: fixed; top: 0; left: -9999px";
    plot.inert = true;
    try {
      let colliding = await fit(plot, sheet);
      if (sheet.figure.data.some(isCrowd)) {
        await Plotly.newPlot(plot, sheet.figure.data, plot.layout, { staticPlot: true });
        colliding = finish(plot, sheet);
      }
      const box = extent(plot);
      const scale = sheet.points / box.width;
      const size = { width: sheet.points, height: box.height * scale };
      const sizes = lettering(plot).map((text) => parseFloat(getComputedStyle(text).fontSize));
      const smallest = Math.min(...sizes) * scale;
      const remedy = "Export it wider, show fewer panels, or shorten the metrics' names.";
      const notices = [...sheet.notices];
      if (colliding) notices.push(`Some labels overlap at this width. ${remedy}`);
      else if (smallest < SMALL_POINTS)
        notices.push(`At this width the smallest type is ${smallest.toFixed(1)} pt. ${remedy}`);
      const svg = cropped(svgAsShown(plot), box, sheet, size);
      return { svg, ...size, smallest, notices, title: sheet.title };
    } finally {
      Plotly.purge(plot);
      plot.remove();
    }
  }

  const address = (drawn) => `data:image/svg+xml,${encodeURIComponent(drawn.svg)}`;

  async function png(drawn) {
    const image = new Image();
    image.src = address(drawn);
    await image.decode();
    const canvas = document.createElement("canvas");
    for (const side of ["width", "height"])
      canvas[side] = Math.round((drawn[side] / 72) * DOTS_AN_INCH);
    const context = canvas.getContext("2d");
    context.fillStyle = "white";
    context.fillRect(0, 0, canvas.width, canvas.height);
    context.drawImage(image, 0, 0, canvas.width, canvas.height);
    const [type, encoded] = canvas.toDataURL("image/png").split(",");
    const bytes = atob(encoded);
    const sized = bytes.slice(0, PNG_HEADER_BYTES) + RESOLUTION_CHUNK + bytes.slice(PNG_HEADER_BYTES);
    return `${type},${btoa(sized)}`;
  }

  // Makes the whole document this one figure, ready to print.
  function fillPage(drawn) {
    const size = `${drawn.width}pt ${Math.ceil(drawn.height)}pt`;
    document.title = drawn.title;
    document.body.innerHTML = `<style>@page { size: ${size}; margin: 0 } body { margin: 0 }
      body > svg { position: fixed; top: 0; left: 0 }</style>${drawn.svg}`;
  }

  const clearPage = () => document.body.replaceChildren();

  return { draw, address, png, fillPage, clearPage };
})();
