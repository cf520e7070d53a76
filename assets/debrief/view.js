// What a participant sees. The offline file, the live page and the researcher's preview share it.
// `load` gives it a deck, `show` a scene; `change` makes a change here and announces it.
(() => {
  const PLAY_MILLISECONDS = 3000;
  const REPLAY_MILLISECONDS = 400;
  const REPLAY_FRAMES = 40;
  const MOST_NUMBERED = 40;
  const OPENING = { pair: 0, at: 0, backdrop: false, path: false, draft: 0, question: -1, prompt: "", example: null };
  const NO_QUESTION = { question: -1, prompt: "", example: null };
  const MARKUP = `
    <p class="dv-notice" role="status">Loading…</p>
    <div class="dv-stage" hidden>
      <div class="dv-left">
        <div class="dv-chart">
          <div class="dv-axis dv-up"><span>lower</span><b></b><span>higher</span></div>
          <div class="dv-plot" role="img">
            <img alt="" hidden>
            <svg aria-hidden="true">
              <marker id="dv-arrow" viewBox="0 0 10 10" refX="5" refY="5" markerWidth="5"
                markerHeight="5" orient="auto"><path d="M0 0 10 5 0 10 2 5z"/></marker>
              <g></g>
            </svg>
            <div class="dv-dots"></div>
            <svg class="dv-trail" aria-hidden="true"></svg>
            <i class="dv-now"></i>
          </div>
          <div class="dv-axis dv-across"><span>lower</span><b></b><span>higher</span></div>
        </div>
        <div class="dv-list" tabindex="0" role="group" aria-label="The picture as a list" hidden></div>
        <p class="dv-explanation" aria-live="polite"></p>
      </div>
      <div class="dv-right" aria-live="polite">
        <p class="dv-prompt"></p>
        <p class="dv-count"></p>
        <div class="dv-card" tabindex="0" role="group" aria-label="The one on show"></div>
        <div class="dv-bar dv-drafts" hidden>
          <button type="button" name="drafts" aria-pressed="false">How it was made</button>
          <input type="range" min="1" aria-label="Draft">
          <button type="button" name="replay">Replay</button>
        </div>
      </div>
      <div class="dv-bar">
        <button type="button" name="previous">Previous</button>
        <button type="button" name="play">Play</button>
        <button type="button" name="next">Next</button>
        <span></span>
        <button type="button" name="picture" class="dv-quiet" hidden>Other picture</button>
        <button type="button" name="less" class="dv-quiet" hidden>Show less</button>
        <button type="button" name="more" class="dv-quiet" hidden>Show more</button>
        <button type="button" name="list" class="dv-quiet" aria-pressed="false">List</button>
        <button type="button" name="full" class="dv-quiet">Full screen</button>
      </div>
    </div>`;

  function place(element, [across, down]) {
    Object.assign(element.style, { left: `${across}%`, top: `${down}%` });
    return element;
  }

  function line([x1, y1], [x2, y2]) {
    const drawn = document.createElementNS("http://www.w3.org/2000/svg", "line");
    for (const [name, value] of Object.entries({ x1, y1, x2, y2 })) drawn.setAttribute(name, `${value}%`);
    return drawn;
  }

  class DebriefView extends HTMLElement {
    scene = OPENING;
    questions = null; // only where a researcher is in charge

    connectedCallback() {
      this.innerHTML = MARKUP;
      const alone = Boolean(this.closest(".debrief-screen"));
      if (alone) {
        this.insertAdjacentHTML("afterbegin", '<h1 class="dv-unseen">What you made</h1>');
        document.addEventListener("keydown", (event) => this.key(event));
      } else {
        // A researcher who scrolls with Page Down must not reveal anything.
        this.onkeydown = (event) => void (event.key.startsWith("Arrow") && this.key(event));
      }
      this.button("full").hidden = !alone || !document.fullscreenEnabled;
      for (const bar of this.querySelectorAll(".dv-bar")) {
        bar.onclick = (event) => event.target.name && this[event.target.name]();
      }
      this.scrubber.oninput = () => this.change({ draft: +this.scrubber.value });
      this.part("dots").onclick = (event) => event.target.dataset.at && this.pick(+event.target.dataset.at);
      new ResizeObserver(() => this.fit()).observe(this.part("card"));
    }

    disconnectedCallback() {
      clearInterval(this.replaying);
      clearInterval(this.playing);
    }

    get scrubber() {
      return this.querySelector(".dv-drafts input");
    }

    get ownDrafts() {
      return this.deck?.drafts?.[this.scene.at] ?? [];
    }

    // A picture shows one task at a time: that of whatever is on show.
    get task() {
      return this.scene.example?.task ?? this.deck.tasks[this.scene.at];
    }

    part(name) {
      return this.querySelector(`.dv-${name}`);
    }

    button(name) {
      return this.querySelector(`button[name=${name}]`);
    }

    notice(text) {
      this.part("notice").textContent = text;
    }

    // Nothing may stay on the screen of a link that has ended.
    close(text) {
      clearInterval(this.replaying);
      clearInterval(this.playing);
      this.deck = null;
      this.part("stage")?.remove();
      this.notice(text);
    }

    // Their artifacts have left the study, but others may come.
    unload() {
      this.stopReplay();
      this.pause();
      this.deck = null;
      this.part("stage").hidden = true;
      this.write("card", "innerHTML", "");
    }

    load(deck, scene = this.scene) {
      Object.assign(this, { deck, drawn: null, questions: null });
      this.part("stage").hidden = false;
      this.part("left").hidden = this.button("list").hidden = !deck.pictures.length;
      this.notice("");
      this.show(scene);
    }

    offer(questions) {
      this.questions = questions;
      this.button("more").hidden = this.button("less").hidden = false;
      this.button("picture").hidden = this.deck.pictures.length < 2;
      this.show(this.scene);
    }

    change(patch) {
      if (!this.deck) return;
      if (this.scene.draft && ("at" in patch || patch.example)) patch = { ...patch, draft: 0 };
      this.show({ ...this.scene, ...patch });
      this.dispatchEvent(new CustomEvent("scenechange", { detail: patch }));
    }

    key(event) {
      const action = { ArrowLeft: "previous", ArrowRight: "next", PageUp: "less", PageDown: "more" }[event.key];
      if (!action || !this.deck || event.altKey || event.target === this.scrubber) return;
      event.preventDefault();
      this[action]();
    }

    step(at) {
      const count = this.deck.artifacts.length;
      this.change({ at: (at + count) % count, example: null });
    }

    previous() {
      this.step(this.scene.at - 1);
    }

    next() {
      this.step(this.scene.at + 1);
    }

    // Tapping a pile of dots again goes to the next one in it.
    pick(at) {
      const { places } = this.deck.pictures[this.scene.pair], { tasks } = this.deck;
      const near = (other) => other && Math.hypot(other[0] - places[at][0], other[1] - places[at][1]) < 1;
      const pile = places.flatMap((other, index) => (near(other) && tasks[index] === tasks[at] ? [index] : []));
      const now = pile.indexOf(this.scene.at);
      this.step(now < 0 ? at : pile[(now + 1) % pile.length]);
    }

    play() {
      if (this.playing) return this.pause();
      const last = this.deck.artifacts.length - 1;
      const advance = (at) => {
        this.played = at;
        this.step(at);
        if (at === last) this.pause();
      };
      this.button("play").textContent = "Pause";
      this.playing = setInterval(() => advance(this.scene.at + 1), PLAY_MILLISECONDS);
      advance(this.scene.at === last ? 0 : this.scene.at);
    }

    pause() {
      this.playing = clearInterval(this.playing);
      this.button("play").textContent = "Play";
    }

    drafts() {
      this.change({ draft: this.scene.draft ? 0 : this.ownDrafts.length });
    }

    replay() {
      if (this.replaying) return this.stopReplay();
      const last = this.ownDrafts.length;
      const advance = (draft) => {
        this.replayed = Math.min(draft, last);
        this.change({ draft: this.replayed });
        if (draft >= last) this.stopReplay();
      };
      this.button("replay").textContent = "Stop";
      this.replaying = setInterval(() => advance(this.replayed + Math.ceil(last / REPLAY_FRAMES)), REPLAY_MILLISECONDS);
      advance(this.scene.draft < last ? this.scene.draft : 1);
    }

    stopReplay() {
      this.replaying = clearInterval(this.replaying);
      this.button("replay").textContent = "Replay";
    }

    asking(index) {
      const question = this.questions[this.scene.pair][index];
      if (!question) return NO_QUESTION;
      const { prompt, at, example } = question;
      return { question: index, prompt, example, ...(at === null ? {} : { at }) };
    }

    // The reveals in turn: the backdrop, the path, then each question.
    further() {
      const { pair, backdrop, path, question } = this.scene;
      const picture = this.deck.pictures[pair];
      if (picture?.backdrop && !backdrop) return { backdrop: true };
      if (picture && this.deck.artifacts.length > 1 && !path) return { path: true };
      return question + 1 < this.questions[pair].length ? this.asking(question + 1) : null;
    }

    back() {
      const { backdrop, path, question } = this.scene;
      if (question >= 0) return this.asking(question - 1);
      return path ? { path: false } : backdrop ? { backdrop: false } : null;
    }

    more() {
      if (this.questions && this.further()) this.change(this.further());
    }

    less() {
      if (this.questions && this.back()) this.change(this.back());
    }

    picture(pair = (this.scene.pair + 1) % this.deck.pictures.length) {
      this.change({ pair, ...NO_QUESTION });
    }

    restart() {
      this.change(OPENING);
    }

    list() {
      const listed = this.part("list").hidden;
      this.part("list").hidden = !listed;
      this.part("chart").hidden = listed;
      this.button("list").setAttribute("aria-pressed", listed);
    }

    full() {
      if (document.fullscreenElement) document.exitFullscreen();
      else document.documentElement.requestFullscreen();
    }

    show(scene) {
      this.scene = scene;
      const { artifacts, pictures, sets, tasks, simulated } = this.deck;
      const picture = pictures[scene.pair];
      if (this.playing && (scene.at !== this.played || scene.example)) this.pause();
      if (this.replaying && scene.draft !== this.replayed) this.stopReplay();
      const drafts = this.ownDrafts, draft = drafts[scene.draft - 1];
      const made = draft ? ` · draft ${scene.draft} of ${drafts.length}${draft.by && `, by ${draft.by}`}` : "";
      this.part("drafts").hidden = drafts.length < 2 || Boolean(scene.example);
      this.button("drafts").setAttribute("aria-pressed", Boolean(draft));
      this.scrubber.hidden = this.button("replay").hidden = !draft;
      Object.assign(this.scrubber, { max: drafts.length, value: scene.draft });
      if (picture) this.draw(picture, scene);
      const set = sets.at(-1) ? ` · set ${sets[scene.at] + 1}` : "";
      const task = tasks.some(Boolean) ? ` · task ${this.task + 1}` : "";
      const absent = picture && !picture.places[scene.at] ? " · not in this picture" : "";
      const count = `Number ${scene.at + 1} of ${artifacts.length}${set}${task}${made}${absent}${simulated ? " · simulated" : ""}`;
      this.write("count", "textContent", scene.example ? `Made by the tool${scene.example.task === null ? "" : task}` : count);
      this.write("prompt", "textContent", scene.prompt);
      this.write("card", "innerHTML", scene.example?.html ?? draft?.html ?? artifacts[scene.at]);
      this.fit();
      if (this.questions) {
        this.button("more").setAttribute("aria-disabled", !this.further());
        this.button("less").setAttribute("aria-disabled", !this.back());
      }
      this.dispatchEvent(new Event("sceneshown"));
    }

    // Only what differs, or a screen reader would say it all again.
    write(name, property, value) {
      const part = this.part(name);
      if (part.written !== value) part[property] = part.written = value;
    }

    // As large as fits; what is still too long scrolls.
    fit() {
      const card = this.part("card");
      for (let size = 1.6; card && size > 0.6; size *= 0.88) {
        card.style.fontSize = `${size}em`;
        if (card.scrollHeight <= card.clientHeight) break;
      }
    }

    draw(picture, scene) {
      if (this.drawn !== picture) this.lay(picture);
      const plot = this.part("plot");
      const { tasks } = this.deck, image = plot.querySelector("img");
      const backdrop = scene.backdrop && picture.backdrop?.images[picture.backdrop.of_task[this.task]];
      if (backdrop && image.src !== backdrop) image.src = backdrop;
      image.hidden = !backdrop;
      plot.classList.toggle("dv-with-path", scene.path);
      plot.classList.toggle("dv-one-task", scene.backdrop);
      for (const step of plot.querySelectorAll("g line")) {
        step.classList.toggle("dv-later", step.to > scene.at);
        step.classList.toggle("dv-other-task", tasks[step.to] !== this.task);
      }
      for (const dot of this.part("dots").children) {
        dot.classList.toggle("dv-current", +dot.dataset.at === scene.at);
        dot.classList.toggle("dv-other-task", tasks[dot.dataset.at] !== this.task);
      }

      const trail = scene.draft ? (picture.drafts?.[scene.at] ?? []).slice(0, scene.draft) : [];
      const makers = this.drawTrail(trail);
      const own = trail.length ? trail.at(-1) : picture.places[scene.at];
      const now = scene.example ? scene.example.place : own;
      this.part("now").hidden = !now;
      this.part("now").classList.toggle("dv-generated", Boolean(scene.example));
      if (now) place(this.part("now"), now);
      const several = tasks.some(Boolean);
      const sentences = [
        several && scene.backdrop ? "Each dot is something you made for this task." : "Each dot is something you made.",
        several && !scene.backdrop && "Faint ones were for other tasks.",
        scene.example ? "The diamond is the one on show." : "The ring marks the one on show.",
        backdrop && "Grey is what the tool can make: darker means the tool makes more like these.",
        scene.backdrop && picture.backdrop && !backdrop && "The tool made nothing for this task.",
        trail.length && `The line follows its drafts${makers}.`,
        scene.path && !trail.length && "The arrows follow the order you made them in.",
      ];
      this.write("explanation", "textContent", sentences.filter(Boolean).join(" "));
    }

    // It returns the words that say whose steps look how.
    drawTrail(trail) {
      const drafts = this.ownDrafts;
      const lookOf = (by) => (by === "the tool" ? "dashed" : by.startsWith("maker") ? "dotted" : "solid");
      const known = trail.flatMap((to, at) => (to ? [{ to, by: drafts[at].by }] : []));
      const steps = known.flatMap(({ to, by }, at) => {
        const dot = line(to, to), step = line(known[at - 1]?.to ?? to, to);
        step.setAttribute("class", `dv-${lookOf(by)}`);
        dot.setAttribute("class", `dv-${lookOf(by)} dv-draft`);
        return [step, dot];
      });
      this.part("trail").replaceChildren(...steps);
      this.part("plot").classList.toggle("dv-with-trail", trail.length > 0);
      const makers = [...new Set(drafts.map(({ by }) => by))].filter(Boolean);
      return makers.length ? `: ${makers.map((by) => `${lookOf(by)} by ${by}`).join(", ")}` : "";
    }

    lay(picture) {
      this.drawn = picture;
      const { x, y, places, values, backdrop } = picture;
      const plot = this.part("plot");
      plot.setAttribute("aria-label", `What you made, placed by ${x} across and ${y} upwards`);
      this.querySelector(".dv-across b").textContent = x;
      this.querySelector(".dv-up b").textContent = y;
      if (backdrop) {
        const [[left, top], [right, bottom]] = backdrop.corners;
        const image = place(plot.querySelector("img"), [left, top]);
        Object.assign(image.style, { width: `${right - left}%`, height: `${bottom - top}%` });
      }

      const dots = [], lines = [], { sets, tasks } = this.deck, lastOnTask = new Map();
      places.forEach((to, at) => {
        if (!to) return;
        const dot = place(document.createElement("i"), to);
        dot.dataset.at = at;
        dot.textContent = places.length <= MOST_NUMBERED ? at + 1 : "";
        dots.push(dot);
        const before = lastOnTask.get(tasks[at]);
        if (sets[before] === sets[at]) {
          const from = places[before], middle = [(from[0] + to[0]) / 2, (from[1] + to[1]) / 2];
          const halves = [line(from, middle), line(middle, to)];
          if (Math.hypot(to[0] - from[0], to[1] - from[1]) > 5) halves[0].setAttribute("marker-end", "url(#dv-arrow)");
          lines.push(...halves.map((half) => Object.assign(half, { to: at })));
        }
        lastOnTask.set(tasks[at], at);
      });
      plot.classList.toggle("dv-crowded", places.length > MOST_NUMBERED);
      this.part("dots").replaceChildren(...dots);
      plot.querySelector("g").replaceChildren(...lines);

      const table = document.createElement("table");
      for (const cells of [["Number", x, y], ...values.map((pair, at) => [at + 1, ...pair])]) {
        const row = table.appendChild(document.createElement("tr"));
        const tag = table.firstChild === row ? "th" : "td";
        for (const text of cells) row.appendChild(document.createElement(tag)).textContent = text;
      }
      this.part("list").replaceChildren(table);
    }
  }
  customElements.define("debrief-view", DebriefView);

  const offline = document.getElementById("debrief-data");
  if (offline) {
    const { deck, questions } = JSON.parse(offline.textContent);
    const view = document.querySelector("debrief-view");
    view.load(deck);
    view.offer(questions);
  }
})();
