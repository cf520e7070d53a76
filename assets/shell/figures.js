// Keeps the page's plots drawn with figures from `keep_drawn` in shell/components.py. It asks for
// them itself, because the hops through Dash's stores would take longer than the request.
(() => {
  const eraca = (window.eraca ??= {});
  const plots = new Set();
  let wanted; // the view's fragment and the theme; nothing while a page is being opened

  // Layers by key: backdrops, and the whole figures that a Layered one rests on. The
  // server sends only those that the last figure lacked.
  const layers = new Map();
  const MOST_LAYERS = 400;
  const MOST_BASES = 2;

  function keepLayers(sent) {
    for (const [key, content] of Object.entries(sent)) {
      const layer = content ?? layers.get(key);
      layers.delete(key);
      layers.set(key, layer);
    }
    [...layers.keys()].slice(0, -MOST_LAYERS).forEach((key) => layers.delete(key));
    const bases = [...layers.keys()].filter((key) => layers.get(key)?.data);
    bases.slice(0, -MOST_BASES).forEach((key) => layers.delete(key));
  }

  function assembled(figure) {
    const base = layers.get(figure.base);
    const layout = { ...base?.layout, ...figure.layout };
    layout.images = (layout.images ?? []).map((image) => ({ ...image, source: layers.get(image.source) }));
    return { ...(base ?? figure), layout };
  }

  const request = (plot, view) => eracaAsk(`plots/${plot.name}`, { ...view, held: plot.held }, { patient: true }).catch((error) => ({ error }));

  // The answer for a likely next view serves only that view, and only for less time than the page
  // takes to hear of a change in the study. So it cannot prolong the sight of someone who withdrew.
  const KEPT_AHEAD_MS = 1000;
  eraca.askAhead = (view) => {
    for (const plot of plots) plot.ahead = { ...view, until: Date.now() + KEPT_AHEAD_MS, answer: request(plot, view) };
  };

  function answerTo(plot, view) {
    const { fragment, theme, until, answer } = plot.ahead ?? {};
    plot.ahead = null;
    return fragment === view.fragment && theme === view.theme && Date.now() < until ? answer : request(plot, view);
  }

  async function redraw(plot) {
    const asked = wanted;
    if (!asked) return;
    const answer = await answerTo(plot, asked);
    if (asked !== wanted || !plots.has(plot)) return; // the visitor has moved on
    if (answer.error) return eracaConnection.failed(answer.error.status, { isBehind: true });
    if (answer.fault) eracaToast(answer.fault, { cause: "fault" });
    else {
      keepLayers(answer.layers);
      plot.held = Object.keys(answer.layers);
      const figure = assembled(answer.figure);
      const { meta = {} } = figure.layout;
      eraca.describe({ ...meta, hexagons: layers.get(meta.hexagons) });
      plot.show(figure);
    }
    eracaConnection.recovered();
  }

  eraca.hasPlots = () => plots.size > 0;

  // Answers to earlier calls are dropped.
  eraca.drawPlots = (view) => {
    wanted = view;
    plots.forEach(redraw);
  };

  // Calls `show` with each figure, until the function that this returns is called.
  eraca.keepDrawn = (name, show) => {
    const plot = { name, show, held: [] };
    plots.add(plot);
    redraw(plot);
    return () => void plots.delete(plot);
  };
})();
