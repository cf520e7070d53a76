// Notes and marks on their way to the server. Each is kept in this browser until the server has it,
// so a dropped connection, a reload or a closed window loses nothing.
(() => {
  const PREFIX = "eraca-note ";
  const SAVE_MILLISECONDS = 300;
  const RETRY_MILLISECONDS = 1500;
  const WITHDRAWN = 410, UNPLACED = 409, FORBIDDEN = 403;
  const waiting = new Map();
  const refusals = new WeakMap(); // by entry
  let timer, sending = false, stored = true;

  const report = (text, trouble = false) =>
    dispatchEvent(new CustomEvent("eraca:notes", { detail: { text, trouble } }));

  function later(milliseconds) {
    timer ??= setTimeout(flush, milliseconds);
  }

  function forget(key, entry) {
    if (waiting.get(key) === entry) waiting.delete(key);
    if (localStorage.getItem(key) === JSON.stringify(entry)) localStorage.removeItem(key);
  }

  const send = ({ url, user, name, began, note }, options) =>
    eracaAsk(url, { ...note, user, name, age: (Date.now() - began) / 1000 }, options);

  // What is about nobody in the study is tried again only when a participant is next opened.
  const due = () => [...waiting].filter(([, entry]) => refusals.get(entry)?.status !== UNPLACED);

  async function flush() {
    timer = clearTimeout(timer);
    if (sending) return;
    sending = true;
    let failure, conflict;
    for (const [key, entry] of due()) {
      try {
        conflict = (await send(entry))?.conflict ?? conflict;
        forget(key, entry);
      } catch (error) {
        if (error.status === WITHDRAWN) forget(key, entry);
        else if (error.status !== UNPLACED) failure = error;
        if ([UNPLACED, FORBIDDEN].includes(error.status)) refusals.set(entry, error);
      }
    }
    sending = false;
    const kept = stored ? "Your notes are kept in this browser" : "Keep this window open: your notes are here";
    if (conflict) report(conflict, true);
    else if (failure) report(`${failure.message} ${kept}, and will be saved when they can be.`, true);
    else if (!due().length) report(waiting.size ? "Saved, except as listed below" : "Saved");
    if (due().length) later(failure ? RETRY_MILLISECONDS : SAVE_MILLISECONDS);
  }

  window.eracaOutbox = {
    // `entry` is {url, user, key, name, began, note}, where `key` and `name` are the participant's.
    // One that format 1's page left has neither, and a numeric id in its url.
    put(entry) {
      const key = `${PREFIX}${entry.note.id} ${entry.note.writer}`;
      if (!due().length) report("Saving…");
      waiting.set(key, entry);
      try {
        localStorage.setItem(key, JSON.stringify(entry));
      } catch {
        stored = false;
      }
      later(SAVE_MILLISECONDS);
    },

    // Takes up what an earlier visit of this user left.
    resume(user) {
      for (const key of Object.keys(localStorage)) {
        if (!key.startsWith(PREFIX) || waiting.has(key)) continue;
        const entry = JSON.parse(localStorage.getItem(key));
        if (entry.user === user) waiting.set(key, entry);
      }
      waiting.forEach((entry) => refusals.delete(entry));
      if (waiting.size) later(0);
    },

    unsaved: () => [...waiting.values()],

    refused: () =>
      [...waiting]
        .filter(([, entry]) => refusals.has(entry))
        .map(([key, entry]) => ({ ...entry, reason: refusals.get(entry).message, discard: () => forget(key, entry) })),
  };

  // A note typed just now would otherwise wait for the next visit.
  addEventListener("pagehide", () => {
    for (const [, entry] of due()) send(entry, { keepalive: true }).catch(() => {});
  });
  addEventListener("beforeunload", (event) => waiting.size && !stored && event.preventDefault());
})();
