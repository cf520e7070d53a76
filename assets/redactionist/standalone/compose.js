// The participant's Compose page. The server alone knows the grammar; this shows what it allows.
(() => {
  const page = document.querySelector(".compose-page");
  const part = (name) => page.querySelector(`[data-part="${name}"]`);
  const action = (name) => page.querySelector(`[data-action="${name}"]`);
  const link = eracaLink();
  const WATCH_MS = 3000;

  let words = []; // [text, paragraph], by position
  const buttons = new Map();
  let draft; // its `kept` maps a position to the aid that gave it, or to ""
  // The server stores a poem once under a key, so the key lasts until a save is known to have worked.
  const newKey = () => crypto.getRandomValues(new Uint32Array(3)).join("-");
  let key = newKey();
  let saved = 0;
  let unanswered; // the poem whose save got no answer
  let lastSaved = [];
  const earlier = [];

  const ask = (name, body = {}) =>
    eracaAsk(`${page.dataset.api}/${name}`, body, { headers: { "X-Eraca-Link": link } });

  const positions = (kept) => [...kept.keys()].sort((a, b) => a - b);

  function become(kept, answer) {
    if (draft) earlier.push(draft);
    draft = { ...answer, kept, offered: new Set(answer.offered) };
  }

  const unsaved = eracaKept(`eraca-draft-${link.slice(-8)}`);

  function poemOf(kept) {
    const space = (at, before) => (words[at][1] === words[before][1] ? " " : "\n");
    return positions(kept)
      .map((at, n, all) => (n ? space(at, all[n - 1]) : "") + words[at][0])
      .join("");
  }

  function progress() {
    if (draft.whole) return "✓ This poem is whole. You can save it.";
    if (draft.sentences > 1) {
      return `Keep a sentence in each paragraph: ${draft.whole_sentences} of ${draft.sentences} done.`;
    }
    return draft.kept.size ? "Not whole yet: keep more words." : "Choose a word to begin.";
  }

  function show() {
    let tabStop;
    const focused = [...buttons].find(([, button]) => button === document.activeElement)?.[0];
    for (const [at, button] of buttons) {
      const isKept = draft.kept.has(at);
      const isOff = !isKept && !draft.offered.has(at);
      if (button.disabled !== isOff) button.disabled = isOff;
      if (button.ariaPressed !== String(isKept)) button.ariaPressed = String(isKept);
      button.classList.toggle("is-hint", at === draft.hint);
      if (!isOff && (!tabStop || button.tabIndex === 0)) tabStop = button;
    }
    for (const button of part("text").querySelectorAll('[tabindex="0"]')) button.tabIndex = -1;
    tabStop.tabIndex = 0;
    if (buttons.get(focused)?.disabled) {
      const usable = [...draft.offered, ...draft.kept.keys()];
      buttons.get(usable.sort((a, b) => Math.abs(a - focused) - Math.abs(b - focused))[0]).focus();
    }
    part("poem").textContent = poemOf(draft.kept);
    part("progress").textContent = progress();
    part("hint").textContent = draft.hint == null ? "" : `Perhaps try “${words[draft.hint][0]}”`;
    part("poem").tabIndex = draft.sentences > 1 ? 0 : -1; // a long poem scrolls
    page.classList.toggle("is-whole", draft.whole);
    // Not `disabled`, which would drop the keyboard's focus.
    for (const [name, { allowed }] of Object.entries(ACTIONS)) {
      action(name).ariaDisabled = String(!allowed());
    }
  }

  async function toggle(at) {
    const kept = new Map(draft.kept);
    if (!kept.delete(at)) {
      if (!draft.offered.has(at)) return;
      kept.set(at, at === draft.hint ? "hint" : "");
    }
    become(kept, await ask("draft", { kept: positions(kept), near: [at] }));
  }

  async function takeHelp(aid, from) {
    const answer = await ask(aid, { kept: from });
    const own = aid === "finish" ? draft.kept : new Map();
    become(new Map(answer.kept.map((at) => [at, own.get(at) ?? aid])), answer);
  }

  async function save() {
    const { kept } = draft;
    if (unanswered) await catchUp();
    unanswered = kept;
    const answer = await ask("save", { kept: positions(kept), helps: [...new Set(kept.values())], key });
    tally(answer.saved, "Saved.");
    become(new Map(), answer);
    [key, unanswered, earlier.length, lastSaved] = [newKey(), null, 0, positions(kept)];
  }

  function tally(count, news = "") {
    if (unanswered && count > saved) {
      part("saved").prepend(Object.assign(document.createElement("li"), { textContent: poemOf(unanswered) }));
      news ||= "Your last poem was saved after all.";
      part("problem").textContent = "";
      unanswered = null;
    }
    saved = count;
    if (news) part("news").textContent = news;
    const total = saved ? `You have made ${saved} poem${saved === 1 ? "" : "s"}.` : "";
    if (part("count").textContent !== total) part("count").textContent = total;
  }

  function showStatus(answer) {
    action("jump").hidden = !answer.nudges.includes("jump");
    tally(answer.saved);
  }

  const catchUp = () => ask("status").then(showStatus);

  // The researcher may switch a nudge at any time. A link that has ended is asked about no more.
  async function watch() {
    const before = [key, unanswered];
    const answer = document.hidden ? {} : await ask("status").catch((error) => error);
    // In its turn among the steps, and only if no save has begun or ended meanwhile.
    steps = steps.then(() => answer.nudges && before[0] === key && before[1] === unanswered && showStatus(answer));
    if (!(answer.status >= 400 && answer.status < 500)) setTimeout(watch, WATCH_MS);
  }

  const ACTIONS = {
    undo: { allowed: () => earlier.length > 0, run: () => (draft = earlier.pop()) },
    clear: {
      allowed: () => draft.kept.size > 0,
      run: async () => become(new Map(), await ask("draft")),
    },
    finish: { allowed: () => !draft.whole, run: () => takeHelp("finish", positions(draft.kept)) },
    jump: {
      allowed: () => true,
      run: () => takeHelp("jump", draft.kept.size ? positions(draft.kept) : lastSaved),
    },
    save: { allowed: () => draft.whole, run: save },
  };

  // One step at a time, each on the outcome of the last, however fast the clicks come.
  let steps = Promise.resolve();
  function next(step, isAllowed = () => true) {
    steps = steps.then(async () => {
      if (!isAllowed()) return;
      part("problem").textContent = part("news").textContent = "";
      try {
        await step();
      } catch (error) {
        part("problem").textContent = error.message + (error.status === 0 ? " Please try that again." : "");
      }
      if (!draft) return;
      show();
      unsaved.set({ kept: [...draft.kept], key });
    });
  }

  const act = (name) => next(ACTIONS[name].run, ACTIONS[name].allowed);

  function wordElement(text, at, isUsable) {
    const word = document.createElement(isUsable ? "button" : "span");
    word.textContent = text;
    if (!isUsable) return Object.assign(word, { ariaHidden: "true" });
    buttons.set(at, Object.assign(word, { type: "button", tabIndex: -1 }));
    word.onclick = () => {
      word.ariaPressed = String(word.ariaPressed !== "true"); // at once, even on a slow line
      next(() => toggle(at));
    };
    return word;
  }

  // A draft that the text no longer allows is dropped. After any other fault it waits for a reload.
  function unlessRefused(error) {
    if (error.status !== 400) throw error;
  }

  next(async () => {
    const kept = new Map(unsaved.get()?.kept);
    key = unsaved.get()?.key ?? key; // its poem may have been saved, and only the answer lost
    const [answer, resumed] = await Promise.all([
      ask("start"),
      kept.size && ask("draft", { kept: positions(kept) }).catch(unlessRefused),
    ]).finally(() => part("loading").remove());
    words = answer.words;
    become(new Map(), answer);
    words.forEach(([text, paragraph], at) => {
      if (paragraph !== words[at - 1]?.[1]) part("text").append(document.createElement("p"));
      part("text").lastChild.append(wordElement(text, at, draft.offered.has(at)), " ");
    });
    if (resumed) become(kept, resumed);
    for (const name of Object.keys(ACTIONS)) action(name).onclick = () => act(name);
    document.addEventListener("keydown", (event) => {
      if ((event.ctrlKey || event.metaKey) && event.key === "z") act("undo");
    });
    showStatus(answer);
    part("work").hidden = part("bar").hidden = false;
    setTimeout(watch, WATCH_MS);
  });
})();
