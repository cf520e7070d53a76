// The list of participants' links: debrief/templates/links.html.
customElements.define("eraca-links", class extends HTMLElement {
  asked = 0;

  connectedCallback() {
    const form = this.querySelector("form");
    if (form) {
      // The first click's answer may be back before the second click.
      form.querySelector("button").addEventListener("click", (event) => event.detail > 1 && event.preventDefault());
      form.onsubmit = (event) => {
        event.preventDefault();
        const fields = Object.fromEntries(new FormData(form));
        this.ask({ participant: this.dataset.participant, ...fields, hours: Number(fields.hours) });
      };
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

  refresh() {
    if (this.offsetWidth && !document.hidden) this.ask();
  }

  async ask(body) {
    if (this.writing) return;
    this.writing = Boolean(body);
    const turn = ++this.asked;
    const status = this.querySelector("[role=status]");
    try {
      const { links, made } = await eracaAsk(this.dataset.url, body);
      if (turn !== this.asked) return;
      const only = this.dataset.participant;
      this.list(links.filter((link) => !only || link.participant === only));
      if (body || !this.writeFailed) status.textContent = "";
      if (!body) return;
      this.writeFailed = false;
      const address = this.querySelector("[readonly]");
      this.querySelector(".links-made").hidden = !made;
      // The form may already hold the next person's name.
      const whose = [body.participant, body.condition].filter(Boolean).join(", ");
      address.previousElementSibling.textContent = `New link for ${whose}`;
      this.querySelector("[name=copy]").textContent = "Copy";
      address.value = this.querySelector(".links-made a").href = made ?? "";
      (made ? address : this.querySelector("form button")).focus();
      address.select();
    } catch (error) {
      if (turn !== this.asked) return;
      status.textContent = error.message;
      this.writeFailed ||= Boolean(body);
    } finally {
      if (body) this.writing = false;
    }
  }

  list(links) {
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
      action.append(Object.assign(document.createElement("button"), {
        className: "link",
        textContent: "Revoke",
        ariaLabel: `Revoke the link of ${link.participant} that ends ${ends}`,
        onclick: () =>
          confirm(`Revoke the link of ${link.participant}? It stops working at once, for good.`) && this.ask({ revoke: link.id }),
      }));
    }
  }
});
