// What the Surprise page does in the browser: picking a design, zooming, and typing one in.
(() => {
  const eraca = (window.eraca ??= {});
  const drafts = () => [...document.querySelectorAll("[data-draft]")];
  let lastListed;

  (window.dash_clientside ??= {}).surprise = {
    // The table shows the selected design, or else the top of a new list.
    listed() {
      requestAnimationFrame(() => {
        const list = document.querySelector("#surprise-table .scroll");
        if (!list) return;
        if (list.dataset.last !== lastListed) list.scrollTop = 0;
        lastListed = list.dataset.last;
        list.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
      });
    },
    zoomed(change) {
      const keys = Object.keys(change ?? {});
      if (keys.some((key) => key.endsWith(".autorange"))) return eraca.update({ box: null, box_on: null });
      if (!eraca.meta.axes || !keys.some((key) => key.includes(".range"))) return;
      const ends = ({ range, type }) => range.map((end) => Number((type === "log" ? 10 ** end : end).toPrecision(12)));
      const { xaxis, yaxis } = eraca.plotIn("surprise-plot").layout;
      eraca.update({ box: [...ends(xaxis), ...ends(yaxis)], box_on: eraca.meta.axes, rows: null });
    },
    clicked(click) {
      const [focus, attribute] = click?.points.find((point) => point.customdata)?.customdata ?? [];
      if (!focus) return;
      eraca.update(attribute ? { focus, attribute } : { focus });
    },
  };

  document.addEventListener("input", ({ target }) => {
    if (!target.matches("[data-draft]")) return;
    const typed = drafts().filter((input) => input.value !== "");
    const draft = typed.map((input) => `${input.dataset.draft}=${input.value}`);
    eraca.update({ draft, attribute: target.dataset.draft, focus: null, when: null });
  });

  document.addEventListener("click", ({ target }) => {
    if (!target.matches?.("[data-clear-draft]")) return;
    drafts().forEach((input) => (input.value = ""));
    eraca.update({ draft: null, draft_time: null });
  });
})();
