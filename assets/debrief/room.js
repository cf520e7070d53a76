// The researcher's Debrief tab: debrief/templates/.
(() => {
  const AGAIN_MILLISECONDS = 1500;
  const randomName = () => crypto.getRandomValues(new Uint32Array(3)).join("-");
  const make = (tag, properties, ...children) => {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  };

  document.addEventListener("click", ({ target }) => {
    const { present, opens } = target.dataset ?? {};
    if (opens) document.getElementById(opens).showModal();
    if (target.matches?.("[data-closes]")) target.closest("dialog").close();
    // One named window, so that it stays on the projector from one participant to the next.
    const size = `popup,width=${screen.availWidth},height=${screen.availHeight}`;
    if (present) window.open(`${present}&start=${Date.now()}`, "eraca-debrief", size)?.focus();
    setTimeout(hideIfStale); // once assets/shell/view.js has had the click
  });

  // A room is on show only while it is the chosen person's, or a note would go to the wrong one.
  function hideIfStale() {
    const drawn = document.querySelector(".debrief-holder > [data-chosen]");
    if (!drawn || eraca.get("page") !== "debrief") return false;
    return (drawn.hidden = drawn.dataset.chosen !== (eraca.get("person") ?? "0"));
  }
  setInterval(() => hideIfStale() && dash_clientside.set_props("debrief-again", { data: Date.now() }), AGAIN_MILLISECONDS);

  document.addEventListener("eraca:posted", ({ target }) => target.closest(":is(debrief-setup, debrief-room) dialog > form")?.parentElement.close());

  customElements.define("debrief-setup", class extends HTMLElement {
    connectedCallback() {
      const form = this.querySelector("form");
      if (!form) return;
      const wordsFor = (select) => select.parentElement.nextElementSibling.querySelector("input");
      const selects = (root) => [...root.querySelectorAll("select")];
      form.onchange = ({ target }) => {
        if (target.matches("select")) return void (wordsFor(target).value = target.selectedOptions[0].dataset.words ?? "");
        // A metric has one everyday name, in however many pictures it is.
        const metric = selects(form).find((select) => wordsFor(select) === target)?.value;
        for (const option of form.querySelectorAll("option")) {
          if (!metric || option.value !== metric) continue;
          option.dataset.words = target.value;
          if (option.selected) wordsFor(option.parentElement).value = target.value;
        }
      };
      form.another.onclick = () => {
        const next = form.querySelector("fieldset[hidden]");
        next?.removeAttribute("hidden");
        next?.querySelector("select").focus();
        form.another.hidden = !form.querySelector("fieldset[hidden]");
      };
      form.dataset.post = this.dataset.url;
      form.addEventListener("eraca:post", ({ detail }) => (detail.body = {
        pairs: [...form.querySelectorAll("fieldset")]
          .map((pair) => selects(pair).map((select) => select.value).filter(Boolean))
          .filter((pair) => pair.length),
        names: Object.fromEntries(selects(form).filter((s) => s.value).map((s) => [s.value, wordsFor(s).value])),
        prompts: form.prompts.value,
      }));
    }
  });

  customElements.define("debrief-room", class extends HTMLElement {
    edits = 0;
    notes = new Set(); // those in the list

    // Its children are not ready until the whole block is in the page.
    connectedCallback() {
      queueMicrotask(() => this.start());
    }

    disconnectedCallback() {
      removeEventListener("eraca:notes", this.report);
    }

    url(route, fields) {
      return `${this.dataset.root}${route}?${this.dataset.query}&${new URLSearchParams(fields)}`;
    }

    start() {
      const view = (this.view = this.querySelector("debrief-view"));
      const ask = (route, fields, body) => eracaAsk(this.url(route, fields), body);
      const reveals = (this.reveals = this.querySelector(".debrief-reveals"));
      this.box = this.querySelector(".debrief-new textarea");
      reveals.onchange = ({ target }) =>
        target.name === "pair" ? view.picture(Number(target.value)) : view.change({ [target.name]: target.checked });
      reveals.elements.restart.onclick = () => view.restart();
      view.addEventListener("sceneshown", () => this.showScene());
      eracaDebrief.follow(view, ask, {
        writes: "writes" in this.dataset,
        onDeck: ({ deck, ids, pairs, backdropHash }) => {
          Object.assign(this, { ids, pairs, backdropHash });
          reveals.disabled = false;
          reveals.elements.pair.hidden = pairs.length < 2;
          reveals.elements.pair.replaceChildren(...deck.pictures.map(({ x, y }, pair) => new Option(`${x} · ${y}`, pair)));
          if (this.box) this.box.disabled = false;
          this.showScene();
          this.notes.forEach((note) => this.label(note));
          eracaDebrief.fetchQuestions(view, () => ask("reasons"));
        },
      }).then((refusal) => refusal && this.end(refusal));
      eracaOutbox.resume(this.dataset.user);
      this.followNotes();
      if (!this.box) return;
      this.takeNotes();
      this.querySelector("[name=recording]").onclick = () => {
        this.queue("recording", Date.now(), { ...this.sceneNow(), id: randomName(), writer: "mark" });
        this.querySelector(".debrief-marked").textContent = `Marked at ${new Date().toLocaleTimeString()}`;
      };
      const form = this.querySelector("#debrief-withdrawal form");
      this.querySelector("[data-opens=debrief-withdrawal]").onclick = async () => {
        const alert = form.querySelector("[role=alert]"), listed = form.querySelector(".debrief-mentions");
        alert.textContent = "";
        try {
          const { message, advice, mentions } = await ask("withdrawal");
          form.querySelector(".debrief-holdings").textContent = message;
          listed.hidden = !mentions.length;
          listed.firstChild.textContent = advice;
          listed.lastChild.replaceChildren(...mentions.map((text) => make("li", {}, text)));
        } catch (error) {
          alert.textContent = error.message;
        }
      };
      form.dataset.post = this.url("withdrawal");
      form.addEventListener("eraca:posted", () => eraca.update({ person: null }));
    }

    // Nothing stays of a person who has left, or for a researcher who may no longer see them.
    end({ status, message }) {
      removeEventListener("eraca:notes", this.report);
      if (!this.isConnected) return;
      if (status !== 410) document.getElementById("debrief-people").replaceChildren();
      const reload = make("button", { type: "button", className: "link", onclick: () => location.reload() }, "Reload");
      this.replaceChildren(make("p", { className: "sheet", role: "status" }, `${message} `, reload));
    }

    showScene() {
      const { scene, deck, questions } = this.view;
      const { backdrop, path, pair } = this.reveals.elements;
      [backdrop.checked, path.checked, pair.value] = [scene.backdrop, scene.path, scene.pair];
      backdrop.disabled = !deck.pictures[scene.pair]?.backdrop;
      // While they type, a note stays tied to what it began on, even if the participant steps on.
      if (this.draft && document.activeElement !== this.box && this.draftScene !== JSON.stringify(scene)) this.finishNote();

      const list = this.querySelector(".debrief-questions ul");
      const offered = questions?.[scene.pair];
      if (this.listed !== offered || !offered) {
        this.listed = offered;
        list.replaceChildren(...(offered?.map((each, index) => this.question(each, index)) ?? [make("li", { className: "muted" }, "Looking…")]));
      }
      list.querySelectorAll("button").forEach((button, index) => (button.ariaPressed = index === scene.question));
    }

    question({ prompt, at, reasons }, index) {
      const subject = at === null ? "Made by the tool" : `Number ${at + 1}`;
      const said = reasons.flatMap(([heading, sentence]) => [make("b", {}, `${heading}. `), `${sentence} `]);
      const onclick = () => this.view.change(this.view.asking(this.view.scene.question === index ? -1 : index));
      const words = said.length ? [make("span", {}, subject), make("span", {}, ...said)] : [make("span", {}, "Prompt"), make("span", {}, prompt)];
      return make("li", {}, make("button", { type: "button", onclick }, ...words));
    }

    takeNotes() {
      const status = this.querySelector(".debrief-saved");
      this.report = ({ detail: { text, trouble } }) => {
        status.textContent = text;
        status.className = `debrief-saved ${trouble ? "warning" : "muted"}`;
        this.listRefused();
      };
      addEventListener("eraca:notes", this.report);
      this.box.oninput = () => {
        if (!this.draft) {
          const scene = this.sceneNow();
          this.draft = { id: randomName(), writer: randomName(), began: Date.now(), scene };
          this.draftScene = JSON.stringify(this.view.scene);
          this.box.previousElementSibling.textContent = `New note on ${this.subjectOf({ scene })}`;
        }
        this.save(this.draft, this.box.value);
      };
      this.box.onkeydown = (event) => {
        if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
        event.preventDefault();
        this.finishNote();
      };
    }

    sceneNow() {
      if (!this.ids) return {};
      const { at, pair, example, ...revealed } = this.view.scene;
      const [x, y] = this.pairs[pair] ?? ["", ""];
      const generated = example ? { example: example.row, example_of: this.backdropHash } : { example: -1 };
      return { ...revealed, ...generated, x, y, artifact: this.ids[at], number: at + 1 };
    }

    queue(route, began, note) {
      const { user, key, name } = this.dataset;
      eracaOutbox.put({ url: this.url(route), user, key, name, began, note });
    }

    save(note, text) {
      const { id, began, scene, writer, base = "" } = Object.assign(note, { text });
      this.queue("notes", began, { ...scene, id, text, base, writer, edit: ++this.edits });
    }

    finishNote() {
      if (this.draft?.text.trim()) this.list(this.draft);
      this.draft = null;
      this.box.value = "";
      this.box.previousElementSibling.textContent = "New note";
    }

    // By its number now: the one that it had may have passed to a neighbour.
    subjectOf({ scene, gone }) {
      if (gone) return `gone (${gone})`;
      if (scene.example >= 0) return "the tool’s example";
      const at = this.ids?.indexOf(scene.artifact) ?? -1;
      return at < 0 ? "an artifact that is not on show" : `number ${at + 1}`;
    }

    label(note) {
      const { began, scene, box } = note;
      const shown = [this.subjectOf(note), scene.backdrop && "backdrop", scene.path && "path"].filter(Boolean);
      const text = `${new Date(began).toLocaleTimeString()}, ${shown.join(", ")}`;
      if (box.previousSibling.data !== text) box.previousSibling.data = text;
    }

    // Newest first.
    list(note) {
      const list = this.querySelector(".debrief-notes > ul");
      const oninput = ({ target }) => this.save(note, target.value);
      note.box = make("textarea", { value: note.text, readOnly: !this.box, maxLength: list.dataset.longest, oninput });
      const title = [note.scene.prompt, note.scene.x && `${note.scene.x} · ${note.scene.y}`].filter(Boolean).join("\n");
      const item = make("li", { began: note.began }, make("label", { className: "field", title }, "", note.box));
      list.insertBefore(item, [...list.children].find((other) => other.began <= note.began) ?? null);
      this.notes.add(note);
      this.label(note);
    }

    async followNotes() {
      while (this.view.isConnected) {
        const { edits } = this;
        const unsaved = eracaOutbox.unsaved().filter(({ key, note }) => key === this.dataset.key && "text" in note);
        let rows = await eracaAsk(this.url("notes")).catch(() => null);
        // An answer from before the last keystroke would undo it.
        if (rows && edits === this.edits && this.view.isConnected) {
          for (const { began, note } of unsaved) {
            const { id, text, writer, edit, base, ...scene } = note;
            rows = rows.filter((row) => row.id !== id && row.id !== `${id}~${writer}`);
            if (text.trim()) rows.push({ id, time: began / 1000, scene, text, writer, edit });
          }
          this.showNotes(rows);
        }
        await new Promise((resolve) => setTimeout(resolve, AGAIN_MILLISECONDS));
      }
    }

    // Each version that this page takes up gets a writer of its own, by which the page knows its
    // text again even when the server has filed it apart from a colleague's.
    showNotes(rows) {
      const held = [...this.notes, ...(this.draft ? [this.draft] : [])];
      for (const note of held) note.id = rows.find((row) => row.writer === note.writer)?.id ?? note.id;
      const unmatched = new Map(held.map((note) => [note.id, note]));
      for (const { id, time, scene, text, writer, edit, gone } of rows) {
        const note = unmatched.get(id), base = `${writer}:${edit}`;
        const taken = { text, base, gone, writer: randomName() };
        unmatched.delete(id);
        if (!note) this.list({ id, began: time * 1000, scene, ...taken });
        else if (note !== this.draft) {
          if (writer !== note.writer && base !== note.base) Object.assign(note, taken).box.value = text;
          this.label(Object.assign(note, { gone }));
        }
      }
      for (const note of unmatched.values()) {
        if (note === this.draft || note.box === document.activeElement) continue;
        note.box.closest("li").remove();
        this.notes.delete(note);
      }
    }

    listRefused() {
      const refused = eracaOutbox.refused(), listed = JSON.stringify(refused);
      if (listed === this.refusedListed) return;
      this.refusedListed = listed;
      this.querySelector(".debrief-refused").replaceChildren(...refused.map(({ name, began, note, reason, discard }) => {
        const onclick = () => {
          discard();
          this.listRefused();
        };
        const about = `Not saved: on ${name ?? "an earlier participant"}, ${new Date(began).toLocaleString()}. ${reason}`;
        const box = make("textarea", { value: note.text ?? "The start of a recording", readOnly: true });
        const button = make("button", { type: "button", className: "link", onclick }, "Discard");
        return make("div", {}, make("label", { className: "field warning" }, about, box), button);
      }));
    }
  });
})();
