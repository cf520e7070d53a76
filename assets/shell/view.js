// The view lives in the URL's fragment, and the controls are bound to it here.
//
//   data-field="x"          an input or select that sets one field; data-default is its value when
//                           the field is absent, and data-resets lists fields that it clears
//   data-many               a checkbox whose value is in a list field
//   data-absent="only"      one whose value is not in it. Where the field named here is set, that
//                           lists the ticked boxes instead, so that a box added later is not ticked
//   data-view='{"x": 1}'    a click sets these fields; null clears one
//   data-when="zoom pick"   shown only while one of these fields is set
//   data-play="step"        plays the slider of that field
//   data-meta="time"        shows that text from the figure's layout.meta
//
// Each change is a step in the browser's history. A drag, a Play or a run of typing is one step.
(() => {
  const SETTLE_MS = 150;
  const PLAY_MS = 700;
  const PLAY_FRAMES = 60;
  // The scrubber sets positions, and the figure answers with the times that they stand for.
  const POSITIONS = ["step", "window", "clock"];
  const TIMES = { time_from: null, time_to: null };
  const eraca = (window.eraca ??= {});
  const setProps = (id, props) => window.dash_clientside.set_props(id, props);
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];

  let view = new URLSearchParams(location.hash.slice(1));
  let asked; // the fragment that the plot was last asked to draw
  let routed, revision, settling, playing, nextStep;
  let loading = true;
  let lastInput, lastGesture, isNewStep;

  eraca.get = (field) => view.get(field);
  eraca.getAll = (field) => view.getAll(field);
  eraca.here = () => view.toString(); // the address bar lags a moment behind
  eraca.meta = {};

  function write(changes, fields = view) {
    if ("focus" in changes) fields.delete("edit");
    if (POSITIONS.some((field) => field in changes)) changes = { ...TIMES, ...changes };
    for (const [field, value] of Object.entries(changes)) {
      const values = [value].flat().filter((each) => each !== null && each !== false && each !== "");
      if (values.length === 1) fields.set(field, values[0] === true ? 1 : values[0]);
      else {
        fields.delete(field);
        values.forEach((each) => fields.append(field, each));
      }
    }
  }

  // The slider or text field whose input is being handled, until it is taken up afresh or left.
  addEventListener("input", (event) => (lastInput = event), true);
  const inHand = () => (lastInput?.eventPhase && lastInput.target.matches("input:not([type=checkbox], [type=radio])") ? lastInput.target : null);
  for (const type of ["pointerdown", "focusout"]) {
    addEventListener(type, ({ target }) => target === lastGesture && (lastGesture = null), true);
  }

  // Changes in a row with the same `gesture`, which is any object, are one step.
  eraca.update = (changes, gesture = inHand()) => {
    const before = view.toString();
    const moves = ["page", "study"].some((field) => field in changes && changes[field] !== view.get(field));
    if (moves && settling) record(); // so that Back returns to this
    write(changes);
    nextStep = null;
    const fragment = view.toString();
    if (fragment === before) return;
    if (moves || loading) return void (location.hash = fragment);
    isNewStep ||= !gesture || gesture !== lastGesture;
    lastGesture = gesture;
    eracaClearToasts("answer", "fault");
    draw();
    showView();
    showSelects(changes);
    // Safari allows only so many history writes a second, and tables must not delay the plot.
    clearTimeout(settling);
    settling = setTimeout(settle, SETTLE_MS);
  };

  const drawPlots = () => eraca.drawPlots({ fragment: asked, theme: theme() });

  // Dash is slow to take in a change, so where there is a plot it hears only once that has settled.
  function draw() {
    asked = view.toString();
    drawPlots();
    if (!eraca.hasPlots()) setProps("view", { data: asked });
  }

  function record() {
    const isElsewhere = location.hash.slice(1) !== view.toString();
    if (isElsewhere) history[isNewStep ? "pushState" : "replaceState"](null, "", `#${view}`);
    clearTimeout(settling);
    settling = isNewStep = null;
  }

  function settle() {
    record();
    if (eraca.hasPlots()) setProps("view", { data: asked });
    setProps("settled", { data: view.toString() });
    if (nextStep) askAhead(nextStep);
    nextStep = null;
  }

  function askAhead(changes) {
    const likely = new URLSearchParams(view);
    write(changes, likely);
    if (likely.toString() !== view.toString()) eraca.askAhead({ fragment: likely.toString(), theme: theme() });
  }

  // A scrubber that has moved usually moves as far again, so that figure is fetched meanwhile.
  function scrub(slider, to, gesture) {
    const { field, default: absentValue } = slider.dataset;
    const at = (position) => ({ [field]: String(position) === absentValue ? null : position });
    const next = 2 * to - (view.get(field) ?? absentValue);
    eraca.update(at(to), gesture);
    if (next >= slider.min && next <= slider.max) nextStep = at(next);
  }

  // Other words for the view on show, which keep its meaning when the study grows.
  function pin(fields) {
    write(fields);
    showView();
    if (!settling) record();
  }

  // Builds the page again.
  eraca.reopen = () => {
    if (!loading) record();
    setProps("route", { data: route() });
  };

  // Draws the view again, as after requests that got no answer.
  eraca.catchUp = () => {
    if (loading) return eraca.reopen();
    draw();
    settle();
  };

  function route() {
    clearTimeout(settling);
    settling = isNewStep = lastGesture = null;
    pause();
    loading = true;
    eraca.drawPlots(null);
    view = new URLSearchParams(location.hash.slice(1));
    routed = { hash: location.hash, at: String(performance.now()) };
    return { fragment: view.toString(), at: routed.at };
  }
  addEventListener("hashchange", () => {
    eracaClearToasts("answer", "fault");
    setProps("route", { data: route() });
  });

  // What an action of shell/actions.py is sent, and what it answers.
  addEventListener("eraca:post", ({ detail }) => (detail.body.here = eraca.here()), true);
  addEventListener("eraca:posted", ({ detail: { answer } }) => {
    if (answer?.revision) setProps("revision", { data: answer.revision });
    if (!answer?.link) return;
    history.pushState(null, "", answer.link);
    setProps("route", { data: route() });
  });

  function showView(root = document) {
    for (const control of all("[data-field]", root)) {
      const { field, absent, default: absentValue = "" } = control.dataset;
      const value = view.get(field) ?? absentValue;
      const isIn = (list) => view.getAll(list).includes(control.value);
      if ("many" in control.dataset) control.checked = isIn(field);
      else if (absent) control.checked = view.has(absent) ? isIn(absent) : !isIn(field);
      else if (control.type === "checkbox") control.checked = value === "1";
      else if (control.type === "radio") control.checked = value === control.value;
      else if (control.value !== value) control.value = value;
      if (control.selectedIndex < 0) control.value = absentValue; // it no longer offers that
    }
    for (const element of all("[data-when]", root)) {
      element.hidden = !element.dataset.when.split(" ").some((field) => view.has(field));
    }
  }

  function showMeta(root = document) {
    for (const element of all("[data-meta]", root)) {
      const text = eraca.meta[element.dataset.meta] ?? "";
      if (element.textContent !== text) element.textContent = text;
    }
    for (const slider of all(".scrubber input", root)) slider.ariaValueText = eraca.meta.time ?? null;
  }

  // A select that Dash draws says in its id how it is bound.
  const selectValues = new Map();
  const SELECTS = "[id*='\"resets\":'][id$='}']";
  const selectIds = () => all(SELECTS).map((element) => JSON.parse(element.id));
  function showSelects(changes) {
    for (const id of selectIds()) {
      const value = id.many ? view.getAll(id.field) : (view.get(id.field) ?? id.default);
      if (id.field in changes && selectValues.get(id.field) !== String(value)) {
        selectValues.set(id.field, String(value));
        setProps(id, { value });
      }
    }
  }

  function setting(field, value, resets = "") {
    const cleared = resets.split(/[ ,]/).filter(Boolean).map((name) => [name, null]);
    return { ...Object.fromEntries(cleared), [field]: value };
  }

  // The changes that a select's new value makes.
  function choosing(id, value) {
    const current = id.many ? view.getAll(id.field) : (view.get(id.field) ?? id.default);
    return String(value) === String(current) ? {} : setting(id.field, value === id.default ? null : value, id.resets);
  }

  function choose(id, value) {
    selectValues.set(id.field, String(value));
    eraca.update(choosing(id, value));
  }

  // The select's id and the value, if this is in an option of a select that takes one.
  function optionAt(target) {
    const option = target.closest?.("[role=listbox] [role=option]");
    const select = option && all(SELECTS).find((each) => each.getAttribute("aria-controls") === option.closest("[role=listbox]").id);
    if (!select) return null;
    const id = JSON.parse(select.id);
    const named = window.dash_component_api.getLayout(id).props.data.filter(({ label }) => label === option.textContent);
    return named.length === 1 && !id.many ? [id, named[0].value] : null;
  }

  // Dash tells of a choice only once it has drawn the select again, which is slower than the server.
  function chooseAtOnce({ target }) {
    const option = !loading && optionAt(target);
    if (option) choose(...option);
  }
  addEventListener("click", chooseAtOnce, true);

  // The changes that a data-absent box makes when it becomes so.
  function ticking(box, isTicked) {
    const { field, absent: only } = box.dataset;
    const boxes = all(`[data-field="${field}"]`);
    const ticked = boxes.filter((each) => (each === box ? isTicked : each.checked)).map((each) => each.value);
    const isFirst = isTicked && ticked.length === 1 && boxes.length > 1;
    if (ticked.length && (view.has(only) || isFirst)) return { [only]: ticked, [field]: null };
    const others = view.has(only) ? boxes.map((each) => each.value) : view.getAll(field);
    const rest = others.filter((each) => each !== box.value);
    return { [only]: null, [field]: isTicked ? rest : [...rest, box.value] };
  }

  // The server draws while the button or the space bar is still down.
  function pressed({ target, key = " ", repeat }) {
    if (loading || key !== " " || repeat) return;
    const [option, box] = [optionAt(target), target.closest?.("label")?.control];
    if (option) askAhead(choosing(...option));
    else if (box?.dataset.absent) askAhead(ticking(box, !box.checked));
  }
  for (const type of ["pointerdown", "keydown"]) document.addEventListener(type, pressed);

  document.addEventListener("input", ({ target: control }) => {
    const { field, resets, default: absentValue } = control.dataset ?? {};
    if (!field) return;
    if (playing?.field === field) pause();
    if (control.closest(".scrubber")) return scrub(control, control.value);
    if (control.dataset.absent) return eraca.update(ticking(control, control.checked));
    let value = control.value === absentValue ? null : control.value;
    if ("many" in control.dataset) {
      const others = view.getAll(field).filter((each) => each !== control.value);
      value = control.checked ? [...others, control.value] : others;
    } else if (control.type === "checkbox") value = control.checked;
    eraca.update(setting(field, value, resets));
  });

  document.addEventListener("click", (event) => {
    const closest = (selector) => event.target.closest?.(selector);
    const setter = closest("[data-view]");
    if (setter && !(setter.href && (event.ctrlKey || event.metaKey || event.shiftKey))) {
      if (setter.href) event.preventDefault();
      eraca.update(JSON.parse(setter.dataset.view));
    }
    if (closest("[data-play]")) playing ? pause() : play(closest("[data-play]").dataset.play);
    closest("[data-dismiss]")?.parentElement.remove();
    if (closest("[data-switch-theme]")) {
      localStorage.theme = theme() === "dark" ? "light" : "dark";
      setProps("theme", { data: theme() });
    }
  });

  function play(field) {
    const advance = (restart) => {
      const slider = document.querySelector(`input[type=range][data-field="${field}"]`);
      if (!slider) return pause();
      const [low, high, now] = [slider.min, slider.max, slider.value].map(Number);
      const next = restart && now >= high ? low : Math.min(high, now + Math.ceil((high - low) / PLAY_FRAMES));
      scrub(slider, next, playing);
      if (next >= high) pause();
    };
    playing = { field, timer: setInterval(advance, PLAY_MS) };
    showPlaying();
    advance(true);
  }

  function pause() {
    clearInterval(playing?.timer);
    playing = null;
    showPlaying();
  }

  function showPlaying() {
    for (const button of all("[data-play]")) button.textContent = playing ? "Pause" : "Play";
  }

  const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
  const theme = () => localStorage.theme ?? (systemIsDark.matches ? "dark" : "light");
  systemIsDark.addEventListener("change", () => setProps("theme", { data: theme() }));
  document.documentElement.dataset.theme = theme();

  eraca.Html = ({ id, html, className }) => {
    const ref = React.useRef();
    React.useLayoutEffect(() => {
      const root = ref.current;
      // Someone at the keyboard keeps their place when the block is drawn again.
      const focusable = () => all("a, button, input, select, summary, [tabindex]", root);
      const place = focusable().indexOf(document.activeElement);
      const scrolled = all(".scroll", root).map((each) => [each.scrollLeft, each.scrollTop]);
      root.innerHTML = html ?? "";
      showView(root);
      showMeta(root);
      if (playing) showPlaying();
      all(".scroll", root).forEach((each, index) => scrolled[index] && each.scrollTo(...scrolled[index]));
      focusable()[place]?.focus({ preventScroll: true });
      root.dispatchEvent(new Event("eraca:shown", { bubbles: true }));
    }, [html]);
    return React.createElement("div", { id: typeof id === "string" ? id : undefined, className, ref });
  };

  // Takes in what the figure that is about to be drawn says of itself.
  eraca.describe = (meta) => {
    eraca.meta = meta;
    if (meta.pinned) pin(meta.pinned);
    showMeta();
    dispatchEvent(new Event("eraca:drawn"));
  };

  (window.dash_clientside ??= {}).eraca = {
    start: () => [route(), theme()],
    applyTheme(name) {
      if (!loading) drawPlots();
      return (document.documentElement.dataset.theme = name);
    },
    arrived(_, fragment, at, openedRevision) {
      if (at !== routed.at || location.hash !== routed.hash) return; // Back was pressed again meanwhile
      view = new URLSearchParams((asked = fragment));
      history.replaceState(null, "", `#${view}`);
      loading = false;
      revision = openedRevision;
      drawPlots();
      eraca.meta = {};
      selectValues.clear();
      showView();
    },
    // The study has changed, so a position in the stores may no longer be the time that was chosen.
    revised(latest) {
      if (loading || latest === revision) return;
      revision = latest;
      eracaClearToasts("fault");
      asked === view.toString() ? drawPlots() : eraca.catchUp();
    },
    faulted: ({ message }) => void eracaToast(message, { cause: "fault" }),
    // The page is built again only if a picker has come or gone, or has lost what was chosen in it.
    offer({ page, pickers }) {
      if (loading || page !== view.get("page")) return;
      const fields = (ids) => String([...new Set(ids.map((id) => id.field))].sort());
      const holds = ({ id, data }) => view.getAll(id.field).every((value) => data.some((each) => each.value === value));
      if (fields(selectIds()) !== fields(pickers.map(({ id }) => id)) || !pickers.every(holds)) return eraca.reopen();
      for (const { id, data } of pickers) setProps(id, { data });
    },
    selectChanged() {
      const { triggered, triggered_id: id } = window.dash_clientside.callback_context;
      if (!loading && triggered.length === 1 && id) choose(id, triggered[0].value ?? "");
    },
  };
})();
