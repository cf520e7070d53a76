// The import page: upload files, preview what the reader makes of them, import.
(() => {
  const form = document.querySelector("form.importing");
  if (localStorage.theme) document.documentElement.dataset.theme = localStorage.theme;

  const address = form.dataset.address;
  const PARALLEL_UPLOADS = 4;
  const LISTED_FILES = 6;
  const POLL_MS = 150;
  const SINGLE_ROLES = form.dataset.singleRoles.split(" ");
  const part = (name) => form.querySelector(`[data-part="${name}"]`);
  const zones = [...form.querySelectorAll("[data-table]")];
  const files = Object.fromEntries(zones.map((zone) => [zone.dataset.table, []]));
  const transfers = new Set();
  let roles = {}, legend = "";
  let token, previewing, previews = 0, foreseen = 0, phase = "idle", stopped = false, ready = false;

  const ask = (path, body, options) =>
    eracaAsk(`${address}/${path}`, body, { headers: { "X-Upload": token ?? "" }, patient: true, ...options });

  const shownTables = () => zones.filter((zone) => !zone.hidden).map((zone) => zone.dataset.table);

  function choices() {
    const typed = new FormData(form);
    const { name, kind, method, agreed, as_new, readmit, ...options } = Object.fromEntries(typed);
    const wishes = { agreed, as_new: Boolean(as_new), readmit: typed.getAll("readmit") };
    return { name, method, options, roles, ...wishes, legend: part("legend").hidden ? "" : legend, tables: shownTables(), study: form.dataset.study };
  }

  function enter(next, message = "", done = 0) {
    phase = next;
    const busy = next !== "idle";
    part("progress").hidden = !busy;
    part("progress").querySelector("progress").value = done;
    part("status").textContent = message;
    part("inputs").inert = busy;
    part("submit").disabled = busy || !ready;
  }

  function fail(error) {
    part("error").textContent = error?.message ?? "";
    pointAtOptions(error?.options ?? []);
  }

  function pointAtOptions(names) {
    for (const field of form.querySelectorAll(".importing-options [name]")) {
      const named = names.includes(field.name);
      field.closest("label").classList.toggle("importing-wanted", named);
      if (named) field.closest("details").open = true;
    }
  }

  // Only XMLHttpRequest tells how much of a file has gone.
  function send(table, { name, file }, onProgress) {
    return new Promise((resolve, reject) => {
      const request = new XMLHttpRequest();
      request.open("PUT", `${address}/file`);
      const headers = { ...eracaHeaders(), "X-Upload": token, "X-Table": table, "X-Name": encodeURIComponent(name) };
      for (const [header, value] of Object.entries(headers)) request.setRequestHeader(header, value);
      request.upload.onprogress = (event) => onProgress(event.loaded);
      request.onloadend = () => {
        transfers.delete(request);
        if (request.status === 204) return resolve();
        const tooLarge = request.status === 413 && `${name} is larger than this server accepts.`;
        reject(new Error(tooLarge || request.responseText || `${name} did not arrive. Add it again.`));
      };
      transfers.add(request);
      request.send(file);
    });
  }

  async function upload(table, found) {
    const waiting = found.filter(({ name }) => !name.split("/").some((step) => step.startsWith(".")));
    const total = waiting.reduce((sum, { file }) => sum + file.size, 0);
    let sent = 0, fault;
    stopped = false;
    fail();
    enter("uploading", "Uploading");
    async function work() {
      while (waiting.length && !stopped && !fault) {
        const item = waiting.shift();
        let before = 0;
        await send(table, item, (loaded) => {
          sent += loaded - before;
          before = loaded;
          enter("uploading", `Uploading ${item.name}`, sent / (total || 1));
        }).then(() => files[table].push(item.name), (error) => { fault ??= error; });
      }
    }
    try {
      token ??= (await ask("start", { study: form.dataset.study })).token;
      await ask("room", { files: waiting.length, size: total });
      await Promise.all(Array.from({ length: PARALLEL_UPLOADS }, work));
    } catch (error) {
      fault = error;
    }
    suggestName(found[0]?.name);
    enter("idle", stopped ? "Upload cancelled." : "");
    if (fault && !stopped) fail(fault);
    await changed();
  }

  function suggestName(path = "") {
    const field = form.elements.name;
    if (field && !field.value) field.value = path.split(/[/.]/)[0].replace(/[^\p{L}\p{N}_]+/gu, "-").slice(0, 60).replace(/^-|-$/g, "");
  }

  async function remove(zone, name) {
    const table = zone.dataset.table;
    await ask("remove", { table, name }).catch(fail);
    files[table] = name ? files[table].filter((other) => other !== name) : [];
    zone.querySelector("input").focus();
    await changed();
  }

  function listFiles(zone) {
    const names = files[zone.dataset.table].sort((a, b) => a.localeCompare(b, undefined, { numeric: true }));
    const lines = names.length > LISTED_FILES ? [[`${names.length} files`, ""]] : names.map((name) => [name, name]);
    zone.querySelector("ul").replaceChildren(...lines.map(([text, name]) => listItem(text, () => remove(zone, name))));
  }

  function listItem(text, onRemove) {
    const item = part("file").content.cloneNode(true);
    item.querySelector("span").textContent = text;
    item.querySelector("button").ariaLabel = `Remove ${text}`;
    item.querySelector("button").onclick = onRemove;
    return item;
  }

  async function takeLegend(file) {
    const input = part("legend").querySelector("input");
    legend = file ? await file.text() : "";
    part("legend").querySelector("ul").replaceChildren(...(file ? [listItem(file.name, () => takeLegend())] : []));
    input.value = "";
    input.focus();
    fail();
  }

  async function changed() {
    zones.forEach(listFiles);
    const mine = ++previews, preview = part("preview");
    ready = part("empty").hidden = shownTables().some((table) => files[table].length);
    part("submit").disabled = !ready || phase !== "idle";
    if (!ready) part("legend").hidden = true;
    if (!ready) return preview.replaceChildren();
    preview.ariaBusy = "true";
    previewing = ask("preview", choices()).catch((error) => void fail(error));
    const answer = await previewing;
    if (mine !== previews) return;
    preview.ariaBusy = "false";
    if (!answer) return;
    const focused = document.activeElement.id;
    preview.innerHTML = answer.html; // Jinja has escaped it.
    if (focused) document.getElementById(focused)?.focus();
    pointAtOptions(answer.options);
    part("legend").hidden = !answer.takes_legend;
    ready = !answer.error;
    foreseen = answer.problems;
    part("submit").disabled = !ready || phase !== "idle";
  }

  async function run() {
    fail();
    enter("importing", "Starting");
    try {
      await previewing;
      let status = await ask("run", choices());
      part("cancel").focus();
      while (status.state === "running") {
        enter("importing", status.message, status.done);
        await new Promise((resolve) => setTimeout(resolve, POLL_MS));
        status = await ask("status", {});
      }
      if (status.state === "done") return finish(status);
      if (status.state === "failed") throw status;
      enter("idle", status.message);
    } catch (error) {
      enter("idle");
      fail(error);
    }
    part("submit").focus();
  }

  // A fault beyond the previewed rows must not go unseen.
  function finish({ url, html, problems }) {
    if (problems <= foreseen) return location.assign(url);
    form.innerHTML = html;
    form.querySelector("a").focus();
  }

  async function filesIn(entry) {
    if (entry.isFile) {
      return [{ name: entry.fullPath.slice(1), file: await new Promise((resolve, reject) => entry.file(resolve, reject)) }];
    }
    const reader = entry.createReader(), found = [];
    // A folder hands over its entries a hundred at a time.
    for (let batch; (batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length; ) {
      found.push(...(await Promise.all(batch.map(filesIn))).flat());
    }
    return found;
  }

  const named = (file) => ({ name: file.webkitRelativePath || file.name, file });

  for (const zone of zones) {
    zone.ondragover = () => zone.classList.add("importing-over");
    zone.ondragleave = () => zone.classList.remove("importing-over");
    zone.ondrop = async (event) => {
      zone.classList.remove("importing-over");
      const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
      const found = items.map((item) => (item.webkitGetAsEntry() ? filesIn(item.webkitGetAsEntry()) : [named(item.getAsFile())]));
      upload(zone.dataset.table, (await Promise.all(found)).flat());
    };
  }
  part("legend").ondrop = (event) => takeLegend(event.dataTransfer.files[0]);
  // A file that misses its target must not take the place of this page.
  for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());

  function giveRole(column, role) {
    const others = Object.entries(roles).filter(([, other]) => other !== role || !SINGLE_ROLES.includes(other));
    roles = { ...Object.fromEntries(others), [column]: role };
  }

  // An answer to a question sets the control that could have said the same.
  part("preview").onclick = ({ target }) => {
    const { option } = target.dataset, field = form.elements[option];
    if (!option) return;
    const isOffered = field && (!field.options || [...field.options].some(({ value }) => value === target.value));
    if (isOffered) field.value = target.value;
    else giveRole(target.value, option);
    part("preview").parentElement.focus();
    changed();
  };

  form.onchange = async ({ target }) => {
    if (part("legend").contains(target)) return takeLegend(target.files[0]);
    if (target.type === "file") {
      const found = [...target.files].map(named);
      target.value = "";
      await upload(target.closest("[data-table]").dataset.table, found);
      return target.focus();
    }
    if (["name", "method", "agreed"].includes(target.name)) return;
    if (target.name === "kind") {
      for (const zone of zones) zone.hidden = (zone.dataset.table === "designs") !== (target.value === "designs");
      roles = {};
    } else if (target.dataset.column) {
      giveRole(target.dataset.column, target.value);
    }
    fail();
    changed();
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    run();
  };
  part("cancel").onclick = () => {
    stopped = true;
    transfers.forEach((request) => request.abort());
    if (phase === "importing") ask("cancel", {}).catch(fail);
  };
  addEventListener("pagehide", () => token && ask("discard", {}, { keepalive: true }).catch(() => {}));
  addEventListener("pageshow", (event) => event.persisted && location.reload());
})();
