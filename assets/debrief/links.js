// The list of participants' links: debrief/templates/links.html.
customElements.define("eraca-links", class extends HTMLElement {
  asked = 0;

  connectedCallback() {
    const form = this.querySelector("form");
    const status = this.querySelector("[role=status]");
    this.addEventListener("eraca:post", ({ detail: { body } }) => (body.hours &&= Number(body.hours)));
    this.addEventListener("eraca:posted", ({ detail: { body, answer } }) => this.showMade(body, answer));
    this.addEventListener("eraca:failed", (event) => {
      event.preventDefault();
      status.textContent = event.detail.error.message;
      this.writeFailed = true;
      if (event.detail.error.status === 400) this.offerKnown(form);
    });
    if (form) {
      this.querySelector("[name=copy]").onclick = ({ target }) => {
        this.querySelector("[readonly]").select();
        // The clipboard API is missing on a lab's plain http.
        if (document.execCommand("copy")) target.textContent = "Copied";
      };
    }
    // While it is in sight, it follows what colleagues and the command line do.
    this.watcher = new ResizeObserver(() => this.refresh());
    this.watcher.observe(this);
    this.timer = setInterval(() => this.refresh(), 3000);
  }

  disconnectedCallback() {
    this.watcher.disconnect();
    clearInterval(this.timer);
  }

  async refresh() {
    if (!this.offsetWidth || document.hidden) return;
    const turn = ++this.asked;
    const { links, known, message = "" } = await eracaAsk(this.dataset.url).catch((error) => error);
    if (turn !== this.asked) return;
    if (links) this.list(links, known);
    if (message || !this.writeFailed) this.querySelector("[role=status]").textContent = message;
  }

  showMade({ participant, condition }, { links, known, made }) {
    this.asked++; // a list that was asked for earlier lacks this change
    this.list(links, known);
    this.writeFailed = false;
    this.querySelector("[role=status]").textContent = "";
    const address = this.querySelector("[readonly]");
    this.querySelector(".links-made").hidden = !made;
    // The form may already hold the next person's name.
    address.previousElementSibling.textContent = `New link for ${[participant, condition].filter(Boolean).join(", ")}`;
    this.querySelector("[name=copy]").textContent = "Copy";
    address.value = this.querySelector(".links-made a").href = made ?? "";
    (made ? address : this.querySelector("form button")).focus();
    address.select();
  }

  // The server refuses a name that differs from one in use only by case or spacing.
  offerKnown(form) {
    const folded = (name) => name.trim().toLowerCase().split(/\s+/).join(" ");
    for (const [field, names] of Object.entries(this.known ?? {})) {
      const input = form.elements[field];
      if (input && !names.includes(input.value)) input.value = names.find((name) => folded(name) === folded(input.value)) ?? input.value;
    }
  }

  list(everyones, known) {
    if (String(known.condition) !== String(this.known?.condition)) {
      this.querySelector("datalist")?.replaceChildren(...known.condition.map((name) => new Option("", name)));
    }
    this.known = known;
    const only = this.dataset.participant;
    const links = everyones.filter((link) => !only || link.participant === only);
    // Drawing the same rows again would drop the keyboard's focus.
    if (this.listed === JSON.stringify(links)) return;
    this.listed = JSON.stringify(links);
    const table = this.querySelector("table");
    table.hidden = !links.length;
    this.querySelector(".links-none").hidden = links.length > 0;
    table.tBodies[0].replaceChildren();
    for (const link of links) {
      const row = table.tBodies[0].insertRow();
      const ends = new Date(link.expires * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
      const condition = table.querySelector("[data-column=condition]") ? [link.condition] : [];
      for (const text of [link.participant, ...condition, ends, link.status]) row.insertCell().textContent = text;
      const action = this.querySelector("form") && row.insertCell();
      if (!action || link.status !== "active") continue;
      const revoke = action.appendChild(document.createElement("button"));
      Object.assign(revoke, { className: "link", textContent: "Revoke", ariaLabel: `Revoke the link of ${link.participant} that ends ${ends}` });
      Object.assign(revoke.dataset, {
        post: this.dataset.url,
        fields: JSON.stringify({ revoke: link.id }),
        confirm: `Revoke the link of ${link.participant}? It stops working at once, for good.`,
      });
    }
  }
});
