// The researcher's Debrief tab: web/templates/debrief/.
(() => {
  const randomName = () => crypto.getRandomValues(new Uint32Array(3)).join("-");
  const subjectOf = (scene) => (scene.example >= 0 ? "the tool’s example" : `number ${scene.number}`);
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
  });

  function onSubmit(form, send) {
    form.onsubmit = (event) => {
      event.preventDefault();
      const alert = form.querySelector("[role=alert]");
      alert.textContent = "";
      send().then(() => form.closest("dialog").close(), (error) => (alert.textContent = error.message));
    };
  }

  function toast(text) {
    const dismiss = '<button type="button" class="link" data-dismiss>Dismiss</button>';
    const message = make("p", { role: "status" }, text);
    message.insertAdjacentHTML("beforeend", dismiss);
    document.getElementById("toast").replaceChildren(message);
  }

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
      onSubmit(form, () => eracaAsk(this.dataset.url, {
        pairs: [...form.querySelectorAll("fieldset")]
          .map((pair) => selects(pair).map((select) => select.value).filter(Boolean))
          .filter((pair) => pair.length),
        names: Object.fromEntries(selects(form).filter((s) => s.value).map((s) => [s.value, wordsFor(s).value])),
        prompts: form.prompts.value,
      }));
    }
  });

  customElements.define("debrief-room", class extends HTMLElement {
    writer = randomName();
    edits = 0;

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
        onDeck: ({ deck, ids, pairs }) => {
          Object.assign(this, { ids, pairs });
          reveals.disabled = false;
          reveals.elements.pair.hidden = pairs.length < 2;
          reveals.elements.pair.replaceChildren(...deck.pictures.map(({ x, y }, pair) => new Option(`${x} · ${y}`, pair)));
          if (this.box) this.box.disabled = false;
          this.showScene();
          eracaDebrief.fetchQuestions(view, () => ask("reasons"));
        },
      }).then(() => {
        reveals.disabled = true;
        this.querySelector(".debrief-questions ul").replaceChildren();
      });
      this.loadNotes();
      if (!this.box) return;
      this.takeNotes();
      this.querySelector("[name=recording]").onclick = () =>
        ask("recording", {}, {}).then(
          () => this.report({ detail: { text: `Marked at ${new Date().toLocaleTimeString()}` } }),
          (error) => toast(error.message),
        );
      const form = this.querySelector("#debrief-withdrawal form");
      this.querySelector("[data-opens=debrief-withdrawal]").onclick = () =>
        ask("withdrawal").then(({ message }) => (form.querySelector(".debrief-holdings").textContent = message), () => {});
      onSubmit(form, async () => {
        const { message } = await ask("withdrawal", {}, { name: form.elements.name.value });
        eraca.update({ person: null });
        toast(message);
      });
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
      };
      addEventListener("eraca:notes", this.report);
      this.box.oninput = () => {
        if (!this.draft) {
          const { at, pair, example, ...revealed } = this.view.scene;
          const [x, y] = this.pairs[pair] ?? ["", ""];
          const scene = { ...revealed, x, y, artifact: this.ids[at], number: at + 1, example: example?.row ?? -1 };
          this.draft = { id: randomName(), began: Date.now(), scene };
          this.draftScene = JSON.stringify(this.view.scene);
          this.box.previousElementSibling.textContent = `New note on ${subjectOf(scene)}`;
        }
        this.save(this.draft, this.box.value);
      };
      this.box.onkeydown = (event) => {
        if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
        event.preventDefault();
        this.finishNote();
      };
    }

    save(note, text) {
      const { id, began, scene, base = "" } = Object.assign(note, { text });
      const { writer, dataset } = this;
      const sent = { ...scene, id, text, base, writer, edit: ++this.edits };
      eracaOutbox.put({ url: this.url("notes"), user: dataset.user, began, note: sent });
    }

    finishNote() {
      if (this.draft?.text.trim()) this.querySelector(".debrief-notes ul").prepend(this.noteItem(this.draft));
      this.draft = null;
      this.box.value = "";
      this.box.previousElementSibling.textContent = "New note";
    }

    about({ began, scene }) {
      const shown = [subjectOf(scene), scene.backdrop && "backdrop", scene.path && "path"].filter(Boolean);
      return `${new Date(began).toLocaleTimeString()}, ${shown.join(", ")}`;
    }

    noteItem(note) {
      const maxLength = this.querySelector(".debrief-notes ul").dataset.longest;
      const oninput = ({ target }) => this.save(note, target.value);
      const box = make("textarea", { value: note.text, readOnly: !this.box, maxLength, oninput });
      const title = [note.scene.prompt, note.scene.x && `${note.scene.x} · ${note.scene.y}`].filter(Boolean).join("\n");
      return make("li", {}, make("label", { className: "field", title }, this.about(note), box));
    }

    async loadNotes() {
      const unsaved = eracaOutbox.resume(this.dataset.user).filter(({ url }) => url === this.url("notes"));
      const saved = await eracaAsk(this.url("notes")).catch(() => null);
      if (!saved) return void setTimeout(() => this.isConnected && this.loadNotes(), 1500);
      const notes = new Map();
      for (const { id, time, scene, text, writer, edit } of saved) {
        notes.set(id, { id, began: time * 1000, scene, text, base: `${writer}:${edit}` });
      }
      for (const { began, note } of unsaved) {
        const { id, text, writer, edit, base, ...scene } = note;
        notes.set(id, { id, began, scene, text, base: `${writer}:${edit}` });
      }
      const earlier = [...notes.values()].filter((note) => !note.base.startsWith(`${this.writer}:`) && note.text.trim());
      earlier.sort((a, b) => b.began - a.began);
      this.querySelector(".debrief-notes ul").append(...earlier.map((note) => this.noteItem(note)));
    }
  });
})();
