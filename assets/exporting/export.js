// The header's Export and Saved views dialogs. exporting/web.py answers their requests.
(() => {
  const SUFFIXES = { numbers: ".csv", measures: ".csv", report: ".html", deposit: ".zip" };
  const byId = (id) => document.getElementById(id);
  const here = () => window.eraca.here();
  let drawing;

  function say(dialog, text, warning = false) {
    const status = dialog.querySelector("[role=status]");
    status.textContent = text;
    status.classList.toggle("warning", warning);
  }

  const reporting = (dialog, job) => job.catch((error) => say(dialog, error.message, true));

  function post(route, fields) {
    const body = new URLSearchParams(fields);
    body.set("here", here());
    return eracaAsk(`export/${route}`, body, { patient: true });
  }

  function order(form) {
    const kind = form.elements.kind.value;
    const fields = [...new FormData(form)].filter(([name, value]) => name !== "view" || value);
    const thisView = form.querySelector("[name=view][value='']:checked:enabled");
    if (thisView || kind === "figure" || kind === "numbers") fields.unshift(["view", `#${here()}`]);
    if (kind !== "figure") fields.push(["suffix", SUFFIXES[kind]]);
    return new URLSearchParams(fields);
  }

  async function preview(form) {
    const place = form.querySelector(".export-preview");
    const sheet = post("sheet", order(form));
    const ready = Promise.all([sheet, window.eraca.plotlyLoaded]);
    const mine = (drawing = ready.then(([it]) => eracaPaper.draw(it)));
    place.ariaBusy = "true";
    say(form, "Drawing…");
    const drawn = await mine;
    if (mine !== drawing || form.elements.kind.value !== "figure") return;
    const image = Object.assign(new Image(), { src: eracaPaper.address(drawn), alt: "Preview" });
    place.replaceChildren(image);
    place.ariaBusy = "false";
    const millimetres = (points) => Math.round((points * 25.4) / 72);
    const size = `${millimetres(drawn.width)} × ${millimetres(drawn.height)} mm.`;
    say(form, [size, ...drawn.notices].join(" "), drawn.notices.length > 0);
  }

  async function showKind(form) {
    const kind = form.elements.kind.value;
    for (const part of form.querySelectorAll("[data-for]"))
      part.hidden = part.disabled = !part.dataset.for.split(" ").includes(kind);
    const named = new FormData(form).get("people") === "names";
    if (named) byId("export-withheld").hidden = byId("export-withheld").disabled = true;
    // A figure with names draws its callouts anyway.
    const drawsContent = ["callouts", "examples", "gallery"].some(eraca.get);
    if (kind === "figure" && (new FormData(form).get("people") !== "codes" || !drawsContent)) byId("export-content").hidden = byId("export-content").disabled = true;
    say(form, "");
    await Promise.all([listNaming(form), kind === "figure" && preview(form)]);
  }

  async function listNaming(form) {
    const place = byId("export-naming");
    const wanted = () => new FormData(form).has("content");
    if (wanted() && place.dataset.listed) return;
    const list = wanted() ? await (await post("naming", {})).text() : "";
    place.innerHTML = wanted() ? list : "";
    place.dataset.listed = wanted() ? "yes" : "";
  }

  // SVG and PNG are made here, so they need no browser on the server.
  async function make(fields) {
    const suffix = fields.get("suffix");
    if (suffix !== ".svg" && suffix !== ".png") {
      const answer = await post("file", fields);
      return [await answer.blob(), JSON.parse(answer.headers.get("X-Notices"))];
    }
    const drawn = await drawing;
    if (suffix === ".svg") return [new Blob([drawn.svg]), drawn.notices];
    const bytes = atob((await eracaPaper.png(drawn)).split(",")[1]);
    return [new Blob([Uint8Array.from(bytes, (byte) => byte.charCodeAt(0))]), drawn.notices];
  }

  async function download(form) {
    if (form.ariaBusy === "true") return;
    // The artifacts that name someone are on show before their text can be downloaded.
    if (new FormData(form).has("content") && !byId("export-naming").dataset.listed) {
      await listNaming(form);
      if (byId("export-naming").querySelector("li")) return say(form, "Read the list, then download.");
    }
    const [fields, kind] = [order(form), form.elements.kind.value];
    const page = new URLSearchParams(here()).get("page");
    const part = { figure: page, numbers: page }[kind] ?? kind;
    const name = `${form.closest("dialog").dataset.study}-${part}${fields.get("suffix")}`;
    say(form, `Making ${name}…`);
    form.ariaBusy = "true";
    const [blob, notices] = await make(fields).finally(() => (form.ariaBusy = "false"));
    const href = URL.createObjectURL(blob);
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    say(form, [`Downloaded ${name}.`, ...notices].join(" "), notices.length > 0);
  }

  async function listViews(id, fields) {
    byId(id).innerHTML = await (await post("views", fields)).text();
  }

  async function listWithheld() {
    byId("export-withheld").innerHTML = await (await post("withheld", {})).text();
  }

  document.addEventListener("eraca:post", ({ target, detail }) => {
    if (!target.closest("#views-dialog")) return;
    detail.body = new URLSearchParams(detail.body);
  });

  document.addEventListener("eraca:posted", async ({ target, detail: { body, answer } }) => {
    const dialog = target.closest("#views-dialog");
    if (!dialog) return;
    byId("views-list").innerHTML = await answer.text();
    say(dialog, body.has("delete") ? `Deleted “${body.get("delete")}”.` : `Saved “${body.get("name").trim()}”.`);
    if (body.has("delete")) dialog.querySelector("[data-close]").focus();
  });

  document.addEventListener("eraca:failed", (event) => {
    const dialog = event.target.closest("#views-dialog");
    if (!dialog) return;
    event.preventDefault();
    say(dialog, event.detail.error.message, true);
  });

  function open(which) {
    const dialog = byId(`${which}-dialog`);
    say(dialog, "");
    dialog.showModal();
    if (which === "views") return reporting(dialog, listViews("views-list", {}));
    reporting(dialog, listViews("export-choices", { choosing: 1 }));
    reporting(dialog, listWithheld());
    byId("export-naming").dataset.listed = "";
    return reporting(dialog, showKind(byId("export-form")));
  }

  document.addEventListener("click", ({ target }) => {
    const control = target.closest?.(".export-tools :is([data-open], [data-close])");
    const dialog = control?.closest("dialog");
    if (control?.dataset.open) open(control.dataset.open);
    else dialog?.close();
  });

  document.addEventListener("change", ({ target: { form, name } }) => {
    if (form?.id === "export-form" && name !== "suffix") reporting(form, showKind(form));
  });

  document.addEventListener("submit", (event) => {
    if (event.target.id !== "export-form") return;
    event.preventDefault();
    reporting(event.target.closest("dialog"), download(event.target));
  });
})();
