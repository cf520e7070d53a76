// How every page, with or without Dash, asks the server for something or changes it.
//
//   data-post="findings/plan"   a form, button or checkbox that posts to this route
//   data-fields='{"do": "x"}'   what it sends, beside a form's own fields or a checkbox's "checked"
//   data-include="id"           also sends the value of this field, which is outside the form
//   data-confirm="Delete it?"   asks first
//   data-wait="Scoring…"        says this meanwhile, and waits however long it takes
//   data-clears                 empties the form once that has worked
//
// A control acts once, however often it is clicked before the answer. The answer's `message` and a
// failure show in its form's [role=status] and [role=alert], or else at the foot of the window.
// Scripts hear eraca:post (they may set detail.body and detail.headers), then eraca:posted or
// eraca:failed, which they cancel if they show it themselves.
// A script with state of its own calls eracaAsk.
(() => {
  const PATIENCE_MS = 20_000;

  window.eracaHeaders = () => {
    const token = document.cookie.match(/(?:^|; )_csrf_token=([^;]+)/);
    return { "X-Requested-With": "fetch", ...(token && { "X-CSRFToken": token[1] }) };
  };

  // A POST if it has a body. It gives the answer's JSON, or else the Response. A failure's
  // `message` is fit to show, and its `status` is 0 when no answer came.
  window.eracaAsk = async (url, body, { headers, patient, ...options } = {}) => {
    const fail = (message, status) => Promise.reject(Object.assign(new Error(message), { status }));
    const lost = () => fail("The connection is lost.", 0);
    const isJson = !(body instanceof URLSearchParams);
    const response = await fetch(url, {
      headers: { ...(isJson && { "Content-Type": "application/json" }), ...eracaHeaders(), ...headers },
      signal: patient ? null : AbortSignal.timeout(PATIENCE_MS),
      ...(body && { method: "POST", body: isJson ? JSON.stringify(body) : body }),
      ...options,
    }).catch(lost);
    const holds = (type) => response.headers.get("Content-Type")?.startsWith(type);
    if (response.status === 204) return null;
    if (response.ok) return holds("application/json") ? response.json().catch(lost) : response;
    return fail(holds("text/plain") ? (await response.text()).trim() : `The server answered ${response.status}.`, response.status);
  };

  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const toasts = new Map();
  let foot;

  // The page makes room for the foot, so that it covers nothing.
  function makeFoot() {
    foot = document.body.appendChild(make("div", { className: "toast" }));
    new ResizeObserver(() => document.documentElement.style.setProperty("--foot", `${foot.offsetHeight}px`)).observe(foot);
    return foot;
  }

  window.eracaClearToasts = (...causes) => causes.forEach((cause) => toasts.get(cause)?.remove());

  // One message at a time for each cause. Whoever knows that the cause has passed clears it.
  window.eracaToast = (text, { cause = "answer", role = "alert", button = "Dismiss", onclick = () => eracaClearToasts(cause) } = {}) => {
    eracaClearToasts(cause);
    toasts.set(cause, (foot ?? makeFoot()).appendChild(make("p", { role })));
    toasts.get(cause).append(`${text} `, make("button", { type: "button", className: "link", textContent: button, onclick }));
  };

  // What was said of the last attempt is not about what is being typed now.
  document.addEventListener("input", ({ target }) => {
    const form = target.closest("form[data-post]");
    if (!form || submitOf(form)?.ariaDisabled === "true") return;
    eracaClearToasts("answer");
    for (const place of form.querySelectorAll("[data-said]")) place.textContent = "";
  });

  // Unsaved work, which outlasts a reload in this tab. A browser may forbid storage.
  window.eracaKept = (slot) => ({
    get() {
      try {
        return JSON.parse(sessionStorage.getItem(slot));
      } catch {
        return null;
      }
    },
    set(value) {
      try {
        sessionStorage.setItem(slot, JSON.stringify(value));
      } catch {}
    },
  });

  async function post(control, button, own) {
    const { post: url, fields = "{}", include, confirm: question, wait } = control.dataset;
    if (button.ariaDisabled === "true" || (question && !confirm(question))) return false;
    // The page may draw the control afresh before the answer comes.
    const around = [control];
    while (around.at(-1).parentElement) around.push(around.at(-1).parentElement);
    const announce = (name, detail) =>
      around.find((each) => each.isConnected).dispatchEvent(new CustomEvent(`eraca:${name}`, { detail, bubbles: true, cancelable: true }));
    function say(role, text = "") {
      const place = control.closest("form")?.querySelector(`[role=${role}]`);
      place?.toggleAttribute("data-said", Boolean(text));
      if (place) place.textContent = text;
      else if (text) eracaToast(text, { role });
      else eracaClearToasts("answer");
    }
    const detail = { control, body: { ...own, ...JSON.parse(fields) } };
    if (include) detail.body[include] = document.getElementById(include).value;
    announce("post", detail);
    button.ariaDisabled = "true"; // not `disabled`, which would drop the keyboard's focus
    eracaClearToasts("answer");
    say("alert");
    say("status", wait);
    try {
      detail.answer = await eracaAsk(url, detail.body, { patient: Boolean(wait), headers: detail.headers });
    } catch (error) {
      say("status");
      const advice = error.status === 0 ? " Check your last change: it may not have been saved." : "";
      if (announce("failed", { control, error })) say("alert", error.message + advice);
      return false;
    } finally {
      button.ariaDisabled = null;
    }
    say("status");
    announce("posted", detail);
    if (detail.answer?.message) say("status", detail.answer.message);
    if ("clears" in control.dataset) control.reset();
    return true;
  }

  const submitOf = (form) => form.querySelector("button:not([type=button])");

  document.addEventListener("submit", (event) => {
    const form = event.target;
    if (!form.matches("[data-post]")) return;
    event.preventDefault();
    post(form, submitOf(form), Object.fromEntries(new FormData(form)));
  });

  document.addEventListener("click", async (event) => {
    const button = event.target.closest?.("button, [type=checkbox]");
    const control = button?.closest("[data-post]");
    if (!control || (button !== control && button !== submitOf(control))) return;
    // The first click's answer may be back, and another button in its place, before the second.
    if (event.detail > 1 || button.ariaDisabled === "true") return event.preventDefault();
    if (button !== control) return;
    if (button.type !== "checkbox") return post(button, button);
    const { checked } = button;
    if (!(await post(button, button, { checked: checked ? "yes" : "" }))) button.checked = !checked;
  });
})();

// The fragment of the link that this tab was last given. It leaves the address at once, and the
// tab keeps only the latest, so that Back cannot lead to the person who had the device before.
window.eracaLink = () => {
  const SLOT = "eraca-link";
  const given = location.hash.slice(1);
  // False if the browser forbids storage: a reload then needs the link again.
  function keep() {
    try {
      sessionStorage.setItem(SLOT, location.hash.slice(1));
      return true;
    } catch {
      return false;
    }
  }
  const dropFragment = () => history.replaceState(null, "", location.pathname + location.search);
  function startAgain() {
    document.body.style.display = "none";
    location.reload();
  }
  addEventListener("hashchange", () => {
    if (location.hash && keep()) dropFragment();
    startAgain();
  });
  // Back may bring a whole page out of the browser's memory.
  addEventListener("pagehide", () => (document.body.style.display = "none"));
  addEventListener("pageshow", ({ persisted }) => persisted && startAgain());
  if (given) {
    keep();
    dropFragment();
    return given;
  }
  try {
    return sessionStorage.getItem(SLOT) ?? "";
  } catch {
    return "";
  }
};
